import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { entryAt, listFolder } from '#core/foundation/disk/locate.ts'
import { libraryDisk } from '#core/foundation/disk/portable.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { extractArchive } from './archive.ts'
import type { Fetched } from './fetch.ts'
import { keptPlaceOf } from './kept-downloads.ts'
import { siteBytes } from './site-files.ts'
import { readIndex, type SiteEntry } from './site-index.ts'
import { assertWithinLimits, isInGitFolder, Unpacker, type PackedEntry } from './unpack.ts'

const PARALLEL_SKILLS = 6

/** Writes a site's skills into one folder each, within the limits of one source. */
class SiteDownload {
  readonly root: string
  readonly leftOut: string[] = []
  /** Of the files whose digests the index does not give. */
  readonly digests: string[] = []
  readonly #ctx: Context
  readonly #url: string
  readonly #folder: string
  readonly #keptIn: string
  readonly #total = { files: 0, bytes: 0 }

  constructor(ctx: Context, url: string, folder: string) {
    this.#ctx = ctx
    this.#url = url
    this.#folder = folder
    this.#keptIn = keptPlaceOf(ctx, 'sites', hashOf(url).slice(0, 16))
    this.root = join(folder, 'skills')
    for (const each of [this.root, this.#keptIn]) mkdirSync(each, { recursive: true })
  }

  #count(size: number): void {
    assertWithinLimits(this.#url, ++this.#total.files, (this.#total.bytes += size))
  }

  async #unpack(name: string, url: string, bytes: Buffer): Promise<string[]> {
    const [file, to] = [join(this.#folder, `${name}.archive`), join(this.root, name)]
    writeFileSync(file, bytes)
    const leftOut = await extractArchive(this.#ctx, file, to, { source: url })
    for (const each of readdirSync(to, { recursive: true, withFileTypes: true }))
      this.#count(entryAt(join(each.parentPath, each.name))?.size ?? 0)
    if (!entryAmong(to, listFolder(to))) throw new Refusal('error.badIndexEntry', { field: 'url' })
    return leftOut
  }

  async take({ name, files, problem }: SiteEntry): Promise<void> {
    if (problem) throw Refusal.of(problem)
    const wanted = files.filter(({ path }) => !isInGitFolder(path ?? ''))
    const entries = wanted.flatMap(({ path }): PackedEntry[] =>
      path === null ? [] : [{ path, size: 0, kind: 'file' }],
    )
    const unpacker = new Unpacker(join(this.root, name), this.#url, entries, libraryDisk(this.#ctx.paths))
    const leftOut = [...unpacker.leftOut]
    for (const file of wanted) {
      const bytes = await siteBytes(this.#ctx, this.#keptIn, name, file)
      this.#count(bytes.length)
      if (!file.sha256) this.digests.push(`${file.url} ${hashOf(bytes)}`)
      if (file.path === null) leftOut.push(...(await this.#unpack(name, file.url, bytes)))
      else unpacker.write({ path: file.path, size: bytes.length, kind: 'file' }, bytes)
    }
    this.leftOut.push(...leftOut.map((path) => `${name}/${path}`))
  }
}

const stampOf = (entries: SiteEntry[], digests: string[]): string =>
  hashOf(JSON.stringify([entries, digests.toSorted()]))

/** The stamp that `fetchSite` would give, if the index alone tells it. */
export async function peekAtSite(ctx: Context, url: string): Promise<string | undefined> {
  const entries = await readIndex(ctx, url)
  return entries.every(({ files }) => files.every(({ sha256 }) => sha256)) ? stampOf(entries, []) : undefined
}

/** Fetches the skills that the index has under the names in `only`, or else all. One that fails is left out whole. */
export async function fetchSite(
  ctx: Context,
  url: string,
  only: string[] | undefined,
  folder: string,
): Promise<Fetched> {
  const entries = await readIndex(ctx, url)
  const names = new Set(entries.map(({ name }) => name))
  // A name that the index lacks may be in a skill's front matter, or belong to one that has been renamed.
  const isWanted = only?.every((name) => names.has(name))
    ? ({ name }: SiteEntry) => only.includes(name)
    : () => true
  const wanted = entries.filter(isWanted)
  const download = new SiteDownload(ctx, url, folder)
  const failed = new Map<string, Message>()
  const waiting = wanted.values()
  let done = 0
  const work = async (): Promise<void> => {
    for (const entry of waiting) {
      ctx.job.report('fetching', done++, wanted.length)
      await download.take(entry).catch((error: unknown) => {
        ctx.job.throwIfCancelled()
        if (!(error instanceof Refusal) || error.said.code === 'error.sourceOverLimit') throw error
        if (!entry.problem) remove(join(download.root, entry.name))
        failed.set(entry.name, message('error.skillNotFetched', { skill: entry.name, cause: error.said }))
      })
    }
  }
  // The folder is removed on a failure, so nothing may still be writing to it.
  for (const result of await Promise.allSettled(Array.from({ length: PARALLEL_SKILLS }, work)))
    if (result.status === 'rejected') throw result.reason
  const others = entries
    .filter((each) => !isWanted(each) && !each.problem)
    .map(({ name, description }) => ({ path: name, name, description }))
  const { root, leftOut, digests } = download
  const stamp = stampOf(entries, digests)
  return { kind: 'site', url, ref: null, revision: null, stamp, root, within: [''], leftOut, failed, others }
}
