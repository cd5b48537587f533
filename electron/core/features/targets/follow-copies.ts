// A change to a skill shows through a link at once. Copies get the same change here, in the same operation.
import { mkdirSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import type { PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { entryAt, isInside, isWritable } from '#core/foundation/disk/locate.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { libraryDisk, STRICTEST_DISK, unholdable } from '#core/foundation/disk/portable.ts'
import { manifestOfCopy, runCopy } from '#core/foundation/trees/copy.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { type Script, scriptsAmong } from '#core/foundation/trees/scripts.ts'
import {
  describeFile,
  keptBytes,
  manifestOf,
  walkTree,
  withModesOf,
  type ManifestEntry,
} from '#core/foundation/trees/tree.ts'
import { writeFolder } from '#core/foundation/trees/write-folder.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { ownershipOf, pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { protectionOf, skillByUid } from '#core/kernel/skills/skills.ts'
import { hashOnceWritten } from '#core/foundation/trees/merge.ts'
import { faultOfLink, describeFault } from './link-or-copy.ts'
import { planTrackedCopy, unplace, type Copy } from './place.ts'
import { recordPlacement } from '#core/kernel/records/placement-rows.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'

/** A skill's folder as the draft will leave it. */
interface Planned extends Copy {
  scripts: Script[]
  /** If they are known, a copy gets only those that differ, and keeps what is installed in it. */
  files?: ManifestEntry[]
  /** Its `node_modules` are new, which no hash shows. */
  hasNewPackages?: boolean
}

const isPlainFile = (entry: ManifestEntry | undefined): boolean => !entry || ('hash' in entry && entry.kept)

/** Writes only the files that differ. Returns false if the whole copy has to be made again. */
function writeInto(draft: Draft, skill: SkillRow, folder: string, files: ManifestEntry[]): boolean {
  const changes = changedEntries(manifestOf(folder, walkTree(folder)), files)
  const unportable = unholdable(
    STRICTEST_DISK,
    files.map(({ path }) => path),
  )
  const isSimple = changes.every(
    ({ path, before, after }) =>
      (before || !unportable.has(path)) &&
      isPlainFile(before) &&
      isPlainFile(after) &&
      !entryAt(join(folder, path))?.isDirectory() &&
      !changes.some((other) => other.path.startsWith(`${path}/`)),
  )
  for (const { path, after } of isSimple ? changes : []) {
    const mode = after && 'mode' in after ? after.mode : undefined
    draft.write(join(folder, path), keptBytes(draft.ctx.snapshots, after), skill.id, mode)
  }
  return isSimple
}

/** Refreshes a copy, and puts one in place of a link that a new script would not work through. */
function bringUpToDate(draft: Draft, skill: SkillRow, placement: PlacementRow, planned: Planned): void {
  const { dir, name, mode, adopted, written } = placement
  const path = pathOfPlacement(placement)
  const fault = mode === 'link' && !adopted && faultOfLink(skill, dir, name, planned)
  if (fault && !fault.copyWorks) {
    draft.notices.push(describeFault(skill, fault))
    return
  }
  if (mode === 'link' ? !fault : written === planned.treeHash && !planned.hasNewPackages) return
  const ownership = ownershipOf(draft.ctx, path, placement)
  if (ownership === 'edited') draft.notice('notice.editedCopyBehind', { path })
  if (ownership !== 'ours' || !isWritable(dir)) return

  if (fault) draft.notices.push(describeFault(skill, fault))
  if (fault || planned.hasNewPackages || !planned.files || !writeInto(draft, skill, path, planned.files)) {
    unplace(draft, placement, skill.id)
    draft.place({ action: 'copy', path, from: skill.path, skill: skill.id }, planned.fill, planned.treeHash)
  }
  recordPlacement(draft, { ...placement, mode: 'copy', written: planned.treeHash })
}

/** The path relative to the skill, if it is part of the skill's content. */
function pathInContent(skill: SkillRow, file: string): string | undefined {
  if (!isInside(file, skill.path)) return undefined
  const path = relative(skill.path, file).replaceAll(sep, '/')
  return path.split('/').every(isContent) ? path : undefined
}

/** `undefined` if a whole folder is moved into the skill, because the steps do not list its files. */
function filesAfterSteps(
  draft: Draft,
  skill: SkillRow,
  before: ManifestEntry[],
): ManifestEntry[] | undefined {
  const files = new Map(before.map((entry) => [entry.path, entry]))
  for (const step of draft.steps) {
    const path = pathInContent(skill, step.path)
    const isOwn = path !== undefined
    if (step.kind === 'move') {
      const stats = isOwn && !step.staged && entryAt(step.from)
      if (stats && stats.isFile()) files.set(path, describeFile(path, step.from, stats, draft.ctx.snapshots))
      else if (isOwn) return undefined
      for (const each of files.keys()) if (isInside(join(skill.path, each), step.from)) files.delete(each)
    } else if (!isOwn) continue
    else if (step.kind === 'link') files.set(path, { path, link: step.target })
    else if (step.kind === 'write' && step.after) files.set(path, { path, ...step.after, kept: true })
    else if (step.kind === 'write' || step.kind === 'unlink') files.delete(path)
  }
  return [...files.values()]
}

/** The scripts that the draft writes into the skill. */
export function scriptsWrittenBy({ ctx, steps }: Draft, skill: SkillRow): Script[] {
  const written = steps.flatMap((step) => {
    const path = step.kind === 'write' && pathInContent(skill, step.path)
    return path && step.after ? { path, ...step.after, kept: true } : []
  })
  return scriptsAmong(ctx.snapshots, written)
}

export function plannedFolder(draft: Draft, skill: SkillRow): Planned | undefined {
  const { snapshots } = draft.ctx
  const copy = planTrackedCopy(skill.path)
  // What cannot be read must not be taken for deleted.
  if (copy.skipped.length > 0) return undefined
  const before = manifestOfCopy(copy, snapshots)
  const listed = filesAfterSteps(draft, skill, before)
  const files =
    listed && skill.kind === 'library' ? withModesOf(libraryDisk(draft.ctx.paths), listed) : listed
  const changes = files && changedEntries(before, files)
  if (!changes?.every(({ after }) => isPlainFile(after) || (after && 'link' in after))) return undefined
  const written = changes.flatMap(({ after }) => after ?? [])
  const scripts = scriptsAmong(snapshots, written)
  const packages = draft.stagings.flatMap(({ path: staged, fill }) => {
    const step = draft.steps.find((each) => each.kind === 'move' && each.from === staged)
    return step && isInside(step.path, skill.path) ? { path: relative(skill.path, step.path), fill } : []
  })
  const fill = (to: string): string[] => {
    const leftOut = runCopy(copy, to)
    for (const { path } of changes) remove(join(to, path))
    writeFolder(snapshots, written, to)
    for (const folder of packages) {
      remove(join(to, folder.path))
      mkdirSync(dirname(join(to, folder.path)), { recursive: true })
      folder.fill(join(to, folder.path))
    }
    return leftOut
  }
  return (
    files && { fill, treeHash: hashOnceWritten(files), scripts, files, hasNewPackages: packages.length > 0 }
  )
}

/** True if SKILL.md will still have an outside edit that nobody has reviewed. That must not reach a copy this way. */
function staysUnreviewed({ rows }: Draft, skill: SkillRow, files: ManifestEntry[] = []): boolean {
  if (protectionOf(skill) !== 'changed') return false
  const approvals = rows.flatMap((row) =>
    row.table === 'sm_skills' && row.kind !== 'delete' && row.key.uid === skill.uid
      ? [row.values.approved_hash]
      : [],
  )
  const approved = [skill.approved_hash, ...approvals].findLast((hash) => hash !== undefined)
  const entry = entryFileIn(files)
  return approved !== null && !(entry && 'hash' in entry && entry.hash === approved)
}

/** Of these skills, the placements that the draft has not dealt with. */
function placementsOf({ ctx, rows }: Draft, uids: string[]): PlacementRow[] {
  const placements = ctx.db.all<PlacementRow>(
    'SELECT * FROM sm_placements WHERE trial IS NULL AND NOT pinned AND skill_uid IN (SELECT value FROM json_each(?))',
    JSON.stringify(uids),
  )
  const dealtWith = new Set(
    rows.flatMap(({ table, key }) => (table === 'sm_placements' ? `${key.dir}${sep}${key.name}` : [])),
  )
  return placements.filter((placement) => !dealtWith.has(pathOfPlacement(placement)))
}

/** By draft and uid. The steps do not list the files of a folder that is placed whole. */
const replacements = new WeakMap<Draft, Map<string, Planned>>()

export const replacementOf = (draft: Draft, skill: SkillRow): Planned | undefined =>
  replacements.get(draft)?.get(skill.uid)

/** For a skill whose whole folder is replaced. */
export function replaceCopies(
  draft: Draft,
  skill: SkillRow,
  { fill, tree, ...planned }: Planned & { tree: ManifestEntry[] },
): void {
  const fillWithoutGit = (to: string): void => {
    fill(to)
    remove(join(to, '.git'))
  }
  const known = replacements.get(draft) ?? new Map<string, Planned>()
  replacements.set(draft, known.set(skill.uid, { ...planned, fill: fillWithoutGit, files: tree }))
  for (const placement of placementsOf(draft, [skill.uid]))
    bringUpToDate(draft, skill, placement, { ...planned, fill: fillWithoutGit })
}

/** Gives the draft's changes to every copy of the skills that it changes. */
export function followCopies(draft: Draft): void {
  // An exact undo restores the copies by itself.
  if (draft.restoresExactly) return
  const placements = placementsOf(draft, [...draft.touched])
  for (const [uid, own] of Map.groupBy(placements, ({ skill_uid }) => skill_uid)) {
    const skill = skillByUid(draft.ctx, uid)
    if (!skill || skill.missing) continue
    const hasCopy = own.some(({ mode }) => mode === 'copy')
    if (!hasCopy && scriptsWrittenBy(draft, skill).length === 0) continue
    const planned = plannedFolder(draft, skill)
    if (planned && !staysUnreviewed(draft, skill, planned.files))
      for (const placement of own) bringUpToDate(draft, skill, placement, planned)
    else if (hasCopy) draft.notice('notice.copiesBehind', { skill: skill.id })
  }
}
