import { DEFAULT_SETTINGS } from '#shared/model/app.ts'
import type { TargetStatus } from '#shared/model/targets.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { CostMeter } from '../components/CostMeter.tsx'
import { Loaded } from '../components/layout.tsx'
import { useOverview, usePresets, useTools } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { targetName } from '../text/format.ts'
import { t } from '../text/language.ts'
import { targetKey } from '../tools/target.ts'
import { RowSection } from './RowSection.tsx'

/** The step to the Top N plus the matcher, where a tool's global folder holds more of our skills than that. */
function useSlimOffer({ tool: id, project, entries, presets, on }: TargetStatus) {
  const top = useOverview().settings.topCount || DEFAULT_SETTINGS.topCount
  const slimPresets = usePresets().filter((preset) => preset.top !== null && preset.top <= top)
  const tool = useTools().find((each) => each.id === id && each.connectable)?.id
  const count = entries.filter(({ state }) => ['linked', 'copied', 'stale'].includes(state)).length
  // A Top N also holds pins and the like, so the count alone cannot tell that the step was taken.
  const taken =
    on.length === 0 &&
    presets.length > 0 &&
    presets.every((name) => slimPresets.some((preset) => preset.name === name))
  return tool && project === null && count > top && !taken ? { tool, top, count } : null
}

function ToolCost({ target }: { target: TargetStatus }) {
  const offer = useSlimOffer(target)
  const name = targetName(target.toolName, target.project)
  return (
    <article className="row" aria-label={name}>
      <div className="grow">
        <b>{name}</b>
        {offer && <p className="hint">{t('slim.hint', offer)}</p>}
      </div>
      {offer && (
        <Button
          look="primary"
          onClick={() =>
            previewChange(
              'connections.slim',
              { tool: offer.tool, top: offer.top },
              { submitLabel: t('apply.submit') },
            )
          }
        >
          {t('slim.offer', offer)}
        </Button>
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
