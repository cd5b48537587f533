import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import { firstFree } from '../library/names.ts'
import type { Draft } from '../operations/draft.ts'
import { allPresets, findPreset, Resolver } from '../presets/resolve.ts'
import { aboutPreset, newPreset } from '../presets/rows.ts'
import { refreshUsage } from '../scan/usage.ts'
import { readSettings } from '../settings.ts'
import type { PresetRow } from '../storage/rows.ts'
import { reapply } from '../targets/apply.ts'
import { Layout } from '../targets/layout.ts'
import { sightingsIn } from '../library/sightings.ts'
import { requireTool } from '../tools/catalogue.ts'
import { connect } from './connect.ts'
import { DEFAULT_SETTINGS } from '#shared/model/app.ts'

/** From "everything linked" to the Top N plus the matcher, as one operation and so one undo. */
export async function planSlim(draft: Draft, input: ParsedInput<'connections.slim'>): Promise<void> {
  const { ctx } = draft
  await refreshUsage(ctx)
  const top = input.top ?? (readSettings(ctx).topCount || DEFAULT_SETTINGS.topCount)
  const preset: PresetRow = allPresets(ctx).find((each) => each.top === top && each.members === '[]') ?? {
    ...newPreset(firstFree(`top-${top}`, (name) => findPreset(ctx, name) !== undefined)),
    top,
  }
  draft.put('sm_presets', preset)
  aboutPreset(draft, preset)

  const layout = new Layout(ctx)
  const resolver = new Resolver(layout)
  const target = layout.target(requireTool(layout.tools, input.tool), null)
  resolver.presets.set(preset.uid, preset)
  target.presets = [preset.uid]
  draft.summary = message('op.slim', { tool: target.tool.name, top })
  await reapply(draft, layout, [target], { onConflict: 'skip' }, resolver)

  const unadopted = layout
    .skillsOf(
      sightingsIn(ctx, target.dir)
        .values()
        .map((row) => row.skill_uid),
    )
    .filter(({ kind }) => kind === 'found')
  if (unadopted.length > 0)
    draft.notice('notice.foundStay', { count: unadopted.length, tool: target.tool.name })
  connect(draft, input.tool)
}
