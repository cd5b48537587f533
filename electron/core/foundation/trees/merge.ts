import { MARKER_LINE } from '#shared/conflict-markers.ts'
import { Refusal } from '#shared/errors.ts'
import type { FileConflict, Settlement } from '#shared/model/sources.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { dateCommentOf, withDateComment, withoutDateComment } from '#core/foundation/skill-text/dating.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { markDifferences, mergeText, type Sides, mapSides } from '#core/foundation/skill-text/merge.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { inTreeOrder } from './survey.ts'
import { identityOf, keptBytes, treeHashOf, type ManifestEntry } from './tree.ts'

type Entry = ManifestEntry | undefined

const MAX_MERGED_BYTES = 1_000_000

export const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1)

/** `tree`, with the paths that pass the test as `other` has them. */
export const withPathsOf = (
  tree: ManifestEntry[],
  other: ManifestEntry[],
  test: (path: string) => boolean,
): ManifestEntry[] =>
  [...tree.filter(({ path }) => !test(path)), ...other.filter(({ path }) => test(path))].sort(byPath)

/** The tree hash that a folder with these files will have. */
export const hashOnceWritten = (tree: ManifestEntry[]): string =>
  treeHashOf(tree.toSorted((a, b) => inTreeOrder(a.path, b.path)))

const isSame = (a: Entry, b: Entry): boolean => (a && identityOf(a)) === (b && identityOf(b))

/** One file's three versions. Line endings and our date comment are not differences. */
class FileMerge {
  readonly path: string
  readonly #snapshots: Snapshots
  readonly #entries: Sides<Entry>
  readonly #texts: Sides<string | null>

  constructor(snapshots: Snapshots, path: string, entries: Sides<Entry>) {
    this.path = path
    this.#snapshots = snapshots
    this.#entries = entries
    this.#texts = mapSides(entries, (entry) => this.#textOf(entry))
  }

  #bytesOf(entry: Entry): Buffer | null {
    return keptBytes(this.#snapshots, entry)
  }

