import type { Dirent } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Message } from '#shared/messages.ts'
import type { Aside } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import {
  existingRealPath,
  isFolder,
  isInside,
  isReadable,
  listFolder,
  realPath as realPathOf,
} from '#core/foundation/disk/locate.ts'
import { libraryDisk, type Disk } from '#core/foundation/disk/portable.ts'
import { parseSkill, readEntryBytes, type SkillDocument } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE, entryAmong, isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { isFolderName } from '#core/foundation/skill-text/names.ts'
import {
  fitPlan,
  hashOfCopy,
  planCopy,
  withFile,
  withoutLinks,
  type CopyPlan,
} from '#core/foundation/trees/copy.ts'
import { generatedEntry } from '#core/kernel/manifests/entry.ts'
import { MANIFEST_SOURCES, mayBeRunnable } from '#core/kernel/manifests/stored.ts'
import { setAside } from './aside.ts'
import type { Fetched } from './fetch.ts'
import { isGeneric, isSkillsFolder } from './folder-names.ts'
import { manifestOf, pluginsIn } from './marketplace.ts'
import { reachFrom, withinReach, withNeeds, type Needs } from './needs.ts'
import { aboutFiles } from './unfetched.ts'

export interface Candidate {
  /** The name it arrives with. */
  name: string
  /** The id that it asks for, where that is spelt in a way that no client takes for a name. */
  id?: string
  realPath: string
  sourceRoot: string
  /** The folder that the files it needs may come from. */
  reach: string
  /** False while only its SKILL.md has been downloaded. */
  isWhole: boolean
  /** Relative to the source, with forward slashes; `.` for the source itself. */
  path: string
  document: SkillDocument
  /** The SKILL.md that `document` was read from. */
  bytes: Buffer | null
  /** It is a runnable folder with no SKILL.md, and `bytes` are the one that its copy gets. */
  generated: boolean
  /** The skill whose folder it lies in. */
  parent: Candidate | undefined
  aside?: Aside
  /** The disk that it is to be copied to. */
  disk: Disk
}

export interface Source extends Fetched {
  candidates: Candidate[]
  /** Links to skills that lead out of the source, and folders or skills that we may not read. */
  skipped: string[]
  /** Folders of installed packages and caches, which the search did not enter. */
  ignored: string[]
  /** The children of each folder that the search entered. */
  listings: Map<string, Dirent[]>
}

const MAX_SOURCE_FOLDERS = 200_000
/** A hosting service wraps a repository's zip in a folder such as `pdf-main`. */
const REF_SUFFIX = /-(?:main|master|v?\d+\.[\w.]+)$/

/** A file's path under the source's address, instead of the temporary folder that it was unpacked in. */
export const shownPath = ({ root, url }: Fetched, path: string): string => url + path.slice(root.length)

/** What it takes to plan a skill's copy. */
export type Original = Pick<
  Candidate,
  'realPath' | 'sourceRoot' | 'reach' | 'generated' | 'bytes' | 'disk' | 'isWhole'
>

function folderCopyOf(
  { realPath, sourceRoot, reach, generated, bytes, disk, isWhole }: Original,
  listings?: Source['listings'],
): CopyPlan {
  // Taken for the skill, its outline would make an update delete every other file.
  if (!isWhole) throw new Error(`${realPath} has not been downloaded`)
  const whole = withinReach(planCopy(realPath, reach, listings), realPath, sourceRoot, reach)
  const needsCopies = whole.items.some(({ kind }) => kind === 'link') && !disk.hasLinks
  const found = needsCopies ? withoutLinks(whole, realPath) : whole
  return generated && bytes ? withFile(found, ENTRY_FILE, bytes) : found
}

/** The hash of the skill's folder alone, as another installer would copy it. */
export const folderHashOf = (candidate: Candidate): string =>
  hashOfCopy(fitPlan(folderCopyOf(candidate), candidate.disk))

/** What installing it copies, and the files that it leaves out because the library's disk cannot hold them. */
export function copyOf(
  candidate: Original,
  listings?: Source['listings'],
): CopyPlan & { leftOut: string[]; needs: Needs } {
  const copy = withNeeds(folderCopyOf(candidate, listings), candidate.realPath, candidate.reach)
  return { ...fitPlan(copy, candidate.disk), needs: copy.needs }
}

/** Names the files of a skill that did not fit on this disk, either when it was unpacked or in its `copy`. */
export function aboutLeftOut(
  { leftOut = [] }: Fetched,
  { path }: Candidate,
  skill: string,
  copy: { leftOut: string[] },
): Message[] {
  const prefix = path === '.' ? '' : `${path}/`
  const own = leftOut.flatMap((each) => (each.startsWith(prefix) ? each.slice(prefix.length) : []))
  return aboutFiles('notice.unportableLeftOut', skill, [...own, ...copy.leftOut])
}

