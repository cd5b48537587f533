import './presets.css'
import type { TargetStatus } from '#shared/model/targets.ts'
import { Button } from '../components/Button.tsx'
import { usePresets } from '../data/library.ts'
import { showPreset } from '../data/navigation.ts'
import { targetName } from '../text/format.ts'
import { t } from '../text/language.ts'
import { openApply, previewApply } from '../tools/ApplyDialog.tsx'
import { whereIs } from '../tools/target.ts'

const MOST_CHIPS = 6

/** A chip for each preset. A click gives the target that preset, or opens one that it holds. */
export function PresetSwitch({ target }: { target: TargetStatus }) {
  const held = new Set(target.presets)
  // What adopting or tidying made for another tool is seldom wanted here.
  const isElsewhereOnly = ({ name }: { name: string }) =>
    /-(adopted|tidy)(-\d+)?$/.test(name) && !name.includes(`${target.tool}-`)
  const all = usePresets()
  const offered = new Set(
    all.filter((preset) => !held.has(preset.name) && !isElsewhereOnly(preset)).slice(0, MOST_CHIPS),
  )
  const shown = all.filter((preset) => held.has(preset.name) || offered.has(preset))
  const tool = targetName(target.toolName, target.project)
  return (
    <>
      {shown.map(({ name }) => (
        <Button
          key={name}
          className="preset-chip"
          aria-current={held.has(name)}
          aria-label={held.has(name) ? undefined : t('preset.use', { preset: name, tool })}
          title={held.has(name) ? undefined : t('preset.use', { preset: name, tool })}
          onClick={() =>
            held.has(name) ? showPreset(name) : previewApply({ ...whereIs(target), presets: [name] })
          }
        >
          {name}
        </Button>
      ))}
      {all.length > shown.length && (
        <Button look="link" onClick={() => openApply({ ...whereIs(target), presets: target.presets })}>
          {t('preset.more', { count: all.length - shown.length })}
        </Button>
      )}
      {all.length === 0 && <span className="muted">{t('target.noPresets')}</span>}
    </>
  )
}
