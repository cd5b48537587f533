import { basename, join } from 'node:path'
import { fold } from '#shared/fold.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isFetched } from '#shared/model/sources.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, isInaccessible } from '#core/foundation/disk/locate.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { isPortableName, STRICTEST_DISK, unholdable } from '#core/foundation/disk/portable.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { changedEntries, diffOfEntries, isSameTree, type EntryChange } from '#core/foundation/trees/diff.ts'
import { withPathsOf } from '#core/foundation/trees/merge.ts'
import type { ManifestEntry, Tree } from '#core/foundation/trees/tree.ts'
import { loadManifest, storeManifest } from '#core/kernel/history/iterations.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import { protectionOf } from '#core/kernel/skills/skills.ts'
import { lostCardPaths } from '#core/features/editing/lost-cards.ts'
import {
  isCardFile,
  withCardList,
  withFreshCardList,
  withoutCardList,
} from '#core/features/merging/card-list.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { installedFiles } from '#core/features/sources/upstream.ts'
import { canaryHold, holdsCanary } from '#core/features/trials/canary-hold.ts'
import { describeEdits } from './credits.ts'
import { addedIn, deletedIn, isMove, touches } from './exchange.ts'
import {
  declaredName,
  isNetworkUrl,
  jsonFile,
  metaFile,
  releasesFolder,
  sharableTags,
  skillFolder,
  type RemoteSkill,
  type SkillMeta,
} from './format.ts'
import { isExecutableThere, remoteSpeller, type HeldFiles } from './on-this-disk.ts'
import type { FileWrite } from './remote.ts'
import type { Round } from './round.ts'
import { baseOf, neverSynced, waitingOf, type SyncedSkill } from './state.ts'
import {
  LISTED_CHARACTERS,
  reasonsToWithhold,
  withoutIgnored,
  withoutIgnoredList,
  withoutSecretTags,
} from './withheld.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'

/** True if a file is missing from the tree only because its folder is unreadable or no longer counts as content. */
function isStillThere(skill: SkillRow, path: string, wanted: Tree): boolean {
  const file = join(skill.path, path)
  if (isInaccessible(file)) return true
  const paths = wanted.map((entry) => entry.path.toLowerCase())
  return !touches(paths, path.toLowerCase()) && entryAt(file)?.isDirectory() === false
}

/** The files that others have already: `theirs`, and those of the skill's git source. */
export function publishedWith(ctx: Context, skill: SkillRow, theirs: Tree): Tree {
  const origin = originOf(skill)
  return origin?.base && isFetched(origin.kind) ? [...theirs, ...installedFiles(ctx, skill, origin)] : theirs
}

/** `wanted`, except that the files which must stay here are left as the remote has them. */
function pushable(
  { draft }: Round,
  skill: SkillRow,
  secrets: SkillSecrets,
  theirs: Tree,
  wanted: Tree,
  leftOut: string[] = [],
): Tree {
  const { ctx } = draft
  const withheld = new Set<string>()
  const unreviewed = protectionOf(skill) === 'changed' && entryFileIn(wanted)
  const changes = changedEntries(theirs, wanted)
  const lost = changes.some(({ after }) => !after) ? lostCardPaths(ctx, skill.uid) : []
  const published = changes.length > 0 ? publishedWith(ctx, skill, theirs) : theirs
  const reasonToWithhold = reasonsToWithhold(ctx, skill, wanted, published, secrets)
  const pathsOf = (tree: Tree): string[] => tree.map(({ path }) => path)
  const unportable = unholdable(STRICTEST_DISK, changes.length > 0 ? pathsOf(wanted) : [], pathsOf(theirs))
  // What the remote has already is no worse for being edited. What it has and we lack must not be overwritten.
  const staysHere = (path: string): boolean => unportable.has(path) || touches(leftOut.map(fold), fold(path))
  const reasonFor = ({ path, before, after }: EntryChange): Message | undefined => {
    if (after && after === unreviewed) return message('notice.syncUnreviewed', { skill: skill.id })
    const isUnportable = after && !before && staysHere(path)
    if (after)
      return (
        reasonToWithhold(after) ??
        (isUnportable ? message('notice.syncUnportable', { path: `${skill.id}/${path}` }) : undefined)
      )
    if (isStillThere(skill, path, wanted))
      return message('notice.syncUnreadable', { path: `${skill.id}/${path}` })
    return lost.includes(path) ? message('notice.syncLostCard', { path: `${skill.id}/${path}` }) : undefined
  }
  for (const change of changes) {
    const reason = reasonFor(change)
    if (!reason) continue
    draft.notices.push(reason)
    withheld.add(change.path)
  }
  // Pushing half of a move would be a deletion.
  const heldBack = addedIn(changes).filter(({ path }) => withheld.has(path))
  for (const { path, before, after } of changes) {
    if (after || !before || withheld.has(path)) continue
    const replacesIt = (each: ManifestEntry): boolean =>
      isMove(before, each) || basename(each.path) === basename(path) || touches([each.path], path)
    if (!heldBack.some(replacesIt)) continue
    draft.notice('notice.syncMoveWaits', { path: `${skill.id}/${path}` })
    withheld.add(path)
  }
  return withPathsOf(wanted, theirs, (path) => withheld.has(path))
}

