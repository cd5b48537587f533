import { basename, dirname, extname, join, posix, relative } from 'node:path'
import type { OutlineLine } from '#shared/markdown.ts'
import { isExecutable, selfAndParents } from '#core/foundation/disk/locate.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { namedPaths, type NamedPath } from '#core/foundation/skill-text/named-paths.ts'
import { isNear } from '#core/kernel/manifests/format.ts'
import type { Folders } from './folders.ts'
import { isRunDirectly, isSomeoneElses, roleOf, type Mention } from './mentions.ts'
import { fault, type Fault } from './rules.ts'
import { isInSample } from './samples.ts'

/** Puts `text` in place of the characters `start` up to `end` of a line. */
interface Edit {
  line: number
  start: number
  end: number
  text: string
}

export interface References {
  faults: Fault[]
  edits: Edit[]
  /** The absolute paths of what was found. */
  found: string[]
}

const LINK =
  /(?<![\w\\])\[(?:[^[\]]|\[[^[\]]*\]){0,300}\]\(\s*(?:<([^<>]+)>|((?:[^\s()]|\([^\s()]*\))+))(?:\s+["'][^)]*)?\s*\)|^ {0,3}\[[^\]^]+\]:\s+(\S+)(?:\s+".*")?\s*$/dg
const USUAL_FOLDER = /^(?:references?|scripts|assets|templates|resources|examples)$/
// Addresses, anchors, absolute paths, and anything with a blank to fill in.
const NOT_A_FILE =
  /^(?:[a-z][\w+.-]*:|[#/~@]|www\.)|[{}<>$*|"'`…]|\.{3}|(?:^|\/)path\/to\/|^[\w.-]+\.(?:com|org|net|io)(?:\/|$)/i
const LOOKS_LIKE_A_PATH = /\.[a-z]\w{0,7}$|\/$|^\.\.?\/|^(?:LICENSE|NOTICE|Makefile|Dockerfile)$/i
/** As in "see FORMS.md", but for the names of a project's own pages. */
const PAGE_BESIDE =
  /(?<=(?:\b(?:[Ss]ee|[Rr]efer to) |[参详]见 ?)[`*]{0,2})(?!README|AGENTS|CLAUDE|GEMINI|CONTRIBUTING|CHANGELOG|SKILL)[\w-]+\.md\b/g

/** For a page. Judging a missing path reads the whole page. */
const MAX_JUDGED = 500

const topFolderOf = (path: string): string => /^(?:\.\/)?([^/]{2,})\//.exec(path)?.[1] ?? ''

const blank = (text: string): string => ' '.repeat(text.length)
export const withoutCode = (text: string): string => text.replaceAll(/(?<!`)(`+)(?!`).*?[^`]\1(?!`)/g, blank)

function decoded(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

/** `encodeURI` leaves these, at which a link's path would end. */
const encoded = (path: string): string =>
  encodeURI(path).replaceAll(/[#?()]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`)

/** Checks the files that a page links to, and those in the skill's own folders that it only names. */
export function checkReferences(
  root: string,
  file: string,
  lines: OutlineLine[],
  folders: Folders,
): References {
  const result: References = { faults: [], edits: [], found: [] }
  // Agents resolve a path from the skill's folder; Markdown does from the page's.
  const bases = [...new Set([dirname(file), root])]
  const reported = new Set<string>()
  let judged = 0
  let chmodLines: string | undefined

  const isThere = (typed: string, line: number, start: number): boolean => {
    const path = decoded(typed)
    // The page itself may not be saved yet.
    if (bases.some((base) => join(base, path) === file)) return true
    const spellings = bases.map((base) => folders.spelling(base, path))
    const at = spellings.includes(path) ? spellings.indexOf(path) : spellings.findIndex(Boolean)
    const actual = spellings[at]
    if (actual === undefined) return false
    result.found.push(join(bases[at] ?? root, actual))
    if (actual !== path) {
      result.faults.push({ ...fault('file-case', line, 'lint.fileCase', { path, actual }), fixable: true })
      result.edits.push({
        line,
        start,
        end: start + typed.length,
        text: typed === path ? actual : encoded(actual),
      })
    }
    return true
  }

  /** As in "see the billing skill's references/plans.md". */
  const isInAnotherSkill = (path: string, context: string): boolean =>
    (context.match(/[\p{L}\p{N}-]+/gu) ?? []).some((word) =>
      folders.spelling(dirname(root), `${word}/${path}`),
    )

  /** The skill's file that is one typing mistake away from this path. A different number is no mistake. */
  const meantBy = (path: string): string | undefined => {
    const { dir, base } = posix.parse(path)
    const unnumbered = (name: string): string => name.replaceAll(/\d/g, '')
    const near = folders
      .list(join(root, dir))
      .find(
        ({ name }) =>
          extname(name) === extname(base) &&
          unnumbered(name) !== unnumbered(base) &&
          isNear(base, name.toLowerCase()),
      )
    return near && posix.join(dir, near.name)
  }

  /** The folder above the skill that has this path, if one does. */
  const holderOf = (path: string): string | undefined =>
    selfAndParents(root)
      .drop(1)
      .take(4)
      .find((each) => folders.spelling(each, path))

  const missingFault = (mention: Mention): Fault | undefined => {
    const { index, path, start, base } = mention
    const inside = path.replace(/^\.\//, '')
    const folder = topFolderOf(path)
    const isOwn = base === 'skill' || (folder !== '' && folders.spelling(root, folder) !== undefined)
    const role = roleOf(mention)
    if (role === 'other' || (!isOwn && isSomeoneElses(mention, role, isEntryName(basename(file)))))
      return undefined
    const around = lines[index]?.text.slice(Math.max(0, start - 300), start + 300)
    if (isInAnotherSkill(inside, `${lines[index - 1]?.text.slice(-300)} ${around}`)) return undefined
    const holder = base === 'plain' && holderOf(path)
    // A project's skill, in `.claude/skills` or the like, runs in that project.
    if (holder && /^\.[^/\\]+[/\\]skills[/\\]/.test(relative(holder, root))) return undefined
    const actual = USUAL_FOLDER.test(folder) && meantBy(inside)
    if (actual) return fault('missing-file', index + 1, 'lint.mistypedFile', { path, actual })
    const isBundled = !holder && (isOwn || role === 'used' || folder === 'references')
    return fault(isBundled ? 'missing-bundled' : 'missing-mention', index + 1, 'lint.missingMention', {
      path,
    })
  }

  const modeFault = (mention: Mention): Fault | undefined => {
    const { index, path } = mention
    if (!isRunDirectly(mention) || folders.spelling(root, path) !== path) return undefined
    chmodLines ??= lines.flatMap(({ text }) => (text.includes('chmod') ? text : [])).join('\n')
    return chmodLines.includes(posix.basename(path)) ||
      chmodLines.includes('*') ||
      isExecutable(join(root, path))
      ? undefined
      : fault('not-executable', index + 1, 'lint.notExecutable', { path })
  }

  const checkNamed = (named: NamedPath, index: number): void => {
    const { path, start, base } = named
    const mention = { ...named, lines, index }
    const folder = topFolderOf(path)
    if (base === 'plugin' || folder === '..' || NOT_A_FILE.test(path)) return
    // Any other path may as well be the user's, so nothing is asked of its letter case.
    const looksBundled =
      base === 'skill' ||
      (USUAL_FOLDER.test(folder) &&
        (!lines[index]?.literal || folder === 'scripts' || roleOf(mention) === 'used'))
    if (!looksBundled && folder && folders.spelling(root, folder) === undefined) return
    const exists = looksBundled
      ? isThere(path, index + 1, start)
      : bases.some((each) => folders.spelling(each, path))
    const isWanted =
      looksBundled || (extname(path) !== '' && !path.startsWith('./') && roleOf(mention) === 'used')
    if (reported.has(posix.normalize(path))) return
    const found = exists ? modeFault(mention) : isWanted && judged++ < MAX_JUDGED && missingFault(mention)
    if (!found) return
    result.faults.push(found)
    reported.add(posix.normalize(path))
  }

  for (const [index, { text, literal }] of lines.entries()) {
    const line = index + 1
    if (!text.includes('/') && !text.includes(']') && !text.includes('.md')) continue
    let rest = text
    if (!literal && (text.includes('](') || text.includes(']:'))) {
      const visible = withoutCode(text).replaceAll(/<!--(?:(?!<!--).)*?-->/g, blank)
      for (const link of visible.matchAll(LINK)) {
        const [start = 0, end = 0] = link.indices?.[1] ?? link.indices?.[2] ?? link.indices?.[3] ?? []
        const path = text.slice(start, end).replace(/(?<=.)[#?].*|:\d+$/, '')
        rest = rest.slice(0, link.index) + blank(link[0]) + rest.slice(link.index + link[0].length)
        if (NOT_A_FILE.test(path) || !LOOKS_LIKE_A_PATH.test(path) || isThere(path, line, start)) continue
        const rule = isInSample(lines, index, path) ? 'missing-mention' : 'missing-file'
        result.faults.push(fault(rule, line, 'lint.missingFile', { path }))
        reported.add(posix.normalize(path))
      }
    }
    for (const named of namedPaths(rest.includes('](') ? rest.replaceAll(/\]\([^()]*\)/g, blank) : rest))
      checkNamed(named, index)
    if (literal || !rest.includes('.md') || !/see |refer to |见/i.test(rest)) continue
    for (const { 0: path, index: start } of rest.matchAll(PAGE_BESIDE))
      checkNamed({ path, start, wordStart: start, base: 'plain' }, index)
  }
  return result
}

export function applyEdits(text: string, edits: Edit[]): string {
  const lines = text.split('\n')
  for (const edit of edits.toSorted((a, b) => b.start - a.start)) {
    const line = lines[edit.line - 1] ?? ''
    lines[edit.line - 1] = line.slice(0, edit.start) + edit.text + line.slice(edit.end)
  }
  return lines.join('\n')
}