  #textOf(entry: Entry): string | null {
    const bytes = this.#bytesOf(entry)
    const text = bytes && bytes.length <= MAX_MERGED_BYTES ? editableText(bytes) : null
    return text && (isEntryName(this.path) ? withoutDateComment(withLineFeeds(text)) : withLineFeeds(text))
  }

  #withText(text: string): ManifestEntry {
    const { base, mine, theirs } = this.#entries
    const modeOf = (entry: Entry): number | undefined => (entry && 'mode' in entry ? entry.mode : undefined)
    const theyChangedMode = ((modeOf(base) ?? 0) ^ (modeOf(theirs) ?? 0)) & 0o100
    const original = this.#bytesOf(mine) ?? this.#bytesOf(theirs)
    const comment =
      isEntryName(this.path) && original
        ? dateCommentOf(withLineFeeds(editableText(original) ?? ''))
        : undefined
    const isTheirs = text === this.#texts.theirs && !comment
    const bytes =
      (isTheirs && text !== this.#texts.mine && this.#bytesOf(theirs)) ||
      encodeLike(original, withDateComment(text, comment))
    const mode = (theyChangedMode ? modeOf(theirs) : modeOf(mine)) ?? modeOf(theirs) ?? 0o644
    return { path: this.path, hash: this.#snapshots.put(bytes), mode, kept: true }
  }

  /** The merged file, `undefined` for none, or `'conflict'`. */
  get outcome(): Entry | 'conflict' {
    const { base, mine, theirs } = this.#texts
    if (mine !== null && theirs !== null && (base !== null || mine === theirs)) {
      const { merged, clean } = mergeText({ base: base ?? mine, mine, theirs })
      return clean ? this.#withText(merged) : 'conflict'
    }
    const removedUntouched =
      base !== null && ((!this.#entries.mine && theirs === base) || (!this.#entries.theirs && mine === base))
    return removedUntouched ? undefined : 'conflict'
  }

  get conflict(): FileConflict {
    const { base, mine, theirs } = isSecretFile(this.path)
      ? { base: null, mine: null, theirs: null }
      : this.#texts
    let merged: string | null = null
    if (mine !== null && theirs !== null)
      merged = base ? mergeText({ base, mine, theirs }).merged : markDifferences(mine, theirs)
    const removedBy = this.#entries.mine ? (this.#entries.theirs ? null : 'theirs') : 'mine'
    return { path: this.path, mine, theirs, merged, removedBy }
  }

  settled(settlement: Settlement): Entry {
    if ('take' in settlement) {
      const { base, mine, theirs } = this.#texts
      if (base === null || mine === null || theirs === null) return this.#entries[settlement.take]
      return this.#withText(mergeText({ base, mine, theirs }, settlement.take).merged)
    }
    const text = withLineFeeds(settlement.text)
    const markersIn = (each: string | null): number => each?.match(MARKER_LINE)?.length ?? 0
    // A file about merging may have had such lines all along.
    if (markersIn(text) > Math.max(markersIn(this.#texts.mine), markersIn(this.#texts.theirs))) {
      throw new Refusal('error.markersRemain', { path: this.path })
    }
    return this.#withText(isEntryName(this.path) ? withoutDateComment(text) : text)
  }
}

/** Paths that are a file on one side and a folder on the other. */
function fileAgainstFolder(merged: Map<string, ManifestEntry>): Set<string> {
  const folders = new Set(
    [...merged.keys()].flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  )
  return folders.intersection(merged)
}

/** Where two spellings name the same file, such as `skill.md` and `SKILL.md`, uses the one that `mine` has. */
function spelledAs(mine: ManifestEntry[], tree: ManifestEntry[]): ManifestEntry[] {
  const spellingKey = (path: string): string => (isEntryName(path) ? path.toLowerCase() : nameKey(path))
  const spellings = new Map(mine.map(({ path }) => [spellingKey(path), path]))
  const own = new Set(tree.map(({ path }) => path))
  const exact = new Set(mine.map(({ path }) => path))
  return tree.map((entry) => {
    const path = spellings.get(spellingKey(entry.path))
    return path && !own.has(path) && !exact.has(entry.path) ? { ...entry, path } : entry
  })
}

/**
 * Merges two descendants of `base`. An unsettled conflict keeps `mine` in `merged`, so no marker is ever in it.
 * New texts are put in the snapshots.
 */
export function mergeTrees(
  snapshots: Snapshots,
  trees: Sides<ManifestEntry[]>,
  settlements: Record<string, Settlement> = {},
): { merged: ManifestEntry[]; conflicts: FileConflict[] } {
  const sides = mapSides(
    trees,
    (tree) => new Map(spelledAs(trees.mine, tree).map((entry) => [entry.path, entry])),
  )
  const merged = new Map<string, ManifestEntry>()
  const conflicts: FileConflict[] = []
  const settlementOf = (path: string): Settlement | undefined =>
    Object.hasOwn(settlements, path) ? settlements[path] : undefined

  const entryFor = (path: string): Entry => {
    const entries = mapSides(sides, (side) => side.get(path))
    const { base, mine, theirs } = entries
    if (isSame(mine, theirs) || isSame(base, theirs)) return mine
    if (isSame(base, mine)) return theirs
    const file = new FileMerge(snapshots, path, entries)
    const [outcome, settlement] = [file.outcome, settlementOf(path)]
    if (outcome !== 'conflict') return outcome
    if (settlement) return file.settled(settlement)
    conflicts.push(file.conflict)
    return mine
  }
  for (const path of new Set([...sides.mine.keys(), ...sides.theirs.keys()])) {
    const entry = entryFor(path)
    if (entry) merged.set(path, entry)
  }

  for (const path of fileAgainstFolder(merged)) {
    const settlement = settlementOf(path)
    const takesTheirs = settlement !== undefined && 'take' in settlement && settlement.take === 'theirs'
    const keepsFile = sides.mine.has(path) !== takesTheirs
    for (const other of merged.keys())
      if (keepsFile ? other.startsWith(`${path}/`) : other === path) merged.delete(other)
    if (!settlement) conflicts.push({ path, mine: null, theirs: null, merged: null, removedBy: null })
  }
  return { merged: [...merged.values()].sort(byPath), conflicts }
}
