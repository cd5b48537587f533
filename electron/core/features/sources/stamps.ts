// A stamp changes whenever the files that it stands for may have.
import type { Stats } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { hashFile } from '#core/foundation/disk/hash-file.ts'
import {
  entryAt,
  existingRealPath,
  isInside,
  isSettled,
  linkTextAt,
  selfAndParents,
  stampOf,
} from '#core/foundation/disk/locate.ts'
import { listIfAllowed } from '#core/foundation/trees/tree.ts'

/** Stamps files for one check, which reads none of them before this is made. */
export class Stamps {
  readonly #ctx: Context
  readonly #startedAt = Date.now()
  /** Many skills may need the same files. */
  readonly #known = new Map<string, string>()

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  /** Yields a line for each thing at and below `path`. Links are followed as far as `bounds`. */
  *#walk(
    path: string,
    bounds: string,
    describe: (path: string, stats: Stats) => string,
    isEntered: (name: string) => boolean,
  ): Generator<string> {
    const pending = [{ name: '', at: path }]
    const followed = new Set<string>()
    for (const { name, at } of pending) {
      try {
        const stats = entryAt(at)
        yield `${name} ${stats?.mode} ${stats && describe(at, stats)}`
        if (stats?.isDirectory() && at !== this.#ctx.paths.state)
          for (const { name: child } of listIfAllowed(at) ?? [])
            if (isEntered(child)) pending.push({ name: `${name}/${child}`, at: join(at, child) })
        if (!stats?.isSymbolicLink()) continue
        const target = existingRealPath(at)
        yield `${linkTextAt(at)} ${!!target}`
        if (!target || !isInside(target, bounds) || followed.has(target)) continue
        followed.add(target)
        for (const each of [target, ...ignoreFilesAbove(target, bounds)]) pending.push({ name, at: each })
      } catch {
        yield `${name} unreadable`
      }
    }
  }

  #byTimes = (_: string, stats: Stats): string =>
    !isSettled(stats, this.#startedAt) ? `unsettled ${Math.random()}` : stats.isFile() ? stampOf(stats) : ''

  #of(paths: string[], bounds: string, describe: (path: string, stats: Stats) => string): string {
    const stamps = paths.map((path) => {
      const key = `${bounds}\0${path}`
      const stamp =
        this.#known.get(key) ?? hashOf([...this.#walk(path, bounds, describe, isCopied)].join('\0'))
      this.#known.set(key, stamp)
      return stamp
    })
    return hashOf(stamps.join())
  }

  /** Of these files and folders of the user's, without opening a file. */
  ofTimes = (paths: string[], bounds: string): string => this.#of(paths, bounds, this.#byTimes)

  /** Of files that have just been unpacked, and so have no times to go by. */
  ofContent = (paths: string[], bounds: string): string =>
    this.#of(paths, bounds, (path, stats) => (stats.isFile() ? hashFile(path) : ''))

  /** Of all that a search for skills could come upon in a folder of the user's, or of an archive. */
  async ofSource(path: string): Promise<string> {
    const lines: string[] = []
    for (const line of this.#walk(path, path, this.#byTimes, isContent))
      if (lines.push(line) % 100 === 0) await this.#ctx.job.step('skills', 0, 0)
    return hashOf(lines.join('\0'))
  }
}

const isCopied = (name: string): boolean => isContent(name) || name === 'node_modules'

/** They decide whether a file from outside a skill's folder comes with it. */
export const ignoreFilesAbove = (path: string, top: string): string[] =>
  [...selfAndParents(dirname(path))].flatMap((folder) =>
    isInside(folder, top) ? join(folder, '.gitignore') : [],
  )
