import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { label } from '#shared/commands/declare.ts'
import { Refusal } from '#shared/errors.ts'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt, existingRealPath, listFolder } from '#core/foundation/disk/locate.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { isFolderName } from '#core/foundation/skill-text/names.ts'
import { manifestOf, walkTree, type Tree } from '#core/foundation/trees/tree.ts'
import { extractCommit } from '#core/features/sources/git-tree.ts'
import { cloneOf, type FileWrite, type Tip } from './remote.ts'
import { isSyncable } from './withheld.ts'
import { entryFileIn } from '../../foundation/trees/entry.ts'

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
    .object({ url: z.string().refine(isNetworkUrl), ref: gitPath.nullable(), path: gitPath.nullable() })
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

export type SkillMeta = z.infer<typeof skillMeta>
export type SharedPreset = z.infer<typeof sharedPreset>

export interface RemoteSkill {
  files: Tree
  meta: SkillMeta
}

export interface RemoteLibrary {
  /** False until the first push, and again once the repository has been emptied. */
  marked: boolean
  skills: Map<string, RemoteSkill>
  /** By id. */
  presets: Map<string, SharedPreset>
  /** Invalid paths. They are not received, overwritten or taken for deletions. */
  unusable: Set<string>
}

export const skillFolder = (name: string): string => `skills/${name}`
export const metaFile = (name: string): string => `meta/${name}.json`
export const presetFile = (name: string): string =>
  `presets/${name.replaceAll(/^\.|[%/\\:*?"<>|]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)}.json`

// Never push what a reader would refuse, because it would make the skill or the repository unusable for everyone.
export const sharableTags = (tags: string[]): string[] =>
  tags.filter((tag) => printable.safeParse(tag).success)
export const isSharablePresetName = (name: string): boolean =>
  printable.safeParse(name).success && Buffer.byteLength(presetFile(name)) <= MAX_NAME_BYTES

export const jsonFile = (path: string, value: object): FileWrite => ({
  path,
  mode: '100644',
  bytes: Buffer.from(`${JSON.stringify(value, null, 2)}\n`),
})

export const markerFile = (): FileWrite => jsonFile(MARKER, { format: FORMAT })

/** A plain file below the real folder `root`, reached through no link. */
export function readJson(root: string, path: string): unknown {
  const file = join(root, path)
  const stats = existingRealPath(file) === file ? entryAt(file) : undefined
  if (!stats?.isFile() || stats.size > MAX_TEXT_BYTES) return undefined
  try {
    return JSON.parse(readFileSync(file, 'utf8'))
  } catch {
    return undefined
  }
}

function isMarked(root: string, url: string): boolean {
  const marker = z.object({ format: z.int().min(1) }).safeParse(readJson(root, MARKER)).data
  if (marker && marker.format > FORMAT)
    throw new Refusal('error.newerFormat', { path: url, found: marker.format, known: FORMAT })
  const stranger = marker ? undefined : listFolder(root).find(({ name }) => !BOILERPLATE.test(name))
  if (stranger) throw new Refusal('error.syncUnrelated', { url, name: stranger.name })
  return marker !== undefined
}

function readRemoteSkill(ctx: Context, root: string, name: string): RemoteSkill | undefined {
  const folder = join(root, skillFolder(name))
  if (!isFolderName(name) || !entryAt(folder)?.isDirectory()) return undefined
  const all = manifestOf(folder, walkTree(folder), ctx.snapshots)
  const files = all.filter((entry) => isSyncable(entry, all))
  const entry = entryFileIn(files)
  const meta = entryAt(join(root, metaFile(name)))
    ? skillMeta.safeParse(readJson(root, metaFile(name))).data
    : { name, tags: [] }
  return entry && 'hash' in entry && meta ? { files, meta } : undefined
}

/** Everything in the repository is untrusted: names, links and metadata alike. */
export async function readRemote(ctx: Context, url: string, { commit }: Tip): Promise<RemoteLibrary> {
  const library: RemoteLibrary = { marked: false, skills: new Map(), presets: new Map(), unusable: new Set() }
  if (!commit) return library
  const source = withoutCredentials(url)
  const root = await ctx.downloads.get(`sync:${commit}`, true, async (folder) => {
    await extractCommit(ctx, cloneOf(ctx), commit, folder, { source })
    return folder
  })
  library.marked = isMarked(root, source)
  const namesIn = (folder: string): string[] => {
    const stats = entryAt(join(root, folder))
    if (stats && !stats.isDirectory()) throw new Refusal('error.syncUnrelated', { url: source, name: folder })
    return listFolder(join(root, folder))
      .map(({ name }) => name)
      .sort()
  }

  const names = namesIn('skills')
  for (const [index, name] of names.entries()) {
    const skill = readRemoteSkill(ctx, root, name)
    if (skill) library.skills.set(name, skill)
    else library.unusable.add(skillFolder(name))
    await ctx.job.step('skills', index, names.length)
  }
  const presets = namesIn('presets').flatMap((name) => {
    const path = `presets/${name}`
    const preset = sharedPreset.safeParse(readJson(root, path)).data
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
