// A merge needs the version that a skill began as. For one that something else installed, that has to be worked out.
import { join, posix, relative, sep } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { existingRealPath } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { blobIdOf, formsOf } from '#core/foundation/git/blob-id.ts'
import { linesOf } from '#core/foundation/skill-text/likeness.ts'
import { keptBytes, walkTree, type ManifestEntry, type Tree } from '#core/foundation/trees/tree.ts'
import { listIterations, survivingAt } from '#core/kernel/history/iterations.ts'
import { matchesLock, mayBeLeftOut } from '#core/kernel/skills/lock-files.ts'
import type { StoredOrigin } from '#core/kernel/skills/origin.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { bytesOf, pastFiles, pastVersions, type History, type PastFile } from './history.ts'

type File = { path: string; bytes: Buffer; mode: number }

/** The share of an old version's lines that our file must still have, to count as an edit of it. */
const MIN_KEPT_LINES = 0.5
const MAX_COMPARED = 200

const NOTHING = Buffer.alloc(0)
const modeOf = ({ mode }: PastFile): number => Number.parseInt(mode, 8) & 0o777
const linesIn = (bytes: Buffer | null | undefined): Set<string> =>
  linesOf((bytes && editableText(bytes)) ?? '')

/** Of a file's versions, oldest first, the one that ours is most likely an edit of. */
function nearest(ours: Buffer | null, versions: File[]): File | undefined {
  const mine = linesIn(ours)
  const measured = versions.map((file) => {
    const lines = linesIn(file.bytes)
    return { file, lines, distance: lines.symmetricDifference(mine).size }
  })
  // In a tie the older wins: too old a base can only ask a needless question.
  const [best] = measured.toSorted((a, b) => a.distance - b.distance)
  if (!best || best.lines.size === 0) return undefined
  // If the newest is taken and ours is really from elsewhere, what ours lacks would silently never arrive.
  const needed = best === measured.at(-1) ? 1 : MIN_KEPT_LINES
  return best.lines.intersection(mine).size >= needed * best.lines.size ? best.file : undefined
}

class Recovery {
  readonly #ctx: Context
  readonly #folder: string
  readonly #history: History | undefined
  /** Where in the repository the skill is, and where it was when it was installed. */
  readonly #homes: string[]
  readonly #first: Tree
  /** By path, every version that the skill has had here, oldest first. */
  readonly #own: Map<string, Tree>
  readonly #base = new Map<string, ManifestEntry>()

  constructor(ctx: Context, skill: SkillRow, origin: StoredOrigin, folder: string, history?: History) {
    this.#ctx = ctx
    this.#folder = folder
    this.#history = history
    const before = origin.kind === 'git' && origin.path ? [origin.path] : []
    this.#homes = [...new Set([...before, this.#inRepository(folder)])]
    const iterations = listIterations(ctx, skill.uid).map(({ iteration }) =>
      survivingAt(ctx, skill, iteration),
    )
    this.#first = iterations[0] ?? []
    this.#own = Map.groupBy([...iterations.flat(), ...currentTree(ctx, skill)], ({ path }) => path)
  }

