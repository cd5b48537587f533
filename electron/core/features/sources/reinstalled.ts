// A skill that another installer has written again is offered as an update, with that installer's folder as its source.
import { dirname } from 'node:path'
import { message } from '#shared/messages.ts'
import type { UpdateState } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type PlacementRow, type SightingRow, type SkillRow } from '#core/foundation/db/rows.ts'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { manifestOfCopy, planCopy } from '#core/foundation/trees/copy.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { mergeTrees, withPathsOf } from '#core/foundation/trees/merge.ts'
import { hashFolder, keptBytes, type Tree } from '#core/foundation/trees/tree.ts'
import {
  listIterations,
  storeManifest,
  survivingAt,
  survivingManifest,
} from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { ownershipOf, pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { Reinstalls, uneditedIn, uneditedKey, type Install } from '#core/kernel/reading/reinstalls.ts'
import { forgetSettled, markSettled } from '#core/kernel/records/settled-rows.ts'
import { setOrigin } from '#core/kernel/records/skill-rows.ts'
import { matchesLock, mayBeLeftOut } from '#core/kernel/skills/lock-files.ts'
import { originOf, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { toolFolders } from '#core/kernel/tools/folders.ts'
import { installedFiles, type Upstream } from './upstream.ts'

type Found = Extract<Upstream, { state: 'found' }>

export interface Reinstall {
  skill: SkillRow
  install: Install
  /** Where the installer's folders, and its links to them, stand in for the skill. */
  places: (Pick<SightingRow, 'dir' | 'name' | 'real_path'> & { project: string | null })[]
  /** What the skill's own folder held, if the installer wrote over that. */
  overwritten?: Tree
}

/** A project's pin says what belongs in its place, and an update must not put the library's version there. */
const UNPINNED = '(dir, name) NOT IN (SELECT dir, name FROM sm_placements WHERE pinned)'

// Keys in `sm_settled`.
const handledKey = ({ uid }: SkillRow, { from }: Install): string => `reinstalled ${uid} ${Math.floor(from)}`
const baseKey = ({ uid }: SkillRow): string => `installer-base ${uid} `

const keysFrom = (ctx: Context, start: string) =>
  ctx.db.all<{ key: string }>('SELECT key FROM sm_settled WHERE key GLOB ?', `${start}*`)

function overwrittenBy(ctx: Context, skill: SkillRow, install: Install): Tree | undefined {
  const since = listIterations(ctx, skill.uid).find(({ at }) => Date.parse(at) >= Math.floor(install.from))
  const isNew =
    since?.summary.code === 'history.outsideEdit' && keysFrom(ctx, handledKey(skill, install)).length === 0
  return isNew ? survivingAt(ctx, skill, since.iteration - 1) : undefined
}

/** By uid. Of several that differ, the oldest comes first, and the next update takes the next. */
export function findReinstalls(ctx: Context): Map<string, Reinstall> {
  const reinstalls = new Reinstalls(ctx)
  const folders = toolFolders(ctx).filter(({ kind }) => kind === 'found')
  const projects = new Map(folders.map(({ dir, project }) => [dir, project]))
  const byUid = <Row extends { skill_uid: string }>(sql: string) =>
    Map.groupBy(ctx.db.all<Row>(sql), ({ skill_uid }) => skill_uid)
  const sightings = byUid<SightingRow>(`SELECT * FROM sm_sightings WHERE ${UNPINNED}`)
  const copies = byUid<PlacementRow>(
    `SELECT * FROM sm_placements WHERE mode = 'copy' AND trial IS NULL AND ${UNPINNED}`,
  )

  const reinstallOf = (skill: SkillRow): Reinstall | undefined => {
    const home = projects.get(dirname(skill.path))
    const own = home === undefined ? undefined : reinstalls.over(skill, skill.path, home)
    const overwritten = own && overwrittenBy(ctx, skill, own)
    if (overwritten) return { skill, install: own, places: [], overwritten }

    const ours = (copies.get(skill.uid) ?? []).map((copy) => ({ ...copy, real_path: pathOfPlacement(copy) }))
    const all = [...(sightings.get(skill.uid) ?? []), ...ours]
      .filter(({ dir, real_path }) => real_path !== skill.path && projects.has(dir))
      .map(({ dir, name, real_path }) => ({ dir, name, real_path, project: projects.get(dir) ?? null }))
    const found = [...Map.groupBy(all, ({ real_path }) => real_path)].flatMap(([path, places]) => {
      const copy = ours.find(({ real_path }) => real_path === path)
      if (!entryAt(path)?.isDirectory()) return []
      const install = copy
        ? reinstalls.over(skill, path, projects.get(copy.dir) ?? null)
        : reinstalls.beside(skill, path, places)
      return install && (!copy || ownershipOf(ctx, path, copy) === 'edited') ? { install, places } : []
    })
    const [oldest] = found.sort((a, b) => a.install.from - b.install.from)
    if (!oldest) return undefined
    const alike = found.filter(
      (each) => each === oldest || hashFolder(each.install.path) === hashFolder(oldest.install.path),
    )
    return { skill, install: oldest.install, places: alike.flatMap(({ places }) => places) }
  }
  const managed = selectSkills(ctx.db, ['uid', 'path'])
    .filter(({ uid, path }) => sightings.has(uid) || copies.has(uid) || projects.has(dirname(path)))
    .flatMap(({ uid }) => skillByUid(ctx, uid) ?? [])
    .filter(({ kind, missing }) => ['library', 'linked'].includes(kind) && !missing)
  return new Map(managed.flatMap((skill) => reinstallOf(skill) ?? []).map((each) => [each.skill.uid, each]))
}

/** The version that the skill last got from outside, as far as that is known without its source. */
export function knownBase(ctx: Context, { skill, install }: Reinstall): Tree {
  const origin = originOf(skill)
  if (origin?.base) return installedFiles(ctx, skill, origin)
  const first = survivingAt(ctx, skill, 1)
  if (origin) {
    const files = first.map((entry) => ({
      path: entry.path,
      bytes: keptBytes(ctx.snapshots, entry) ?? Buffer.alloc(0),
    }))
    return matchesLock(files, origin.locked ?? '') ? first : []
  }
  const [stored] = keysFrom(ctx, baseKey(skill))
  if (stored) return survivingManifest(ctx, stored.key.slice(baseKey(skill).length))
  // From a source that it locks, the installer would have locked the first version too. So that was a copy of the
  // user's, which may have come with edits, whatever its times said.
  if (skill.kind === 'library' && install.origin) return []
  const unedited = keysFrom(ctx, uneditedKey(skill)).flatMap(({ key }) =>
    parseList(key.slice(uneditedKey(skill).length)),
  )
  return first.filter(({ path }) => unedited.includes(path))
}

/** `source` is what the skill's source offers, if it has one. */
export function offerOf(ctx: Context, reinstall: Reinstall, source: Upstream | undefined): Found {
  const { skill, install } = reinstall
  const ours = originOf(skill)
  const said = [message('notice.reinstalled', { skill: skill.id, path: install.path })]
  const copy = planCopy(install.path, null)
  const files = manifestOfCopy(copy, ctx.snapshots)
  const doubtful = new Set(files.map(({ path }) => path)).difference(new Set(uneditedIn(install)))
  const isEdited = (path: string): boolean => doubtful.has(path)
  const { ref = ours?.ref ?? null, locked } = install.origin ?? {}
  if (source?.state === 'found' && ref === source.origin.ref) {
    // The source has all that the installer brought, the files that it leaves out, and paths that lead to those.
    const plain = source.plain?.() ?? source.theirs
    // Without a lock entry, the folder may as well be a backup of the user's, whatever its times say.
    const edited = new Set(
      changedEntries(plain, files).flatMap(({ path, after }) =>
        after && (!install.origin || isEdited(path)) ? path : [],
      ),
    )
    const mine = withPathsOf(plain, files, (path) => edited.has(path))
    const { merged } = mergeTrees(ctx.snapshots, { base: plain, mine, theirs: source.theirs })
    const theirs = withPathsOf(source.theirs, merged, (path) => edited.has(path))
    const next = storeManifest(
      ctx,
      withPathsOf(source.theirs, source.base, (path) => edited.has(path)),
    )
    const origin = { ...source.origin, base: next, locked }
    return { ...source, theirs, said: [...said, ...source.said], origin }
  }

  const base = source?.state === 'found' ? source.base : knownBase(ctx, reinstall)
  const theirs = withPathsOf(
    files,
    base,
    (path) => mayBeLeftOut(path) && !files.some((each) => each.path === path),
  )
  // What the user has since done in that folder is merged too, but must not pass for the source's.
  const next = storeManifest(ctx, withPathsOf(theirs, base, isEdited))
  const from = ours ?? { kind: 'folder', url: install.path, path: null }
  const origin: StoredOrigin = { ...from, ref, revision: null, base: next, locked }
  return { state: 'found', base, theirs, copy, said, origin }
}

export const markHandled = (draft: Draft, { skill, install }: Reinstall): void =>
  markSettled(draft, handledKey(skill, install))

/** A skill with no source of its own keeps only the base, for the next time that it is installed again. */
export function recordUpdate(draft: Draft, skill: SkillRow, origin: StoredOrigin, state: UpdateState): void {
  if (skill.origin !== null) return setOrigin(draft, skill, origin, state)
  setOrigin(draft, skill, null, null)
  const key = baseKey(skill) + (origin.base ?? '')
  for (const row of keysFrom(draft.ctx, baseKey(skill))) if (row.key !== key) forgetSettled(draft, row)
  markSettled(draft, key)
}
