import { DEFAULT_SETTINGS } from '#shared/model/app.ts'
import type { TargetStatus } from '#shared/model/targets.ts'
import { Button } from '../components/Button.tsx'
import { CostMeter } from '../components/CostMeter.tsx'
import { Loaded } from '../components/layout.tsx'
import { useOverview, useTools } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { targetName } from '../text/format.ts'
import { t } from '../text/language.ts'
import { openSlim, openTidy } from '../tidy/TidyDialog.tsx'
import { targetKey } from '../tools/target.ts'
import { RowSection } from './RowSection.tsx'

function ToolCost({ target }: { target: TargetStatus }) {
  const top = useOverview().settings.topCount || DEFAULT_SETTINGS.topCount
  const connectable = useTools().some(({ id, connectable: is }) => id === target.tool && is)
  const name = targetName(target.toolName, target.project)
  return (
    <article className="row" aria-label={name}>
      <b className="grow">{name}</b>
      {target.project === null && connectable && target.cost.skills > top && (
        <Button look="quiet" onClick={() => openSlim(target.tool)}>
          {t('slim.offer', { top })}
        </Button>
      )}
      {target.project === null && target.cost.skills > 0 && (
        <Button onClick={() => openTidy({ tools: [target.tool] })}>{t('tidy.open')}</Button>
      )}
      <CostMeter cost={target.cost} list={target.list} />
    </article>
  )
}

export function ContextCost() {
  return (
    <Loaded answer={useQuery('targets.status', {})}>
      {(targets) => (
        <RowSection
          title={t('context.title')}
          hint={t('context.hint')}
          empty={t('context.empty')}
          items={targets}
        >
          {(target) => <ToolCost key={targetKey(target)} target={target} />}
        </RowSection>
      )}
    </Loaded>
  )
}