  #inRepository(file: string): string {
    const top = this.#history?.top ?? this.#folder
    return relative(existingRealPath(top) ?? top, file).replaceAll(sep, '/') || '.'
  }

  #bytes(entry: ManifestEntry | undefined): Buffer | null {
    return keptBytes(this.#ctx.snapshots, entry)
  }

  /** Installers copy what a link leads to, so a file of ours may have its history under another path. */
  #linkTarget(path: string): string | undefined {
    const file = join(this.#folder, path)
    const real = existingRealPath(file)
    return real && real !== file ? this.#inRepository(real) : undefined
  }

  #take({ path, bytes, mode }: File): void {
    if (!this.#base.has(path))
      this.#base.set(path, { path, hash: this.#ctx.snapshots.put(bytes), mode, kept: true })
  }

  /** A file that the installed version had and we never saw was deleted by the user, unless the installer skips it. */
  #takeInstalled(files: File[]): void {
    for (const file of files)
      if (this.#own.has(file.path) || (!mayBeLeftOut(file.path) && editableText(file.bytes) !== null))
        this.#take(file)
  }

  /** Without a history, a lock's hash can still prove the source's present files, or our first, to be those installed. */
  #matchWithoutHistory(locked: string): void {
    const offered = walkTree(this.#folder).flatMap(({ path, stats }) => {
      const bytes = stats.isFile() && bytesIfAny(join(this.#folder, path))
      return bytes ? { path, bytes, mode: stats.mode & 0o777 } : []
    })
    const first = this.#first
      .filter(({ path }) => !this.#linkTarget(path))
      .map((entry) => ({ path: entry.path, bytes: this.#bytes(entry) ?? NOTHING }))
    const skipped = offered.filter(({ path }) => mayBeLeftOut(path) && !this.#own.has(path))
    if ([first, [...first, ...skipped]].some((files) => matchesLock(files, locked)))
      for (const entry of this.#first) this.#base.set(entry.path, this.#base.get(entry.path) ?? entry)
    else if (matchesLock(offered, locked) && this.#agreesWith(offered)) this.#takeInstalled(offered)
  }

  /** False if the lock is ahead of the folder, as after pulling a teammate's `skills-lock.json`. */
  #agreesWith(files: File[]): boolean {
    return files.every(({ path, bytes }) => {
      const forms = formsOf(this.#bytes(this.#base.get(path)))
      return forms.length === 0 || forms.some((form) => form.equals(bytes))
    })
  }

  async #lockedVersion(history: History, locked: string): Promise<File[] | undefined> {
    const isTreeId = locked.length === 40
    for (const home of this.#homes) {
      const versions = (await pastVersions(this.#ctx, history, home)).filter(({ tree, files }) =>
        isTreeId ? tree === locked : this.#mayBeInstalled(files),
      )
      const wanted = versions.flatMap(({ files }) => [...files.values()])
      const blobs = await bytesOf(this.#ctx, history, wanted)
      for (const { files } of versions) {
        const read = [...files].map(([path, file]) => ({
          path,
          bytes: blobs.get(file.id) ?? NOTHING,
          mode: modeOf(file),
        }))
        if (isTreeId || matchesLock(read, locked)) return read
      }
    }
    return undefined
  }

  /** Spares reading the versions that differ from ours in a file that we have not edited. */
  #mayBeInstalled(files: Map<string, PastFile>): boolean {
    return [...files].every(([path, { id }]) => this.#idsOf(this.#base.get(path))?.includes(id) !== false)
  }

  readonly #ids = new Map<string, string[]>()

  #idsOf(entry: ManifestEntry | undefined): string[] | undefined {
    if (!entry || 'link' in entry) return undefined
    const ids = this.#ids.get(entry.hash) ?? formsOf(this.#bytes(entry)).map(blobIdOf)
    this.#ids.set(entry.hash, ids)
    return ids
  }

  async recover(locked: string | undefined): Promise<Tree> {
    const [ctx, history] = [this.#ctx, this.#history]
    const paths = [...this.#own.keys()]
    const targets = paths
      .flatMap((path) => this.#linkTarget(path) ?? [])
      .filter((to) => !to.startsWith('../'))
    const past = history && (await pastFiles(ctx, history, [...this.#homes, ...targets]))
    const pastOf = (path: string): PastFile[] =>
      [...this.#homes.map((home) => posix.join(home, path)), this.#linkTarget(path) ?? ''].flatMap(
        (each) => past?.get(each) ?? [],
      )

    for (const [path, versions] of this.#own) {
      const ids = new Set(pastOf(path).map(({ id }) => id))
      const present = bytesIfAny(join(this.#folder, path))
      if (present) ids.add(blobIdOf(present))
      const exact = versions.findLast((entry) => this.#idsOf(entry)?.some((id) => ids.has(id)))
      if (exact) this.#base.set(path, exact)
    }

    const installed = locked && history && (await this.#lockedVersion(history, locked))
    if (installed && this.#agreesWith(installed)) this.#takeInstalled(installed)
    else if (locked) this.#matchWithoutHistory(locked)

    for (const path of paths.filter((each) => !this.#base.has(each))) {
      const candidates = pastOf(path).slice(-MAX_COMPARED)
      if (!history || candidates.length === 0) continue
      const blobs = await bytesOf(ctx, history, candidates)
      const versions = candidates.map((file) => ({
        path,
        bytes: blobs.get(file.id) ?? NOTHING,
        mode: modeOf(file),
      }))
      const guess = nearest(this.#bytes(this.#own.get(path)?.at(-1)), versions)
      if (guess) this.#take(guess)
    }
    return [...this.#base.values()]
  }
}

/**
 * File by file, the base is our latest version that the source has once had; else the version that the lock file's
 * hash names; else the source's version that is nearest to ours. A file with none of these conflicts if it differs.
 * `folder` holds the skill as the source has it now.
 */
export const recoverBase = (
  ctx: Context,
  skill: SkillRow,
  origin: StoredOrigin,
  folder: string,
  history: History | undefined,
): Promise<Tree> => new Recovery(ctx, skill, origin, folder, history).recover(origin.locked)
