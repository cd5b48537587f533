import { message } from '#shared/messages.ts'
import type { OtherApp } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Draft } from '#core/kernel/journal/draft.ts'
import { refreshLibrary } from '#core/services/ranking/refresh.ts'
import type { TheirRecords } from './their-records.ts'
import { Import } from './import.ts'
import { takeProjects, takeTools } from './places.ts'
import { takePresets } from './presets.ts'
import { takeSkills } from './skills.ts'
import { readTheirConfig } from './their-config.ts'
import { readTheirDatabase } from './their-database.ts'
import { withTheirMetadata } from './their-metadata.ts'

const readOtherApps = (ctx: Context): TheirRecords[] =>
  [withTheirMetadata(ctx, readTheirDatabase(ctx)), readTheirConfig(ctx)].filter((app) => app !== undefined)

function planImport(draft: Draft, apps: TheirRecords[]): Import {
  const run = new Import(draft)
  const all = <Key extends Exclude<keyof TheirRecords, 'path'>>(key: Key) =>
    apps.flatMap((app): TheirRecords[Key][number][] => app[key])
  for (const said of all('skipped')) draft.notices.push(said)
  takePresets(run, all('presets'), takeSkills(run, all('skills')))
  takeProjects(run, all('projects'))
  takeTools(run, all('tools'))
  return run
}

export async function findOtherApps(ctx: Context): Promise<OtherApp[]> {
  const apps = readOtherApps(ctx)
  if (apps.length === 0) return []
  await ctx.lock.hold(ctx.job, () => refreshLibrary(ctx, 'quick'))
  return apps.map((app) => {
    const { draft, counts } = planImport(new Draft(ctx), [app])
    return { path: app.path, counts, pending: !draft.isEmpty }
  })
}

/** Changes rows of ours, and nothing on the disk. */
export function planTakeover(draft: Draft): void {
  const apps = readOtherApps(draft.ctx)
  const run = planImport(draft, apps)
  draft.summary = message('op.takeover')
  if (apps.length === 0) draft.notice('notice.takeoverNothing', { path: draft.ctx.paths.root })
  if (draft.isEmpty) return
  run.remember()
  draft.notices.unshift(message('notice.takeoverCounts', run.counts))
  draft.notice('notice.takeoverLinks')
}