/** `wanted`, with only its cards while the rest is a canary that has not been promoted. */
function withoutCanary({ draft }: Round, skill: SkillRow, theirs: Tree, wanted: Tree): Tree {
  const { ctx } = draft
  const cause = canaryHold(ctx, skill)
  if (!cause) return wanted
  const tree = withPathsOf(theirs, wanted, isCardFile)
  if (cause.code === 'canary.holdWithdrawn' && holdsCanary(ctx, skill, theirs))
    draft.notice('notice.syncCanaryShipped', cause.params)
  else if (!isSameTree(tree, wanted)) draft.notice('notice.syncCanary', { skill: skill.id, cause })
  return tree
}

export function fileWrites(
  { draft, library: { disk } }: Round,
  folder: string,
  changes: EntryChange[],
  theirs: HeldFiles,
): FileWrite[] {
  const spell = remoteSpeller(disk, theirs)
  return changes.map(({ path: here, after }) => {
    const file = spell(here)
    const path = `${folder}/${file}`
    if (!after) return { path, bytes: null }
    if ('link' in after) return { path, bytes: Buffer.from(after.link), mode: '120000' }
    const bytes = draft.ctx.snapshots.get(after.hash)
    return {
      path,
      bytes,
      mode: isExecutableThere(disk, theirs.stored, { ...after, path: file }, bytes) ? '100755' : '100644',
    }
  })
}

function sourceOf({ draft }: Round, skill: SkillRow, secrets: SkillSecrets): SkillMeta['source'] {
  const origin = originOf(skill)
  if (!origin || !isFetched(origin.kind)) return undefined
  const { kind, url, ref, path } = origin
  if (kind !== 'npm' && !isNetworkUrl(url)) return undefined
  const source = { ...(kind !== 'git' && { kind }), url: withoutCredentials(url), ref, path }
  if (!secrets.showIn(JSON.stringify(source))) return source
  draft.notice('notice.syncSecretName', { skill: skill.id })
  return undefined
}

/** Offers the remote a skill that it does not have. Returns false if the skill has to stay here. */
export function pushNew(round: Round, skill: SkillRow, name: string): boolean {
  const { draft } = round
  const { ctx } = draft
  // A first push needs consent. Leaving it out lets the rest of an automatic sync go ahead.
  if (ctx.job.isUnattended) return false
  const cause = canaryHold(ctx, skill)
  if (cause) {
    draft.notice('notice.syncCanaryNew', { skill: skill.id, cause })
    return false
  }
  const [current, secrets] = [currentTree(ctx, skill), new SkillSecrets(ctx, skill.path)]
  if (secrets.showIn(`${name}\n${skill.link_name}`)) {
    draft.notice('notice.syncSecretSkillName', { skill: skill.id })
    return false
  }
  const wanted = withoutIgnored(draft, skill, [], withoutCardList(ctx.snapshots, current))
  const tree = pushable(round, skill, secrets, [], wanted)
  const entry = entryFileIn(tree)
  if (!entry || 'link' in entry) return false

  const listed = withoutIgnoredList(skill, withFreshCardList(ctx.snapshots, tree, current), [])
  const files = fileWrites(round, skillFolder(name), changedEntries([], listed), {
    files: [],
    stored: [],
    leftOut: [],
  })
  const tags = withoutSecretTags(round, skill, sharableTags(parseList(skill.tags)))
  const meta: SkillMeta = { name: skill.link_name, tags, source: sourceOf(round, skill, secrets) }
  const { iteration, ...commit } = describeEdits(round, name, skill, secrets, 0, 'Add')
  const leftOver = { path: releasesFolder(name), bytes: null }
  round.commits.push({ ...commit, files: [leftOver, ...files, jsonFile(metaFile(name), meta)] })
  round.firstPushed.push(skill.id)
  const paths = tree.map(({ path }) => path).join(', ')
  draft.notice('notice.syncPush', { name: skill.id, files: clip(paths, LISTED_CHARACTERS) })

  const before = { ...neverSynced(round.remote, name), skill_uid: skill.uid }
  draft.put('sm_synced_skills', before)
  const after = { ...before, base: storeManifest(ctx, tree), tags: JSON.stringify(tags), iteration }
  round.advances.push({ table: 'sm_synced_skills', before, after })
  return true
}

