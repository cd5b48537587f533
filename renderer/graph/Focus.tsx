import { ArrowLeft } from 'lucide-react'
import type { Contract } from '#shared/model/graph.ts'
import { Button } from '../components/Button.tsx'
import { Badge, Loaded, Section } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { showSkill } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { Diagram } from './Diagram.tsx'
import { Evidence } from './Evidence.tsx'
import { focusOn, useGraphView } from './view.ts'

function Output({ contract: { formats, files, fields } }: { contract: Contract }) {
  return (
    <Section title={t('graph.output')} hint={t('graph.outputHint')}>
      <div className="row wrap">
        {[...formats, ...files].map((name) => (
          <Badge key={name} tone="accent">
            {name}
          </Badge>
        ))}
        <Paged items={fields} size={24}>
          {(field) => <Badge key={field}>{field}</Badge>}
        </Paged>
      </div>
    </Section>
  )
}

function Indirect({ id }: { id: string }) {
  return (
    <Loaded answer={useQuery('graph.impact', { id })}>
      {({ indirect }) =>
        indirect.length > 0 && (
          <Section title={t('graph.indirect')}>
            <div className="row wrap">
              <Paged items={indirect} size={24}>
                {(other) => (
                  <Button key={other} look="link" onClick={() => focusOn(other)}>
                    {other}
                  </Button>
                )}
              </Paged>
            </div>
          </Section>
        )
      }
    </Loaded>
  )
}

export function Focus({ id }: { id: string }) {
  const kinds = useGraphView((view) => view.kinds)
  const open = () => showSkill(id, 'overview')
  return (
    <div className="scroll padded stack">
      <div className="row">
        <Button look="quiet" icon={ArrowLeft} label={t('graph.back')} onClick={() => focusOn(null)} />
        <h2 className="clip grow">{id}</h2>
        <Button onClick={open}>{t('graph.open')}</Button>
      </div>
      <Loaded answer={useQuery('graph.skill', { id })}>
        {({ edges: all, contract }) => {
          const edges = all.filter(({ kind }) => kinds.includes(kind))
          return (
            <>
              <Diagram id={id} edges={edges} onOpen={open} />
              <Indirect id={id} />
              {contract && <Output contract={contract} />}
              {edges.length > 0 && (
                <Section title={t('graph.evidence')}>
                  <Evidence id={id} edges={edges} size={20} onOpen={focusOn} />
                </Section>
              )}
            </>
          )
        }}
      </Loaded>
    </div>
  )
}
