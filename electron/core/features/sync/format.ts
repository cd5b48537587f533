import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { label } from '#shared/commands/declare.ts'
import { Refusal } from '#shared/errors.ts'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { entryAt, existingRealPath } from '#core/foundation/disk/locate.ts'
import { isDeviceName, libraryDisk, type Disk } from '#core/foundation/disk/portable.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { isFolderName } from '#core/foundation/skill-text/names.ts'
import {
  keptBytes,
  MAX_SKILL_FILES,
  MAX_SNAPSHOT_FILE_BYTES,
  type Tree,
} from '#core/foundation/trees/tree.ts'
import { compareTags, isVersionTag } from '#core/features/releases/versions.ts'
import { entriesAt, readBlobs, type GitEntry } from '#core/features/sources/git-tree.ts'
import { assertUnpackable } from '#core/features/sources/unpack.ts'
import type { SyncMemory } from './memory.ts'
import { heldOn, type HeldFiles } from './on-this-disk.ts'
import { cloneOf, inClone, type FileWrite, type Tip } from './remote.ts'
import { isSyncable } from './withheld.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'

const FORMAT = 1
const MAX_NAME_BYTES = 255
const MARKER = 'skills-manager.json'
/** What a hosting service puts in a new repository. */
const BOILERPLATE = /^(?:readme|licen[cs]e|\.git(?:ignore|attributes|keep))(?:\.\w+)?$/i

export const isNetworkUrl = (url: string): boolean =>
  /^(?:(?:https?|ssh|git):\/\/\w|\w[\w.-]*@\w[\w.-]*:)\S*$/.test(url)

const printable = label.regex(/^\P{Cc}+$/u)
const gitPath = z
  .string()
  .max(1000)
  .regex(/^(?![-/])(?!.*\.\.)\P{Cc}+$/u)

const skillMeta = z.object({
  name: z.string().refine(isFolderName),
  tags: z.array(printable).max(1000),
  source: z
    .object({
      /** Without it, the source is a git repository. */
      kind: z.enum(['site', 'npm']).exactOptional(),
      url: z.string(),
      ref: gitPath.nullable(),
      path: gitPath.nullable(),
    })
    .refine(({ kind, url }) => (kind === 'npm' ? /^npm:\S+$/.test(url) : isNetworkUrl(url)))
    .optional()
    .catch(undefined),
})
const sharedPreset = z.object({
  /** Stays the same when the preset is renamed. Without it, the name is the id. */
  id: printable.optional().catch(undefined),
  name: printable,
  top: z.int().min(1).max(100_000).nullable(),
  skills: z.array(z.string()),
})
const sharedRelease = z.object({
  tag: label.refine(isVersionTag),
  /** The skill's name in this release. */
  name: z.string().refine(isFolderName),
  notes: z.string().max(20_000),
  author: printable,
  at: z.iso.datetime(),
})

export type SharedRelease = z.infer<typeof sharedRelease>
export type SkillMeta = z.infer<typeof skillMeta>
export type SharedPreset = z.infer<typeof sharedPreset>

export interface RemoteSkill extends HeldFiles {
  meta: SkillMeta
  /** The id that it gets here if that is free. A renamed skill keeps its folder on the remote, so the two can differ. */
  id: string
}

/** Where the remote's history has a version of a skill. */
export interface Place {
  commit: string
  path: string
}

export interface RemoteLibrary {
  /** The disk that the skills' files are fitted to. */
  disk: Disk
  /** False until the first push, and again once the repository has been emptied. */
  marked: boolean
  skills: Map<string, RemoteSkill>
  /** By the skill's folder. */
  releases: Map<string, SharedRelease[]>
  /** By id. */
  presets: Map<string, SharedPreset>
  /** Invalid paths. They are not received, overwritten or taken for deletions. */
  unusable: Set<string>
}

export const skillFolder = (name: string): string => `skills/${name}`
export const metaFile = (name: string): string => `meta/${name}.json`
export const releasesFolder = (name: string): string => `releases/${name}`
export const releaseFolder = (name: string, tag: string): string => `${releasesFolder(name)}/${tag}`
export const releaseFile = (name: string, tag: string): string => `${releaseFolder(name, tag)}.json`
export const presetFile = (name: string): string =>
  `presets/${name.replaceAll(/^\.|[%/\\:*?"<>|]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)}.json`

// Never push what a reader would refuse, because it would make the skill or the repository unusable for everyone.
export const sharableTags = (tags: string[]): string[] =>
  tags.filter((tag) => printable.safeParse(tag).success)
export const isSharablePresetName = (name: string): boolean =>
  printable.safeParse(name).success &&
  !isDeviceName(name) &&
  Buffer.byteLength(presetFile(name)) <= MAX_NAME_BYTES

