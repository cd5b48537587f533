import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import { DEFAULT_SETTINGS } from '#shared/model/app.ts'
import { requireClient } from '#core/foundation/clients/require-client.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { PresetRow } from '#core/foundation/db/rows.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { sightingsIn } from '#core/kernel/reading/sightings.ts'
import { requireTool } from '#core/kernel/tools/catalogue.ts'
import { refreshUsage } from '#core/services/ranking/refresh.ts'
import { reapply } from '#core/features/targets/apply.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { newPreset, savePreset } from '#core/features/targets/preset-rows.ts'
import { allPresets, findPreset, Resolver } from '#core/features/targets/resolve-presets.ts'
import { connect } from './connect.ts'

/** From "everything linked" to the Top N plus the matcher, as one operation and so one undo. */
export async function planSlim(draft: Draft, input: ParsedInput<'connections.slim'>): Promise<void> {
  const { ctx } = draft
  requireClient('connection', input.tool)
  await refreshUsage(ctx)
  const top = input.top ?? (readSettings(ctx).topCount || DEFAULT_SETTINGS.topCount)
  const preset: PresetRow = allPresets(ctx).find((each) => each.top === top && each.members === '[]') ?? {
    ...newPreset(firstFree(`top-${top}`, (name) => findPreset(ctx, name) !== undefined)),
    top,
  }
  savePreset(draft, preset)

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
  await connect(draft, input.tool)
}
