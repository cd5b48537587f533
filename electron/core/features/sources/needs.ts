// A skill is installed without what lay around it, so the files that it needs from there are copied into it.
import { statSync } from 'node:fs'
import { basename, dirname, join, posix, relative, resolve, sep } from 'node:path'
import { isUtf8 } from 'node:buffer'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import {
  entryAt,
  existingRealPath,
  isFolder,
  isInside,
  isReadable,
  peekFolder,
  selfAndParents,
} from '#core/foundation/disk/locate.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'
import { ignoredIn } from '#core/foundation/secrets/ignored.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { isScriptFile, mayBeScript, needsOfScript } from '#core/foundation/skill-text/script-needs.ts'
import { fileOf, planCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { inTreeOrder } from '#core/foundation/trees/survey.ts'
import { hasName, isSurelyNeeded, mentionsIn, respelled, type Mention } from './mentions.ts'
import { isAt, parentsOf } from './outline.ts'

export const SHARED_FOLDER = '_shared'

const MAX_BROUGHT_FILES = 1000
const MAX_BROUGHT_BYTES = 50_000_000
const MAX_READ_BYTES = 1_000_000
const PAGE = /\.(?:mdx?|markdown)$/i
/** These are about the whole repository, and link to all of it. */
const FRONT_PAGE = /^(?:readme|changelog|contributing|agents|claude)\b/i
const SKILL_FOLDERS = /^(?:references?|scripts|assets|templates|resources|examples|shared)\//
const SECRETS = /(?:^|\/)(?:secrets?|credentials?)(?:\/|$|\.(?:json|ya?ml|toml|ini|txt)$)/i
/** An import may leave out its file's ending. */
const MODULE_ENDINGS = ['', '.js', '.mjs', '.cjs', '.ts', '.json']

export interface Needs {
  /** The paths in the copy of what was brought into it. */
  brought: string[]
  /** As the skill spells them, the paths that will lead nowhere. */
  missing: string[]
  /** The skills beside it that it refers to. They stay skills of their own. */
  siblings: string[]
  /** Every path outside the skill that the result depends on, whether or not something is there. */
  asked: string[]
  /** The other paths that it depends on: what tells a skill or a plugin from a plain folder. */
  consulted: string[]
}

type Item = CopyPlan['items'][number]
/** A file of the source, and its path in the copy. */
type Placed = { from: string; to: string }

type Edit = [length: number, spelling: string]
type Resolved = { target: string; typed: string; ending: string; natural: string; start: string }

const slashed = (path: string): string => path.replaceAll(sep, '/')
const isSkill = (folder: string): boolean => peekFolder(folder).some(({ name }) => isEntryName(name))
const pluginMarksIn = (folder: string): string[] =>
  clientsWith('marketplace').map(({ marketplace }) => join(folder, dirname(marketplace.pluginFile)))
const isPlugin = (folder: string): boolean => pluginMarksIn(folder).some(isFolder)
const isPrivate = (path: string): boolean =>
  isCredentialFile(path) ||
  SECRETS.test(path) ||
  path.split('/').some((name) => name.startsWith('.') || !isContent(name))

/** Tells the files that git ignores in a user's own checkout. What we fetched was committed, and so is not private. */
function ignoredInCheckout(top: string): (file: string) => boolean {
  let isIgnored: ((path: string) => boolean) | undefined
  return (file) =>
    (isIgnored ??= entryAt(join(top, '.git')) ? ignoredIn(top) : () => false)(slashed(relative(top, file)))
}

const unescaped = (path: string): string => path.replaceAll('%20', ' ')

/** How far up the skills in a folder of the user's may reach: to its repository or plugin, but never into a home or a tool's settings. */
export function reachFrom(folder: string, home: string): string {
  const above = [...selfAndParents(folder)].filter((each) => !isInside(home, each))
  const top = above.find((each) => entryAt(join(each, '.git'))) ?? above.find(isPlugin)
  return top && !basename(top).startsWith('.') ? top : folder
}

/** The copy of a skill whose source is `root`. Its links may lead on into `reach`, but to nothing private there. */
export function withinReach(
  { items, skipped }: CopyPlan,
  skill: string,
  root: string,
  reach: string,
): CopyPlan {
  const isIgnored = ignoredInCheckout(reach)
  const isKept = (item: Item): boolean =>
    !('from' in item) ||
    isInside(resolve(item.from), root) ||
    !(isPrivate(slashed(relative(reach, item.from))) || isIgnored(item.from))
  const dropped = items.filter((item) => !isKept(item)).map(({ path }) => path)
  const outermost = dropped.filter((path) => !dropped.includes(posix.dirname(path)))
  return {
    items: items.filter(({ path }) => !outermost.some((place) => isAt(path, place))),
    skipped: [...skipped, ...outermost.map((path) => join(skill, path))],
  }
}

class Gathering {
  readonly items: Map<string, Item>
  readonly brought = new Set<string>()
  readonly missing = new Set<string>()
  readonly siblings = new Set<string>()
  readonly asked = new Set<string>()
  readonly consulted = new Set<string>()
  readonly #skill: string
  readonly #reach: string
  readonly #isIgnored: (file: string) => boolean
  /** Nearest first. */
  readonly #above: string[]
  readonly #unread: Placed[] = []
  readonly #origins = new Map<string, string>()
  /** The folders of the copy whose scripts have brought all that lay beside them. */
  readonly #hasWhole = new Set<string>()
  #bytes = 0

  constructor({ items }: CopyPlan, skill: string, reach: string) {
    this.items = new Map(items.map((item) => [item.path.slice(1), item]))
    this.#skill = skill
    this.#reach = reach
    this.#isIgnored = ignoredInCheckout(reach)
    this.#above = [...selfAndParents(skill)].slice(1).filter((folder) => isInside(folder, reach))
    for (const [to, item] of this.items) {
      if ('from' in item) this.#origins.set(to, resolve(item.from))
      if (item.kind === 'file' && to.split('/').every(isContent))
        this.#unread.push({ from: resolve(item.from), to })
    }
  }

  /** The name of the skill beside this one that the path lies in. */
  #siblingAt(path: string): string | undefined {
    const [name = '..'] = relative(dirname(this.#skill), path).split(sep)
    const folder = join(dirname(this.#skill), name)
    if (!name || name === '..' || folder === this.#skill || this.#above.length === 0) return undefined
    this.consulted.add(folder)
    return isSkill(folder) ? name : undefined
  }

  /** The real path of what is there, if the skill may have it. */
  #find(path: string): string | undefined {
    if (!isInside(path, this.#reach) || this.#above.includes(path) || path.includes('\0')) return undefined
    if (this.#siblingAt(path)) return path
    if (!isInside(path, this.#skill)) this.asked.add(path)
    const real = isReadable(path) ? existingRealPath(path) : undefined
    return real && isInside(real, this.#reach) && !this.#above.includes(real) ? real : undefined
  }

  /** The path below the nearest folder that also holds the skill. */
  #below(path: string): string {
    return slashed(relative(this.#above.find((folder) => isInside(path, folder)) ?? this.#reach, path))
  }

  /** The files at `from` that are brought with it. Another skill never is: agents would list it twice. */
  #filesAt(from: string, to: string): Placed[] {
    if (isPrivate(this.#below(from)) || isEntryName(basename(from))) return []
    if (!isFolder(from)) return statSync(from).isFile() ? [{ from, to }] : []
    const paths = planCopy(from, this.#reach).items.flatMap(({ kind, path }) =>
      kind === 'folder' ? [] : path.slice(1),
    )
    const skills = new Set(
      paths.flatMap((path) => (isEntryName(posix.basename(path)) ? posix.dirname(path) : [])),
    )
    return paths.flatMap((path) => {
      const real = existingRealPath(join(from, path))
      const isWanted = real && !isPrivate(path) && !isPrivate(this.#below(real)) && !isFolder(real)
      return isWanted && !parentsOf(path).some((folder) => skills.has(folder))
        ? { from: real, to: `${to}/${path}` }
        : []
    })
  }

  #isFree({ from, to }: Placed): boolean {
    const isOpen = (folder: string): boolean => (this.items.get(folder)?.kind ?? 'folder') === 'folder'
    return (!this.items.has(to) || this.#origins.get(to) === from) && parentsOf(to).every(isOpen)
  }

  /** Copies a file or folder to `to`. False if that is taken, or it is too much. */
  #put(from: string, to: string): boolean {
    const files = this.#filesAt(from, to).filter((file) => !this.#isIgnored(file.from))
    const fresh = files.filter((file) => !this.items.has(file.to))
    const bytes = fresh.reduce((sum, file) => sum + statSync(file.from).size, this.#bytes)
    const fits = this.brought.size + fresh.length <= MAX_BROUGHT_FILES && bytes <= MAX_BROUGHT_BYTES
    if (files.length === 0 || !fits || !files.every((file) => this.#isFree(file))) return false
    this.#bytes = bytes
    for (const file of fresh) {
      for (const folder of parentsOf(file.to).slice(0, -1))
        if (!this.items.has(folder))
          this.items.set(folder, { kind: 'folder', path: `/${folder}`, from: this.#skill })
      this.items.set(file.to, { kind: 'file', path: `/${file.to}`, from: file.from })
      this.#origins.set(file.to, file.from)
      this.brought.add(file.to)
      this.#unread.push(file)
    }
    return true
  }

  /** Where the copy has `target`, relative to the skill. At `natural`, the path to it needs no change. */
  #place(target: string, natural: string | undefined): string | undefined {
    const sibling = this.#siblingAt(target)
    if (sibling) this.siblings.add(sibling)
    if (sibling || isInside(target, this.#skill)) return slashed(relative(this.#skill, target)) || '.'
    const below = this.#below(target).replace(new RegExp(`^${SHARED_FOLDER}/`), '')
    const isTidy = natural && (natural.startsWith(`${SHARED_FOLDER}/`) || SKILL_FOLDERS.test(`${natural}/`))
    const places = [...(isTidy ? [natural] : []), `${SHARED_FOLDER}/${below}`, `${SHARED_FOLDER}/2/${below}`]
    return places.find((to) => this.#put(target, to))
  }

  #bringBare({ readings: [path = ''], place }: Mention, { to }: Placed): void {
    // A project's own skill means the scripts of the project that it is used in.
    const isProjects = /(?:^|\/)\./.test(slashed(relative(this.#reach, this.#skill)))
    const isMeant =
      (place === 'link' && (path.includes('/') || PAGE.test(path))) ||
      (isProjects ? path.startsWith('reference') : SKILL_FOLDERS.test(path))
    if (
      !isMeant ||
      path.includes('..') ||
      this.items.has(path) ||
      this.items.has(posix.join(posix.dirname(to), path))
    )
      return
    const found = this.#above
      .values()
      .map((folder) => this.#find(join(folder, path)))
      .find(Boolean)
    if (found && !this.#siblingAt(found) && !this.#put(found, path)) this.missing.add(path)
  }

  /** The folders that a path may start from, each with its place in the copy. */
  #basesOf({ base, place }: Mention, { from, to }: Placed): Placed[] {
    const own = { from: this.#skill, to: '.' }
    const page = { from: dirname(from), to: posix.dirname(to) }
    if (base === 'skill') return [own]
    // Markdown reads a path from the page, and an agent from the skill's folder.
    if (base !== 'plugin') return place === 'script' || this.brought.has(to) ? [page] : [page, own]
    const folders = [this.#skill, ...this.#above]
    for (const mark of folders.flatMap(pluginMarksIn)) this.consulted.add(mark)
    return [...new Set([folders.find(isPlugin) ?? this.#skill, ...folders])].map((folder) => ({
      from: folder,
      to: '.',
    }))
  }

  /** What the mention leads to, and where that would be in the copy. `inside` if it is about the skill's own folder. */
  #resolve(mention: Mention, file: Placed): Resolved | 'inside' | undefined {
    const isPlainAndOwn = !mention.lead && !this.brought.has(file.to)
    for (const typed of mention.readings.filter(hasName)) {
      for (const base of this.#basesOf(mention, file)) {
        const natural = posix.join(base.to, unescaped(typed)).replace(/\/$/, '')
        if (isPlainAndOwn && (this.items.has(natural) || isAt(natural, `../${basename(this.#skill)}`)))
          return 'inside'
        // A file that was linked in has other neighbours than its copy.
        if (isPlainAndOwn && !natural.startsWith('../') && isInside(file.from, this.#skill)) continue
        for (const ending of mention.place === 'script' ? MODULE_ENDINGS : ['']) {
          const target = this.#find(resolve(base.from, unescaped(typed) + ending))
          if (target) return { target, typed, ending, natural: natural + ending, start: base.to }
        }
      }
    }
    return undefined
  }

  /** Brings what the mention leads to. Returns the change that its path needs, if any. */
  #follow(mention: Mention, file: Placed): Edit | undefined {
    const {
      lead,
      readings: [first = ''],
    } = mention
    const isOwn = !this.brought.has(file.to)
    const found = this.#resolve(mention, file)
    if (found === 'inside') return undefined
    const to = found && this.#place(found.target, isOwn || lead ? undefined : found.natural)
    if (!found || to === undefined) {
      const leaves = posix.join(this.#basesOf(mention, file)[0]?.to ?? '.', first).startsWith('../')
      if (isOwn && (found || ((lead || leaves) && isSurelyNeeded(mention)))) this.missing.add(lead + first)
      return undefined
    }
    if (!lead && to === found.natural) return undefined
    const path = posix.relative(`/?/${found.start}`, `/?/${to}`)
    return [
      lead.length + found.typed.length,
      respelled(mention, found.typed, path.slice(0, path.length - found.ending.length)),
    ]
  }

  /** A script is brought with its folder, and with what it reaches from there. */
  #bringCompanions({ from, to }: Placed, text: string): void {
    const folder = dirname(from)
    const bring = (path: string): void => {
      const [target, place] = [this.#find(resolve(folder, path)), posix.join(posix.dirname(to), path)]
      if (!target || isInside(target, this.#skill) || this.#siblingAt(target)) return
      if (place.startsWith('../') || !this.#put(target, place)) this.missing.add(this.#below(target))
    }
    if (this.#above.includes(folder)) {
      for (const [name] of text.matchAll(/(?<![\w.-])[\w-]{1,60}\.(?:py|sh|[cm]?js|json|ya?ml|txt)\b/g))
        bring(name)
      for (const [, name = ''] of text.matchAll(/^[ \t]*(?:from|import) (\w+)/gm))
        for (const path of [name, `${name}.py`]) bring(path)
    } else if (!this.#hasWhole.has(posix.dirname(to))) {
      this.#hasWhole.add(posix.dirname(to))
      bring('.')
    }
    for (const path of climbsOf(basename(to), text)) bring(path)
  }

  #take(mention: Mention, file: Placed): Edit | undefined {
    if (mention.base !== 'bare') return this.#follow(mention, file)
    // In a page that was brought, `style.md` may lie beside it.
    const edit = this.brought.has(file.to) ? this.#follow(mention, file) : undefined
    if (!edit) this.#bringBare(mention, file)
    return edit
  }

  #read(file: Placed): void {
    const { from, to } = file
    const isPage = PAGE.test(to)
    if (
      isPage
        ? this.brought.has(to) && this.#above.includes(dirname(from)) && FRONT_PAGE.test(basename(from))
        : !mayBeScript(to)
    )
      return
    const item = this.items.get(to)
    if (item?.kind !== 'file') return
    const { size, mode, read } = fileOf(item)
    if (size > MAX_READ_BYTES) return
    const bytes = read()
    if (!isPage && !isScriptFile(to, bytes)) return
    // Each of these gives back the very bytes that it read.
    const encoding =
      bytes[0] === 0xff && bytes[1] === 0xfe && size % 2 === 0 ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1'
    const text = bytes.toString(encoding)
    const edits = new Map<string, Edit | undefined>()
    let [changed, end] = ['', 0]
    for (const mention of mentionsIn(text, !isPage)) {
      const key = JSON.stringify({ ...mention, start: 0 })
      if (!edits.has(key)) edits.set(key, this.#take(mention, file))
      const edit = edits.get(key)
      if (!edit || mention.start < end) continue
      changed += text.slice(end, mention.start) + edit[1]
      end = mention.start + edit[0]
    }
    changed += text.slice(end)
    if (changed !== text)
      this.items.set(to, {
        kind: 'added',
        path: `/${to}`,
        bytes: Buffer.from(changed, encoding),
        mode: mode & 0o777,
      })
    if (isPage) return
    if (this.brought.has(to)) return this.#bringCompanions(file, text)
    // A path that a script puts together cannot be respelled.
    for (const path of climbsOf(to, changed)) {
      const sibling = this.#siblingAt(resolve(this.#skill, path))
      if (sibling) this.siblings.add(sibling)
      else if (resolve(this.#skill, path) !== this.#skill) this.missing.add(path)
    }
  }

  run(): void {
    for (const file of this.#unread) this.#read(file)
  }
}

/** The paths that a script builds from its own, and that leave the folder which `path` is relative to. */
const climbsOf = (path: string, text: string): string[] =>
  needsOfScript(path, text).climbs.flatMap(({ level, name }) =>
    name && level < 20 ? '../'.repeat(level) + name : [],
  )

/**
 * The copy of the real folder `skill`, with what its pages and scripts name elsewhere within `reach`, and with their
 * paths leading there. The same source always gives the same copy, so an update merges it like any other.
 */
export function withNeeds(copy: CopyPlan, skill: string, reach: string): CopyPlan & { needs: Needs } {
  const gathering = new Gathering(copy, skill, reach)
  gathering.run()
  const { brought, missing, siblings, asked, consulted } = gathering
  const items = [...gathering.items.values()]
  return {
    items: brought.size > 0 ? items.sort((a, b) => inTreeOrder(a.path, b.path)) : items,
    skipped: copy.skipped,
    needs: {
      brought: [...brought],
      missing: [...missing],
      siblings: [...siblings],
      asked: [...asked],
      consulted: [...consulted],
    },
  }
}
