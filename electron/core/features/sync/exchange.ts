import { join, posix } from 'node:path'
import type { FileConflict, Risk } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type JsonList, type SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf, type Snapshots } from '#core/foundation/db/snapshots.ts'
import { isInaccessible } from '#core/foundation/disk/locate.ts'
import { cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { withoutDateComment } from '#core/foundation/skill-text/dating.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { changedEntries, isSameTree, type EntryChange } from '#core/foundation/trees/diff.ts'
import { mergeTrees, withPathsOf } from '#core/foundation/trees/merge.ts'
import { identityOf, type ManifestEntry, type Tree } from '#core/foundation/trees/tree.ts'
import { risksIn } from '#core/services/risks/scan.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { isCardFile, snapshotText, withoutCardList } from '#core/features/merging/card-list.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { newRisks, type Settlements, type Trees } from '#core/features/pending/pending-change.ts'
import { isPointer } from '#core/features/sources/unfetched.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'

type PathTest = (path: string) => boolean

const entryIn = (tree: Tree, path: string): ManifestEntry | undefined =>
  tree.find((entry) => entry.path === path)

export const touches = (paths: string[], path: string): boolean =>
  paths.some((each) => each === path || path.startsWith(`${each}/`) || each.startsWith(`${path}/`))

export const unkeptIn = (tree: Tree): string[] =>
  tree.flatMap((entry) => ('hash' in entry && !entry.kept ? entry.path : []))

/** True for a script, including one that only a link's name or its first line shows to be a script. */
function canRun(snapshots: Snapshots, file: Extract<ManifestEntry, { hash: string }>, tree: Tree): boolean {
  const linkedAs = tree.flatMap((entry) => {
    if (!('link' in entry)) return []
    const rest = posix.relative(posix.join('/', posix.dirname(entry.path), entry.link), `/${file.path}`)
    return rest.startsWith('..') ? [] : posix.join(entry.path, rest)
  })
  if ([file.path, ...linkedAs].some((path) => isScript(path, file.mode))) return true
  return file.kept && snapshots.get(file.hash).toString('latin1', 0, 2) === '#!'
}

/** True unless the new `.gitignore` only adds names. One that ignores less would have the user's private files pushed. */
function mayIgnoreLess(snapshots: Snapshots, own?: ManifestEntry, next?: ManifestEntry): boolean {
  const [before = [], after = []] = [own, next].map((entry) =>
    snapshotText(snapshots, entry)?.split(/\r?\n/).filter(Boolean),
  )
  return (
    before.some((line, index) => line !== after[index]) ||
    after.slice(before.length).some((line) => line.startsWith('!'))
  )
}

/** True if `to` is the file `from` in another place. A card stays the same card when it is retired and edited. */
export function isMove(from: ManifestEntry, to: ManifestEntry): boolean {
  const [was, is] = [cardAt(from.path), cardAt(to.path)]
  if (!was !== !is) return false
  return identityOf(from) === identityOf(to) || (was !== undefined && was.slug === is?.slug)
}

export const addedIn = (changes: EntryChange[]): Tree =>
  changes.flatMap(({ before, after }) => (!before && after) || [])

/** The paths that are removed, and were not just moved to one of `added`. */
export const deletedIn = (changes: EntryChange[], added: Tree): string[] =>
  changes.flatMap(({ path, before, after }) =>
    before && !after && !added.some((each) => isMove(before, each)) ? path : [],
  )

/** One skill that both sides have: how it merges, and which of its files can sync without review. */
export class Exchange {
  /** The folder as it is. The other trees are without the generated list of cards. */
  readonly current: Tree
  readonly base: Tree | null
  readonly mine: Tree
  readonly theirs: Tree
  readonly merged: Tree
  readonly conflicts: FileConflict[]
  /** The risks that the incoming files bring, and nobody has dismissed. */
  readonly risks: Risk[]
  /** The paths with an incoming change or a conflict, and of those, the ones that a person has rejected. */
  readonly open: string[]
  readonly declined: string[]
  /** Files that the remote has deleted, not moved. They stay until a person accepts that. */
  readonly removals: string[]
  /** Files that cannot be read or kept here. They are neither pushed nor received. */
  readonly unknown: string[]
  readonly #guarded: string[]
  readonly #ctx: Context

  /** `rejected` lists the fingerprints of the changes that a person has rejected. */
  constructor(ctx: Context, skill: SkillRow, trees: Trees, rejected: JsonList, settlements?: Settlements) {
    const { snapshots } = ctx
    this.#ctx = ctx
    this.current = currentTree(ctx, skill)
    this.base = trees.base
    this.mine = withoutCardList(snapshots, this.current)
    this.theirs = withoutCardList(snapshots, trees.proposed)
    const sides = { base: this.base ?? [], mine: this.mine, theirs: this.theirs }
    const { merged, conflicts } = mergeTrees(snapshots, sides, settlements)
    const changedThere = new Set(changedEntries(this.base ?? [], this.theirs).map(({ path }) => path))
    // Both sides settle on the remote's date comment, or each would keep sending the other its own.
    const isDateAlone: PathTest = (path) => changedThere.has(path) && this.#differsInDateAlone(path, merged)
    this.merged = withPathsOf(merged, this.theirs, isDateAlone)

    const changes = changedEntries(this.mine, this.merged)
    const differing = [...new Set([...changes, ...conflicts].map(({ path }) => path))]
    const shut = differing.filter((path) => isInaccessible(join(skill.path, path)))
    this.unknown = [...new Set([...unkeptIn(this.mine), ...shut])]
    const incoming = differing.filter((path) => !touches(this.unknown, path))
    const fingerprints = new Set(parseList(rejected))
    this.declined = incoming.filter((path) => fingerprints.has(this.#fingerprintOf(path)))
    this.open = incoming.filter((path) => !this.declined.includes(path))
    this.conflicts = conflicts.filter(({ path }) => this.open.includes(path))

    const isOpen = ({ path }: { path: string }): boolean => this.open.includes(path)
    const risksOf = (tree: Tree): Risk[] => risksIn(snapshots, tree.filter(isOpen))
    this.risks = newRisks(skill, risksOf(this.mine), risksOf(this.theirs))
    this.#guarded = this.open.filter((path) => this.#needsPerson(path))

    const opened = changes.filter(isOpen)
    const added = addedIn(opened).filter(({ path }) => !touches(this.#guarded, path))
    this.removals = deletedIn(opened, added)
  }

  #differsInDateAlone(path: string, merged: Tree): boolean {
    if (!isEntryName(path)) return false
    const [one, other] = [merged, this.theirs].map((tree) =>
      snapshotText(this.#ctx.snapshots, entryIn(tree, path)),
    )
    return !!one && !!other && one !== other && withoutDateComment(one) === withoutDateComment(other)
  }

  #needsPerson(path: string): boolean {
    if (this.conflicts.some((conflict) => conflict.path === path)) return true
    if (this.risks.some((risk) => risk.path === path && risk.severity === 'serious')) return true
    const [own, next] = [this.mine, this.merged].map((tree) => entryIn(tree, path))
    // Git LFS files are not fetched, so this would replace the real file with a pointer.
    if (own && isPointer(this.#ctx.snapshots, next) && !isPointer(this.#ctx.snapshots, own)) return true
    if (posix.basename(path).toLowerCase() === '.gitignore' && mayIgnoreLess(this.#ctx.snapshots, own, next))
      return true
    // Where letter case is ignored, such a file would be written through the link.
    if (this.mine.some((entry) => 'link' in entry && touches([entry.path.toLowerCase()], path.toLowerCase())))
      return true
    return [this.mine, this.merged].some((tree) => {
      const entry = entryIn(tree, path)
      if (!entry) return false
      const isEntry = isEntryName(posix.basename(path)) || entry === entryFileIn(tree)
      return 'link' in entry || isEntry || canRun(this.#ctx.snapshots, entry, tree)
    })
  }

  /** A rejection lasts until either side changes the file again. */
  #fingerprintOf(path: string): string {
    const sides = [this.mine, this.theirs].map((tree) => entryIn(tree, path))
    return hashOf([path, ...sides.map((entry) => entry && identityOf(entry))].join('\0'))
  }

  fingerprintsOf(paths: string[], others: string[] = []): JsonList {
    return JSON.stringify([...paths.map((path) => this.#fingerprintOf(path)), ...others].sort())
  }

  /** The files once a person has accepted what waits. */
  get accepted(): Tree {
    return withPathsOf(this.mine, this.merged, this.isWanted)
  }

  /** All three sides have the same files, and each could be read. */
  get isLevel(): boolean {
    const { base, mine, theirs, unknown } = this
    return base !== null && unknown.length === 0 && isSameTree(base, mine) && isSameTree(base, theirs)
  }

  get waits(): boolean {
    return this.#guarded.length + this.removals.length > 0
  }

  readonly isWanted: PathTest = (path) => !touches(this.declined, path) && !touches(this.unknown, path)

  /** While a change waits, only cards sync, because other files may depend on it. A waiting removal blocks nothing else. */
  readonly syncsNow: PathTest = (path) =>
    this.isWanted(path) &&
    !touches(this.removals, path) &&
    (this.#guarded.length === 0 || (this.base !== null && isCardFile(path) && !touches(this.#guarded, path)))
}