/** Pushes what `merged` and `mergedTags` add to the remote's skill. `row` is as the operation leaves it. */
export function pushEdits(
  round: Round,
  skill: SkillRow,
  row: SyncedSkill,
  theirs: RemoteSkill,
  merged: Tree,
  mergedTags: string[],
): void {
  const { draft } = round
  const { ctx } = draft
  const before = withoutCardList(ctx.snapshots, theirs.files)
  const wanted = withoutIgnored(draft, skill, before, merged)
  const tags = withoutSecretTags(round, skill, mergedTags, theirs.meta.tags)
  const secrets = new SkillSecrets(ctx, skill.path)
  const tree = pushable(
    round,
    skill,
    secrets,
    before,
    withoutCanary(round, skill, before, wanted),
    theirs.leftOut,
  )
  const retagged = new Set(tags).symmetricDifference(new Set(theirs.meta.tags)).size > 0
  // The new name goes with the SKILL.md that has it, which may be held back.
  const name = skill.link_name
  const renamed = name !== theirs.meta.name && isPortableName(name) && declaredName(ctx, tree) === name
  if (isSameTree(before, tree) && !retagged && !renamed) return

  const pushed = withoutIgnoredList(skill, withCardList(ctx.snapshots, tree, theirs.files), theirs.files)
  const changes = changedEntries(theirs.files, pushed)
  const files = fileWrites(round, skillFolder(row.name), changes, theirs)
  if (retagged || renamed)
    files.push(jsonFile(metaFile(row.name), { ...theirs.meta, tags, ...(renamed && { name }) }))
  const subject = retagged ? 'Change tags' : 'Update'
  const { iteration, ...commit } = describeEdits(round, row.name, skill, secrets, row.iteration, subject)
  round.commits.push({ ...commit, files })
  draft.notice('notice.syncPush', {
    name: skill.id,
    files: [...changes.map(({ path }) => path), ...(retagged || renamed ? [metaFile(row.name)] : [])].join(
      ', ',
    ),
  })
  const deleted = deletedIn(changes, addedIn(changes))
  if (deleted.length > 0)
    draft.notice('notice.syncPushDeletion', { skill: skill.id, files: deleted.join(', ') })
  for (const change of changes)
    draft.diffs.push({ ...diffOfEntries(ctx.snapshots, change), path: `remote/${row.name}/${change.path}` })

  const sent = new Set(changedEntries(before, tree).map(({ path }) => path))
  const waiting = waitingOf(row)
  // What waits may be a release, which must not become the working state here.
  const offered = waiting?.theirs ? loadManifest(ctx, waiting.theirs) : []
  const stillOffered = withPathsOf(offered, pushed, (path) => changes.some((each) => each.path === path))
  const base = withPathsOf(baseOf(ctx, row) ?? [], tree, (path) => sent.has(path))
  const after = {
    ...row,
    base: storeManifest(ctx, base),
    tags: JSON.stringify(tags),
    // An edit that is not pushed yet must keep its reason for the later push.
    iteration: waiting || !isSameTree(tree, wanted) ? row.iteration : iteration,
    waiting: waiting && JSON.stringify({ ...waiting, theirs: storeManifest(ctx, stillOffered) }),
  }
  round.advances.push({ table: 'sm_synced_skills', before: row, after })
}

export function pushRemoval(round: Round, row: SyncedSkill): void {
  const files = [skillFolder, metaFile, releasesFolder].map((pathOf) => ({
    path: pathOf(row.name),
    bytes: null,
  }))
  round.commits.push({ author: null, message: `${row.name}: Remove`, files })
  round.draft.notice('notice.syncPushRemoval', { skill: row.name })
  round.advances.push({ table: 'sm_synced_skills', before: row, after: neverSynced(row.remote, row.name) })
}
