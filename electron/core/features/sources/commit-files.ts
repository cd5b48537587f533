import { readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { Refusal, toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { libraryDisk } from '#core/foundation/disk/portable.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { Clone } from './clone.ts'
import { readBlobs, unsizedEntriesAt, type GitEntry } from './git-tree.ts'
import { contentOf, downloadContents, type Pointer } from './lfs.ts'
import { isAt, outlineOf, parentsOf } from './outline.ts'
import { settingsIn, submoduleUrls } from './submodules.ts'
import { pointerIn } from './unfetched.ts'
import { Unpacker } from './unpack.ts'

const MAX_SUBMODULES = 100
const MAX_LINK_STEPS = 40

/** The repository itself, or one of its submodules. */
interface Part {
  clone: Clone
  /** Empty, or ends in a slash. */
  prefix: string
}

type Entry = GitEntry & { part: Part }

/**
 * Writes a commit's files into a real folder as they are asked for, and exactly as they are stored. A checkout would
 * download them all, convert line endings and run the user's filters on a stranger's files.
 */
export class CommitFiles {
  readonly root: string
  /** By path, why a submodule or the content of a Git LFS file could not be had. */
  readonly failures = new Map<string, Message>()
  /** Names the submodules that may have skills, and could not be had. */
  readonly unlisted: Message[] = []
  readonly #unpacker: Unpacker
  readonly #clones: Clone[]
  readonly #entries = new Map<string, Entry>()
  readonly #children = new Map<string, Set<string>>()
  readonly #linkTargets = new Map<string, string>()
  readonly #written = new Set<string>()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(ctx: Context, clone: Clone, root: string) {
    this.root = root
    this.#clones = [clone]
    this.#unpacker = new Unpacker(root, withoutCredentials(clone.url), [], libraryDisk(ctx.paths))
  }

  /** The paths that this disk cannot hold. */
  get leftOut(): string[] {
    return [...this.#unpacker.leftOut]
  }

  /** Returns the part's entries. */
  async #list(ctx: Context, part: Part, commit: string): Promise<Entry[]> {
    const listed = await unsizedEntriesAt(ctx, part.clone.gitDir, commit)
    const entries = listed.map((entry) => ({ ...entry, path: part.prefix + entry.path, part }))
    // One request serves for the links and for what the caller writes next.
    const links = entries.filter(({ kind }) => kind === 'link')
    await part.clone.download(ctx, [...links, ...outlineOf(entries).files])
    await part.clone.read(ctx, links, ({ path }, target) => this.#linkTargets.set(path, String(target)))
    this.#unpacker.expect(entries.map(({ path }) => path))
    for (const entry of entries) {
      this.#entries.set(entry.path, entry)
      let child = entry.path
      for (const folder of parentsOf(child)) {
        const known = this.#children.get(folder)
        this.#children.set(folder, (known ?? new Set<string>()).add(child))
        if (known) break
        child = folder
      }
    }
    return entries
  }

  #settings(ctx: Context, { clone, prefix }: Part, file: string): Promise<Map<string, string>> {
    return settingsIn(ctx, clone, this.#entries.get(prefix + file)?.id)
  }

  /** Lists a submodule's files in its place. If it cannot be had, it stays an empty folder, as in a checkout. */
  async #open(ctx: Context, { part, path, id }: Entry): Promise<Entry[]> {
    let entries: Entry[] = []
    try {
      const urls = submoduleUrls(await this.#settings(ctx, part, '.gitmodules'), part.clone.url)
      const url = urls.get(path.slice(part.prefix.length))
      if (!url) throw new Refusal('error.submoduleUnlisted')
      if (this.#clones.length > MAX_SUBMODULES)
        throw new Refusal('error.tooManySubmodules', { limit: MAX_SUBMODULES })
      const clone = new Clone(`${this.root}-${this.#clones.length}`, await remoteUrlOf(ctx, url), [id], true)
      this.#clones.push(clone)
      await clone.open(ctx)
      entries = await this.#list(ctx, { clone, prefix: `${path}/` }, await clone.commitOf(ctx, id))
    } catch (error) {
      ctx.job.throwIfCancelled()
      this.failures.set(path, toFailure(error).said)
    }
    this.#entries.delete(path)
    if (!this.#children.has(path)) this.#children.set(path, new Set())
    return entries
  }

  /** The path that `path` leads to, or the submodule on the way there. Adds the links that it passes to `found`. */
  #follow(path: string, found: Set<Entry>, steps = 0): string | undefined {
    const places = [path, ...parentsOf(path)]
    const entry = places.flatMap((place) => this.#entries.get(place) ?? []).at(-1)
    if (entry?.kind !== 'link') return entry?.kind === 'folder' ? entry.path : path
    found.add(entry)
    const target = this.#linkTargets.get(entry.path) ?? ''
    if (steps > MAX_LINK_STEPS || posix.isAbsolute(target)) return undefined
    const next = posix.join(posix.dirname(entry.path), target, `.${path.slice(entry.path.length)}`)
    return this.#follow(next.replace(/\/$/, ''), found, steps + 1)
  }

  /** Everything at and below the paths, and what the links there lead to. */
  #gather(paths: string[]): { entries: Entry[]; folders: string[] } {
    const found = new Set<Entry>()
    const folders = new Set<string>()
    const visit = (asked: string): void => {
      const path = this.#follow(asked, found)
      // A link to a folder above itself is never copied.
      if (
        path === undefined ||
        folders.has(path) ||
        (path !== asked && this.#children.has(path) && isAt(asked, path))
      )
        return
      const entry = this.#entries.get(path)
      if (entry) found.add(entry)
      else if (this.#children.has(path)) folders.add(path)
      for (const child of entry ? [] : (this.#children.get(path) ?? [])) visit(child)
    }
    for (const path of paths) visit(path)
    return { entries: [...found], folders: [...folders] }
  }

  /** Changes whenever anything at these paths does. Nothing is downloaded. */
  stampOf(paths: string[]): string {
    return hashOf(JSON.stringify(this.#gather(paths).entries.map(({ path, kind, id }) => [path, kind, id])))
  }

  async #writeContents(
    ctx: Context,
    part: Part,
    pointers: (Entry & Pointer & { bytes: Buffer })[],
  ): Promise<void> {
    this.#unpacker.admit(pointers)
    const absent = pointers.filter((pointer) => !contentOf(part.clone, pointer))
    const server =
      absent.length > 0 ? (await this.#settings(ctx, part, '.lfsconfig')).get('lfs.url') : undefined
    const failure = absent.length > 0 ? await downloadContents(ctx, part.clone, absent, server) : undefined
    for (const pointer of pointers) {
      const file = contentOf(part.clone, pointer)
      if (!file)
        this.failures.set(pointer.path, failure ?? message('error.noSuchPath', { path: pointer.oid }))
      this.#put(pointer, file ? readFileSync(file) : pointer.bytes)
    }
  }

  #put(entry: Entry, bytes: Buffer): void {
    this.#unpacker.write(entry, bytes)
    this.#written.add(entry.path)
  }

  /** Returns whether any was new. */
  async #write(ctx: Context, entries: Entry[], folders: string[]): Promise<boolean> {
    const before = this.#written.size
    const due = [...new Set(entries)].filter(({ path }) => !this.#written.has(path))
    for (const [part, own] of Map.groupBy(due, (entry) => entry.part)) {
      const sized = await part.clone.download(ctx, own)
      this.#unpacker.admit(sized)
      const pointers: (Entry & Pointer & { bytes: Buffer })[] = []
      await readBlobs(ctx, part.clone.gitDir, sized, (entry, bytes) => {
        const pointer = entry.kind !== 'link' && pointerIn(bytes)
        if (pointer) pointers.push({ ...entry, ...pointer, bytes: Buffer.from(bytes) })
        else this.#put(entry, bytes)
      })
      await this.#writeContents(ctx, part, pointers)
    }
    for (const path of folders) {
      this.#unpacker.makeFolder(path)
      this.#written.add(path)
    }
    this.#unpacker.finish()
    return this.#written.size > before
  }

  /** Writes what it takes to list the skills. Submodules are opened only in and on the way to the folder `within`. */
  async outline(ctx: Context, commit: string, within: string): Promise<void> {
    const [clone] = this.#clones as [Clone]
    const pending = await this.#list(ctx, { clone, prefix: '' }, commit)
    const { skills } = outlineOf(pending)
    for (const entry of pending) {
      if (entry.kind !== 'folder') continue
      const isOnTheWay = isAt(within, entry.path)
      const isInSkill = parentsOf(entry.path).some((folder) => folder !== '.' && skills.has(folder))
      if (!isOnTheWay && (isInSkill || !isAt(entry.path, within))) continue
      const inner = await this.#open(ctx, entry)
      const failure = this.failures.get(entry.path)
      if (failure && isOnTheWay)
        throw new Refusal('error.submoduleNotFetched', { path: entry.path, cause: failure })
      if (failure)
        this.unlisted.push(message('error.submoduleNotFetched', { path: entry.path, cause: failure }))
      for (const each of inner) pending.push(each)
      for (const skill of outlineOf(inner).skills) skills.add(skill)
    }
    const { files, folders } = outlineOf([...this.#entries.values()])
    const { entries } = this.#gather(files.map(({ path }) => path))
    // A link to a folder may be what the user or a plugin names.
    for (const path of [within, ...this.#linkTargets.keys()]) {
      const passed = new Set<Entry>()
      const target = this.#follow(path, passed)
      const isFolder = target !== undefined && this.#children.has(target)
      if (isFolder) folders.push(target)
      if (isFolder || !this.#entries.has(target ?? '')) entries.push(...passed)
    }
    await this.#write(
      ctx,
      entries.filter(({ kind }) => kind !== 'folder'),
      folders,
    )
    await this.keep(ctx)
  }

  async #fill(ctx: Context, paths: string[]): Promise<boolean> {
    const { entries, folders } = this.#gather(paths)
    const submodules = entries.filter(({ kind }) => kind === 'folder')
    for (const submodule of submodules) await this.#open(ctx, submodule)
    return submodules.length > 0 ? this.#fill(ctx, paths) : this.#write(ctx, entries, folders)
  }

  /** Writes these files and folders whole. Paths that the commit lacks are passed over. Returns whether any was new. */
  fill(ctx: Context, paths: string[]): Promise<boolean> {
    // Two previews of one source may run at once.
    const filled = this.#queue.then(() => this.#fill(ctx, paths))
    this.#queue = filled.catch(() => {})
    return filled
  }

  async keep(ctx: Context): Promise<void> {
    const kept = this.#queue.then(async () => {
      for (const clone of this.#clones) await clone.keep(ctx)
    })
    this.#queue = kept.catch(() => {})
    await kept
  }
}
