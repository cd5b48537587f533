import { Button } from '../components/Button.tsx'
import { Loaded, Section } from '../components/layout.tsx'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { Evidence } from './Evidence.tsx'
import { showInGraph } from './view.ts'

/** The section of a skill's overview that lists related skills, if there are any. */
export function Dependencies({ id }: { id: string }) {
  return (
    <Loaded answer={useQuery('graph.skill', { id })}>
      {({ edges }) =>
        edges.length > 0 && (
          <Section
            title={t('action.graph')}
            actions={<Button onClick={() => showInGraph(id)}>{t('graph.show')}</Button>}
          >
            <Evidence key={id} id={id} edges={edges} size={5} />
          </Section>
        )
      }
    </Loaded>
  )
}