export const jsonFile = (path: string, value: object): FileWrite => ({
  path,
  mode: '100644',
  bytes: Buffer.from(`${JSON.stringify(value, null, 2)}\n`),
})

export const markerFile = (): FileWrite => jsonFile(MARKER, { format: FORMAT })

function parseJson(bytes: Buffer | undefined): unknown {
  try {
    return JSON.parse(String(bytes))
  } catch {
    return undefined
  }
}

/** A plain file below the real folder `root`, reached through no link. */
export function readJson(root: string, path: string): unknown {
  const file = join(root, path)
  const stats = existingRealPath(file) === file ? entryAt(file) : undefined
  return stats?.isFile() && stats.size <= MAX_TEXT_BYTES ? parseJson(readFileSync(file)) : undefined
}

/** The names in a folder of the repository, given with its slash. */
const namesIn = (entries: GitEntry[], folder: string): string[] =>
  [
    ...new Set(
      entries.flatMap(({ path }) => (path.startsWith(folder) ? path.slice(folder.length).split('/', 1) : [])),
    ),
  ].sort()

function isMarked(entries: GitEntry[], json: unknown, url: string): boolean {
  const marker = z.object({ format: z.int().min(1) }).safeParse(json).data
  if (marker && marker.format > FORMAT)
    throw new Refusal('error.newerFormat', { path: url, found: marker.format, known: FORMAT })
  const stranger = marker
    ? entries.find(({ path }) => path === 'skills' || path === 'presets')?.path
    : namesIn(entries, '').find((name) => !BOILERPLATE.test(name))
  if (stranger) throw new Refusal('error.syncUnrelated', { url, name: stranger })
  return marker !== undefined
}

