import { join } from 'node:path'
import type { Risk } from '#shared/model/sources.ts'
import { canHold, libraryDisk, portableName } from '#core/foundation/disk/portable.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { describeNewId } from '#core/foundation/skill-text/names.ts'
import { keptBytes } from '#core/foundation/trees/tree.ts'
import { writeFolder } from '#core/foundation/trees/write-folder.ts'
import { storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { addSkill } from '#core/kernel/records/skill-rows.ts'
import { originColumns } from '#core/kernel/skills/origin.ts'
import { newRecord } from '#core/kernel/skills/skills.ts'
import { filesAmong, showArrivals, type Arrival } from '#core/services/risks/look.ts'
import { withoutCardList } from '#core/features/merging/card-list.ts'
import { receiveRelease, type ReceivedRelease } from '#core/features/releases/records.ts'
import type { Credit } from './credits.ts'
import type { RemoteSkill } from './format.ts'
import { neverSynced, type SyncedSkill } from './state.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'

interface NewSkill extends Pick<RemoteSkill, 'files' | 'meta'> {
  /** The id that it is offered under. */
  id: string
  revision: string | null
  credit: Credit | null
  place?: string | null
  releases?: ReceivedRelease[]
  /** The risks that the person is shown. Accepting the skill dismisses them. */
  risks: Risk[]
}

/** Plans adding a skill that only the remote has. Follow it with `askAboutArrivals`. */
export function addArrival(
  draft: Draft,
  { remote, name }: SyncedSkill,
  { id: offered, files, meta, revision, credit, risks, place = null, releases = [] }: NewSkill,
  allocateId: (name: string) => string,
): { uid: string; look: Arrival } {
  const { ctx } = draft
  const id = allocateId(offered)
  const path = join(ctx.paths.skills, id)
  const tags = JSON.stringify([...new Set(meta.tags)].sort())
  const origin = originColumns(
    meta.source ? { kind: 'git', ...meta.source, revision: null, base: null } : null,
  )
  const columns = { ...origin, tags, dismissed_risks: JSON.stringify(risks.map(({ key }) => key)) }
  const link_name = canHold(libraryDisk(ctx.paths), meta.name) ? meta.name : portableName(meta.name)
  const record = newRecord(ctx, { id, kind: 'library', path, link_name, ...columns })
  draft.place({ action: 'add', path, from: remote, skill: id }, (to) => writeFolder(ctx.snapshots, files, to))
  addSkill(draft, record)
  draft.about(record, { reread: true })
  if (credit) draft.credits.set(record.uid, credit)
  if (id !== offered) draft.notices.push(describeNewId(offered, id))
  for (const release of releases) receiveRelease(draft, record.uid, release)

  const document = parseSkill(keptBytes(ctx.snapshots, entryFileIn(files)), meta.name, ENTRY_FILE)
  const base = storeManifest(ctx, withoutCardList(ctx.snapshots, files))
  draft.put('sm_synced_skills', {
    ...neverSynced(remote, name),
    skill_uid: record.uid,
    base,
    revision,
    tags,
    place,
  })
  return { uid: record.uid, look: { id, document, files: filesAmong(ctx.snapshots, files), risks } }
}

export async function askAboutArrivals(draft: Draft, url: string, looks: Arrival[]): Promise<void> {
  await showArrivals(draft, looks)
  draft.consent('consent.syncReceive', { url, skills: looks.map(({ id }) => id).join(', ') })
}