function candidateAt(
  { root, kind, url }: Fetched,
  folder: string,
  children: Dirent[],
  entryFile: string | undefined,
): Omit<Candidate, 'parent' | 'disk' | 'reach' | 'isWhole'> | undefined {
  const isUnpacked = folder === root && kind !== 'folder'
  const path = folder.slice(root.length).replaceAll(sep, '/').replace(/^\//, '') || '.'
  const sourceName = basename(url).replace(/^npm:|\.(?:git|zip|skill)$/gi, '')
  const folderName = isUnpacked ? sourceName : basename(folder)
  // A clone is named after its repository, which says little about the skill.
  // So is the folder behind a link, such as `tool/1.0`.
  const isClone =
    isUnpacked ||
    (folder === root && (basename(url) !== folderName || children.some(({ name }) => name === '.git')))
  const isDownload =
    (folder === root || (kind === 'archive' && dirname(folder) === root)) && REF_SUFFIX.test(folderName)
  // In `skills`, a folder called `build` or `cursor` is named after its skill.
  const isLayout = basename(dirname(folder)) === 'skills' ? isSkillsFolder(folderName) : isGeneric(folderName)
  const takesOwnName = isClone || isDownload || isLayout
  const made = entryFile ? undefined : generatedEntry(folder, folderName, takesOwnName)
  const bytes = entryFile ? readEntryBytes(join(folder, entryFile)) : made?.bytes
  if (bytes === undefined) return undefined
  const document = parseSkill(bytes, folderName, entryFile ?? ENTRY_FILE)
  const own = (takesOwnName || made) && isFolderName(document.name) ? document.name : folderName
  // With no name of its own, `tides/skill` is `tides`.
  const around = [...url.split(/[/\\:]/).slice(0, -1), sourceName, ...path.split('/')]
  const name = isSkillsFolder(own)
    ? (around.findLast((each) => isFolderName(each) && !isGeneric(each)) ?? own)
    : own
  const id = name === own && made?.spelt !== own ? made?.spelt : undefined
  return { name, id, realPath: folder, sourceRoot: root, path, document, bytes, generated: !entryFile }
}

/** Every skill in a source: its root folder itself, or any number at any depth. It downloads nothing more. */
export async function readOutline(
  ctx: Context,
  fetched: Fetched,
  { mayBeEmpty, onFound }: { mayBeEmpty?: boolean; onFound?: (count: number) => void } = {},
): Promise<Source> {
  const { root } = fetched
  const disk = libraryDisk(ctx.paths)
  const reach = fetched.kind === 'folder' ? reachFrom(root, realPathOf(ctx.paths.home)) : root
  const candidates: Candidate[] = []
  const skipped: string[] = []
  const ignored: string[] = []
  const listings = new Map<string, Dirent[]>()
  const leadsOut = (child: Dirent, path: string): boolean =>
    child.isSymbolicLink() && !isInside(existingRealPath(path) ?? '', root)
  const links: string[] = []

  const visit = async (folder: string, parent: Candidate | undefined): Promise<void> => {
    if (listings.size > MAX_SOURCE_FOLDERS)
      throw new Refusal('error.sourceTooLarge', { path: root, limit: MAX_SOURCE_FOLDERS })
    const children = listFolder(folder)
    listings.set(folder, children)
    const entryFile = entryAmong(folder, children)
    let owner = parent
    const mayLackEntry =
      !entryFile && !parent && mayBeRunnable(children) && !children.some(({ name }) => isEntryName(name))
    if (entryFile || mayLackEntry) {
      const read = entryFile ? [entryFile] : MANIFEST_SOURCES
      const unusable = children.find((child) => {
        const file = join(folder, child.name)
        return read.includes(child.name) && (!isReadable(file) || leadsOut(child, file))
      })
      const candidate = !unusable && candidateAt(fetched, folder, children, entryFile)
      if (unusable) skipped.push(join(folder, unusable.name))
      if (candidate) {
        candidates.push((owner = { ...candidate, parent, disk, reach, isWhole: !fetched.commit }))
        onFound?.(candidates.length)
        await ctx.job.step('skills', candidates.length, 0)
      }
    }
    for (const child of children) {
      if (child.isFile()) continue
      const path = join(folder, child.name)
      if (!isContent(child.name)) {
        if (!owner && child.isDirectory() && !/^(?:\.git|__MACOSX)$/.test(child.name)) ignored.push(path)
      } else if (child.isDirectory() && isReadable(path)) {
        if (path !== ctx.paths.state && !listings.has(path)) await visit(path, owner)
      } else if (owner) continue
      else if (child.isDirectory()) skipped.push(path)
      else if (!leadsOut(child, path)) links.push(path)
      else if (isFolder(path) || isSkillsFolder(child.name) || isSkillsFolder(basename(folder)))
        skipped.push(path)
    }
  }
  for (const within of fetched.within) {
    const folder = existingRealPath(join(root, within))
    if (!folder || !isInside(folder, root) || !isFolder(folder))
      throw new Refusal('error.noSuchPath', { path: shownPath(fetched, join(root, within)) })
    if (!listings.has(folder)) await visit(folder, undefined)
  }
  // A link may lead to a part of the source that was not asked for, such as `.claude/skills/pdf` to `skills/pdf`.
  for (const link of links) {
    const folder = existingRealPath(link)
    if (folder && isFolder(folder) && !listings.has(folder) && !isInside(link, folder))
      await visit(folder, undefined)
  }

  if (candidates.length === 0 && !mayBeEmpty) {
    const plugins = pluginsIn(root)
      .map(({ name }) => name)
      .join(', ')
    const lost = fetched.leftOut?.find((path) => isEntryName(basename(path)))
    const [failure] = fetched.failed?.values() ?? fetched.commit?.unlisted ?? []
    if (failure) throw Refusal.of(failure)
    if (lost) throw new Refusal('error.unportableName', { path: lost })
    if (skipped[0]) throw new Refusal('error.onlySkipped', { path: shownPath(fetched, skipped[0]) })
    throw new Refusal(
      plugins && fetched.within.includes('') ? 'error.choosePlugin' : 'error.noSkillsInSource',
      { path: fetched.url, plugins },
    )
  }
  // An archive may wrap everything in one folder.
  const [wrapper, ...beside] = listings.get(root)?.filter(({ name }) => isContent(name)) ?? []
  const tops = ['', ...fetched.within, ...(wrapper && beside.length === 0 ? [wrapper.name] : [])]
  setAside(candidates, fetched.within, manifestOf(root, tops))
  return { ...fetched, candidates, skipped, ignored, listings }
}

/** A skill inside another is a part of it, unless that one is the whole source. */
export const isListed = ({ parent }: Candidate): boolean => !parent || parent.path === '.'

const isHidden = ({ path }: Candidate): boolean => /(?:^|\/)\.[^/]/.test(path)

/** Repositories copy a skill into each tool's folder. Of identical copies, prefers one that is not hidden, then the shortest path. */
function plainestCopy(copies: Candidate[]): Candidate | undefined {
  const hashes = new Set(copies.map(folderHashOf))
  const plainest = copies.toSorted(
    (a, b) => Number(isHidden(a)) - Number(isHidden(b)) || a.path.length - b.path.length,
  )
  return hashes.size === 1 ? plainest[0] : undefined
}

/** Of the skills that answer to one name, those of the earliest kind here are meant. */
const MEANT_FIRST = [undefined, 'nested', 'unlisted', 'internal', 'copy', 'translation', 'fixture']

const slugOf = (name: string): string => name.toLowerCase().replaceAll(/[\s_]+/g, '-')

/** By path, then folder name, then front-matter name, as it is written or as skills.sh spells it. */
export function answeringTo({ candidates, failed }: Source, wanted: string): Candidate[] {
  const typed = wanted.normalize().replace(/^\.\/(?=.)|\/$/g, '')
  const failure = failed?.get(typed)
  if (failure) throw Refusal.of(failure)
  const ways: ((each: Candidate) => boolean)[] = [
    (each) => each.path.normalize() === typed,
    (each) => each.name.normalize() === typed,
    (each) => each.document.name.normalize() === typed,
    (each) => slugOf(each.document.name.normalize()) === slugOf(typed),
    (each) => basename(each.path).normalize() === typed,
  ]
  for (const answers of ways) {
    const byAside = Map.groupBy(candidates.filter(answers), ({ aside }): string | undefined => aside)
    const matches = MEANT_FIRST.map((aside) => byAside.get(aside)).find(Boolean)
    if (matches) return matches
  }
  return []
}

export function pickCandidate(source: Source, wanted: string): Candidate {
  const matches = answeringTo(source, wanted)
  if (matches.length === 0) throw new Refusal('error.notInSource', { skill: wanted, path: source.url })
  const found = matches.length === 1 ? matches[0] : plainestCopy(matches)
  if (found) return found
  throw new Refusal('error.ambiguousSkill', {
    skill: wanted,
    ids: matches.map(({ path }) => path).join(', '),
  })
}
