// A project that is locked holds copies of the locked versions. Nothing that happens in the library reaches them.
import { dirname, join } from 'node:path'
import { fold } from '#shared/fold.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { PinRow, PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, isFolder } from '#core/foundation/disk/locate.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import { runCopy } from '#core/foundation/trees/copy.ts'
import { hashOnceWritten } from '#core/foundation/trees/merge.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { writeFolder } from '#core/foundation/trees/write-folder.ts'
import { loadManifest, survivingManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { ownershipOf, pathOfPlacement, placementsIn } from '#core/kernel/reading/ownership.ts'
import { recordPlacement } from '#core/kernel/records/placement-rows.ts'
import type { Conflicts } from './conflicts.ts'
import type { Layout, Target } from './layout.ts'
import { unguarded } from './pin-guard.ts'
import { planTrackedCopy, takeAway } from './place.ts'
import { rowsAfter } from './planned-layout.ts'

export const storedPins = ({ db }: Context): PinRow[] => db.all('SELECT * FROM sm_pins')

/** A project whose parent is missing too may be on a disk that is unplugged. */
export const isDeleted = (project: string): boolean => !entryAt(project) && isFolder(dirname(project))

/** As the draft so far leaves them. */
export const pinsOf = (draft: Draft, project: string | null): PinRow[] =>
  rowsAfter(draft, 'sm_pins', storedPins(draft.ctx)).filter((pin) => pin.project === project)

export const savePin = (draft: Draft, pin: PinRow): void => draft.put('sm_pins', pin)

export const forgetPin = (draft: Draft, pin: PinRow): void => draft.delete('sm_pins', pin)

/** The files that a pinned copy was made of. */
export const filesOfCopy = (ctx: Context, { skill_uid, written }: PlacementRow): Tree | undefined =>
  ctx.db
    .all<PinRow>('SELECT * FROM sm_pins WHERE skill_uid = ?', skill_uid)
    .map(({ files }) => survivingManifest(ctx, files))
    .find((files) => hashOnceWritten(files) === written)

/** The copy's record, with the hash that it would have as a copy of the library's skill. */
export function withoutGuard(ctx: Context, placement: PlacementRow): PlacementRow {
  const files = placement.pinned ? filesOfCopy(ctx, placement) : undefined
  return files ? { ...placement, written: hashOnceWritten(unguarded(ctx.snapshots, files)) } : placement
}

/** Snapshots hold neither installed packages, compiled Python nor very large files, so those come from the library. */
function writePinned({ snapshots }: Context, skill: SkillRow, files: Tree, to: string): string[] {
  const large = new Set(files.flatMap((entry) => ('hash' in entry && !entry.kept ? `/${entry.path}` : [])))
  const { items } = isFolder(skill.path) ? planTrackedCopy(skill.path) : { items: [] }
  writeFolder(
    snapshots,
    files.filter(({ path }) => !large.has(`/${path}`)),
    to,
  )
  const extras = items.filter(
    ({ path }) => large.has(path) || /\/(?:node_modules|\.venv|__pycache__)(?:\/|$)/.test(path),
  )
  const folders = items.filter(
    ({ kind, path }) => path && kind === 'folder' && extras.some((each) => each.path.startsWith(`${path}/`)),
  )
  return runCopy({ items: [...new Set([...folders, ...extras])], skipped: [] }, to)
}

interface Folder {
  draft: Draft
  layout: Layout
  dir: string
  conflicts: Conflicts
  placeable: Set<string>
}

function placePinned(
  { draft, dir, conflicts }: Folder,
  skill: SkillRow,
  pin: PinRow,
  own: PlacementRow[],
): void {
  const { ctx } = draft
  const files = loadManifest(ctx, pin.files)
  const [path, written] = [join(dir, pin.name), hashOnceWritten(files)]
  const ownership = new Map(own.map((each) => [each, ownershipOf(ctx, pathOfPlacement(each), each)]))
  const isCurrent = (each: PlacementRow): boolean =>
    each.pinned === 1 &&
    each.name === pin.name &&
    each.written === written &&
    ownership.get(each) !== 'vacant'
  if (own.some(isCurrent)) return
  if (own.some(({ adopted, name }) => adopted && trackedIn(ctx.env, dir)(name)))
    return conflicts.skipOnly(path, skill, 'conflict.tracked')
  const isEdited = own.some((each) => each.name === pin.name && ownership.get(each) === 'edited')
  for (const placement of isEdited ? [] : own) takeAway(draft, placement, skill.id)
  if (!draft.isVacant(path) && !conflicts.clear(dir, pin.name, skill, isEdited)) return
  draft.about(skill)
  draft.place({ action: 'copy', path, skill: skill.id }, (to) => writePinned(ctx, skill, files, to), written)
  recordPlacement(draft, { dir, name: pin.name, skill_uid: skill.uid, mode: 'copy', written, pinned: 1 })
}

/**
 * Places, keeps or takes away the pinned copies of one folder. Returns the uids that need nothing more there, and
 * the folded names that they take. A copy leaves with its pin, or when a person takes it out of this very project.
 */
export function holdPins(folder: Folder, targets: Target[], emptied: Target[]) {
  const { draft, layout, dir, placeable } = folder
  const [project = null, ...others] = new Set(targets.map((target) => target.project))
  // A folder that also serves elsewhere cannot be held for one project.
  const pins = new Map(pinsOf(draft, others.length > 0 ? null : project).map((pin) => [pin.skill_uid, pin]))
  const placements = [...placementsIn(draft.ctx, dir).values()].filter(({ trial }) => trial === null)
  const wanted = new Set(targets.flatMap(({ applied }) => applied))
  const isEmptied = targets.some((target) => emptied.includes(target)) && wanted.size === 0
  const [uids, names] = [new Set<string>(), new Set<string>()]

  for (const placement of placements.filter(({ pinned }) => pinned)) {
    const { skill_uid: uid, name } = placement
    const isTakenOut = !wanted.has(uid) && (isEmptied || targets.some(({ off }) => off.includes(uid)))
    if (!pins.has(uid) || isTakenOut) takeAway(draft, placement, layout.skills.get(uid)?.id)
    else {
      uids.add(uid)
      names.add(fold(name))
      if (!wanted.has(uid)) draft.notice('pin.stays', { path: pathOfPlacement(placement) })
    }
  }
  for (const skill of layout.skillsOf(wanted)) {
    const pin = pins.get(skill.uid)
    if (!pin) continue
    uids.add(skill.uid)
    names.add(fold(pin.name))
    const own = placements.filter(({ skill_uid }) => skill_uid === skill.uid)
    if (placeable.has(skill.uid)) placePinned(folder, skill, pin, own)
  }
  return { uids, names }
}