function contentAmong(url: string, all: GitEntry[]): GitEntry[] {
  const listed = all.filter(({ kind }) => kind !== 'folder')
  assertUnpackable(url, listed)
  const environments = listed.flatMap(
    ({ path }) => /^skills\/[^/]+\/.+\/(?=pyvenv\.cfg$)/.exec(path)?.[0] ?? [],
  )
  return listed.filter(
    // A skill may have a name that would not be content inside one.
    ({ path }) =>
      path
        .replace(/^(?:skills|releases)\/[^/]+\//, '')
        .split('/')
        .every(isContent) && !environments.some((folder) => path.startsWith(folder)),
  )
}

const SKILL_FILE = /^skills\/([^/]+)\/(.+)$/s

/** Reads straight from git, because a disk may change names and modes. Skills' files go to the snapshots. */
async function readEntries(ctx: Context, entries: GitEntry[], memory?: SyncMemory) {
  const trees = new Map<string, Tree>()
  const jsons = new Map<string, unknown>()
  const isWanted = ({ path, size, kind }: GitEntry): boolean =>
    path.startsWith('skills/')
      ? size <= MAX_SNAPSHOT_FILE_BYTES
      : path.endsWith('.json') && kind !== 'link' && size <= MAX_TEXT_BYTES
  const wanted = entries.filter(isWanted)
  const files = new Map<GitEntry, { link: string } | { hash: string }>()
  for (const blob of wanted) {
    const hash = blob.kind !== 'link' && SKILL_FILE.test(blob.path) && memory?.last.blobs[blob.id]
    if (hash && ctx.snapshots.has(hash)) files.set(blob, { hash })
  }
  const unread = wanted.filter((blob) => !files.has(blob))
  await readBlobs(ctx, cloneOf(ctx), unread, (blob, bytes) => {
    if (!SKILL_FILE.test(blob.path)) jsons.set(blob.path, parseJson(bytes))
    else files.set(blob, blob.kind === 'link' ? { link: String(bytes) } : { hash: ctx.snapshots.put(bytes) })
  })
  for (const blob of wanted) {
    const file = files.get(blob)
    const [, name, path] = SKILL_FILE.exec(blob.path) ?? []
    if (!file || !name || !path) continue
    const tree = trees.get(name) ?? []
    trees.set(name, tree)
    const mode = blob.kind === 'executable' ? 0o755 : 0o644
    tree.push('link' in file ? { path, ...file } : { path, ...file, mode, kept: true })
    if (memory && 'hash' in file) memory.next.blobs[blob.id] = file.hash
  }
  return { trees, jsons }
}

/** The name in a version's SKILL.md. */
export const declaredName = ({ snapshots }: Context, files: Tree): string =>
  parseSkill(keptBytes(snapshots, entryFileIn(files)), '', ENTRY_FILE).name

/** A second skill of one name keeps its suffix, as in `review-2`, unless the first has been renamed since. */
function idOf(
  ctx: Context,
  folder: string,
  { meta, files }: RemoteSkill,
  all: RemoteLibrary['skills'],
): string {
  const { name } = meta
  if (name === folder || declaredName(ctx, files) !== name) return folder
  const isSecond = folder.replace(/-\d+$/, '') === name && (all.get(name)?.meta.name ?? name) === name
  return isSecond ? folder : name
}

function remoteSkillOf(disk: Disk, name: string, all: Tree, json: unknown): RemoteSkill | undefined {
  if (!isFolderName(name) || all.length > MAX_SKILL_FILES) return undefined
  const held = heldOn(
    disk,
    all.filter((entry) => isSyncable(entry, all)),
  )
  const [entry, meta] = [entryFileIn(held.files), skillMeta.safeParse(json).data]
  return entry && 'hash' in entry && meta ? { ...held, meta, id: name } : undefined
}

/** The files of each release, or `undefined` if they are no skill. One tree holds them all, so git starts only a few times. */
export async function readReleases(
  ctx: Context,
  url: string,
  places: Place[],
): Promise<(Tree | undefined)[]> {
  const asked = Buffer.from(places.map(({ commit, path }) => `${commit}:${path}\n`).join(''))
  const found = await inClone(ctx, ['cat-file', '--batch-check=%(objecttype) %(objectname)'], asked)
  const folders = found
    .split('\n')
    .map((line, index) => (line.startsWith('tree ') ? `040000 ${line}\t${index}\n` : ''))
  const all = await inClone(ctx, ['mktree'], Buffer.from(folders.join('')))
  const listed = Map.groupBy(await entriesAt(ctx, cloneOf(ctx), all.trim()), ({ path }) =>
    Number.parseInt(path),
  )
  const entries = [...listed.values()].flatMap((own) =>
    contentAmong(
      url,
      own.map((entry) => ({ ...entry, path: skillFolder(entry.path) })),
    ),
  )
  const { trees } = await readEntries(ctx, entries)
  const [disk, name] = [libraryDisk(ctx.paths), 'release']
  return places.map(
    (_, index) => remoteSkillOf(disk, name, trees.get(String(index)) ?? [], { name, tags: [] })?.files,
  )
}

function addReleases({ releases, unusable }: RemoteLibrary, jsons: Map<string, unknown>): void {
  for (const [path, json] of jsons) {
    const name = /^releases\/([^/]+)\/[^/]+$/.exec(path)?.[1]
    if (!name) continue
    const [release, others] = [sharedRelease.safeParse(json).data, releases.get(name) ?? []]
    const isValid = release && path === releaseFile(name, release.tag)
    if (isValid && others.every(({ tag }) => compareTags(tag, release.tag) !== 0))
      releases.set(name, [...others, release])
    else unusable.add(path)
  }
}

/** Everything in the repository is untrusted: names, links and metadata alike. */
export async function readRemote(
  ctx: Context,
  url: string,
  { commit }: Tip,
  memory: SyncMemory,
): Promise<RemoteLibrary> {
  const disk = libraryDisk(ctx.paths)
  const library: RemoteLibrary = {
    disk,
    marked: false,
    skills: new Map(),
    releases: new Map(),
    presets: new Map(),
    unusable: new Set(),
  }
  if (!commit) return library
  const source = withoutCredentials(url)
  const entries = contentAmong(source, await entriesAt(ctx, cloneOf(ctx), commit))
  const { trees, jsons } = await readEntries(ctx, entries, memory)
  library.marked = isMarked(entries, jsons.get(MARKER), source)

  const described = new Set(namesIn(entries, 'meta/'))
  for (const name of namesIn(entries, 'skills/')) {
    const meta = described.has(`${name}.json`) ? jsons.get(metaFile(name)) : { name, tags: [] }
    const skill = remoteSkillOf(disk, name, trees.get(name) ?? [], meta)
    if (skill) library.skills.set(name, skill)
    else library.unusable.add(skillFolder(name))
  }
  for (const [name, skill] of library.skills) skill.id = idOf(ctx, name, skill, library.skills)
  addReleases(library, jsons)
  const presets = namesIn(entries, 'presets/').flatMap((name) => {
    const path = `presets/${name}`
    const preset = sharedPreset.safeParse(jsons.get(path)).data
    if (preset && presetFile(preset.name) === path) return preset
    library.unusable.add(path)
    return []
  })
  // An earlier version, or a file copied by hand, can repeat an id. The renamed preset keeps it.
  for (const preset of presets.toSorted((a, b) => Number(!a.id) - Number(!b.id))) {
    const id = preset.id ?? preset.name
    library.presets.set(library.presets.has(id) ? presetFile(preset.name) : id, preset)
  }
  return library
}
