import { dirname, extname, join, posix } from 'node:path'
import type { OutlineLine } from '#shared/markdown.ts'
import { isNear } from '#core/kernel/manifests/format.ts'
import type { Folders } from './folders.ts'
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
const MENTION =
  /(?<![\p{L}\p{N}_./\\~$}>*@:-])(?:\.\/)?(references?|scripts|assets|templates|resources|examples)\/[\p{L}\p{N}_./-]*[\p{L}\p{N}_]\.[a-zA-Z]\w{0,5}(?![\w/*{<-])/gu
// Addresses, anchors, absolute paths, and anything with a blank to fill in.
const NOT_A_FILE =
  /^(?:[a-z][\w+.-]*:|[#/~@]|www\.)|[{}<>$*|"'`…]|\.{3}|(?:^|\/)path\/to\/|^[\w.-]+\.(?:com|org|net|io)(?:\/|$)/i
const LOOKS_LIKE_A_PATH = /\.[a-z]\w{0,7}$|\/$|^\.\.?\/|^(?:LICENSE|NOTICE|Makefile|Dockerfile)$/i
const ILLUSTRATES =
  /\b(?:e\.g\.|for example|such as|would|examples?\**:|creates?|generates?|save to|write to)|例如|比如|示例|创建|生成/i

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
    return near && `${dir}/${near.name}`
  }

  for (const [index, { text, literal }] of lines.entries()) {
    const line = index + 1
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
        reported.add(path)
      }
    }
    if (!rest.includes('/')) continue
    for (const { 0: path, 1: folder = '', index: start } of rest
      .replaceAll(/\]\([^()]*\)/g, blank)
      .matchAll(MENTION)) {
      const isOwnFolder = folders.spelling(root, folder) !== undefined
      // A `scripts/` that the skill lacks is usually the user's project's, as are paths in sample code.
      const isMeant = literal
        ? isOwnFolder && folder === 'scripts'
        : isOwnFolder || /^references|^scripts/.test(folder)
      if (!isMeant || isThere(path, line, start) || reported.has(path) || ILLUSTRATES.test(text)) continue
      if (isInAnotherSkill(path, `${lines[index - 1]?.text} ${text}`)) continue
      const actual = meantBy(path)
      result.faults.push(
        actual
          ? fault('missing-file', line, 'lint.mistypedFile', { path, actual })
          : fault('missing-mention', line, 'lint.missingMention', { path }),
      )
      reported.add(path)
    }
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
