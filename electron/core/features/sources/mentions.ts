// Finds the paths in a skill's pages and scripts that may lead out of its folder.
import { namedPaths } from '#core/foundation/skill-text/named-paths.ts'

export interface Mention {
  /** Where it starts in the text, with the plugin's variable if it has that. */
  start: number
  /** What stands before the path: the plugin's variable and a slash, or nothing. */
  lead: string
  /** The ways to read where the path ends, likeliest first. */
  readings: string[]
  /** `skill` follows a variable for the skill's folder. `bare` starts with neither a variable nor a dot. */
  base: 'plain' | 'skill' | 'plugin' | 'bare'
  place: 'link' | 'prose' | 'commands' | 'hook' | 'script'
}

const PLUGIN_VARIABLE = String.raw`\$(?:\{CLAUDE_PLUGIN_ROOT(?::-[^}]{0,100})?\}|CLAUDE_PLUGIN_ROOT\b)`
const PATH = new RegExp(
  String.raw`(?:(?<lead>${PLUGIN_VARIABLE}(?:"?/)?)|(?<![\w.-])(?=\.\.?/))(?<path>[\p{L}\p{N}_.@%+/-]{0,300})`,
  'gu',
)
const MAY_HAVE_PATH = /\.\/|PLUGIN_ROOT/
/** Every added file is searched, and few of its lines have one of these. */
const PAGE_CUE = /\/|\]\(|PLUGIN_ROOT|```|~~~/
const AFTER_SKILL_VARIABLE = /(?:SKILL[-_]?(?:DIR|ROOT|PATH)|baseDir)[}>]{0,2}"?\/$/i
const LINK_START = /(?:\]\(\s*<?|^ {0,3}\[[^\]]+\]:\s+)$/
const LINKED_PAGE = /(?<=\]\()[\p{L}\p{N}_][\p{L}\p{N}_.%-]{0,100}\.\w{1,5}(?=[)#\s])/gu
const FENCE = /^\s*(`{3,}|~{3,})\s*([\w+#!-]*)[^`]*$/
const COMMANDS = /^(?:|!|(?:ba|z)?sh|shell|console|te?xt|powershell|pwsh|ps1|cmd|dot|mermaid)$/i
const CLOSERS: Record<string, string> = { '<': '>', '`': '`', '"': '"', "'": "'" }

function readingsAt(line: string, start: number, path: string, opener: string): string[] {
  // `guides/{topic}.md` may be any file of that folder.
  if (/^[{<*$]/.test(line.slice(start + path.length)) && !/\.\w+$/.test(path))
    return [path.slice(0, path.lastIndexOf('/') + 1)]
  const end = CLOSERS[opener] ? line.indexOf(CLOSERS[opener], start) : -1
  const quoted = end > start + path.length && end < start + 300 ? line.slice(start, end) : undefined
  // Chinese goes on after a path without a space. With the `i` flag, `s` and `k` would count as non-ASCII.
  const beforeWords = /^.*?\w\.[A-Za-z\d]+(?=\P{ASCII})/u.exec(path)?.[0]
  return [beforeWords ?? path.replace(/(?<=[^./])\.+$/, ''), quoted ?? []].flat()
}

function mentionsInLine(line: string, offset: number, place: Mention['place']): Mention[] {
  const placeAt = (index: number): Mention['place'] =>
    place === 'prose' && LINK_START.test(line.slice(Math.max(0, index - 100), index)) ? 'link' : place
  const found = (MAY_HAVE_PATH.test(line) ? [...line.matchAll(PATH)] : []).flatMap(
    ({ index, groups: { lead = '', path = '' } = {} }): Mention[] => {
      const before = line.slice(Math.max(0, index - 40), index)
      const followsFolder = !lead && before.endsWith('/')
      const base = lead ? 'plugin' : AFTER_SKILL_VARIABLE.test(before) ? 'skill' : 'plain'
      // In a script, a variable before the path is taken for the script's own folder.
      const followsVariable = place === 'script' && /(?:[})"'`]|\$\w+)\/$/.test(before)
      if (followsFolder && base === 'plain' && !followsVariable) return []
      const readings =
        lead && !lead.endsWith('/') ? [''] : readingsAt(line, index + lead.length, path, before.slice(-1))
      return [{ start: offset + index, lead, readings, base, place: placeAt(index) }]
    },
  )
  const linked = Array.from(line.includes('](') ? line.matchAll(LINKED_PAGE) : [], ({ 0: path, index }) => ({
    path,
    start: index,
    base: 'plain',
  }))
  const bare = (place === 'script' ? [] : [...namedPaths(line), ...linked])
    .filter(({ base, path }) => base === 'plain' && !path.startsWith('.'))
    .map(({ start, path }): Mention => ({
      start: offset + start,
      lead: '',
      readings: [path],
      base: 'bare',
      place: placeAt(start),
    }))
  return [...found, ...bare].sort((a, b) => a.start - b.start)
}

/** The lines that have a `cue`, and all that start before `allUntil`. */
function* linesWith(text: string, cue: RegExp, allUntil: number): Generator<{ line: string; index: number }> {
  const [cues, rest] = [new RegExp(cue, 'g'), /[^\r\n]*/y]
  for (let end = 0; end < text.length; end = rest.lastIndex + 1) {
    cues.lastIndex = end
    let index = end < allUntil ? end : cues.exec(text)?.index
    if (index === undefined) return
    while (index > end && text[index - 1] !== '\n' && text[index - 1] !== '\r') index--
    rest.lastIndex = index
    yield { line: rest.exec(text)?.[0] ?? '', index }
  }
}

/** In the order of the text. Sample code in a page is about the reader's project, so it is passed over. */
export function mentionsIn(text: string, isScript: boolean): Mention[] {
  const mentions: Mention[] = []
  const headerEnd = isScript ? 0 : (/^\uFEFF?---\s*\n.*?\n---/s.exec(text)?.[0].length ?? 0)
  let fence: { mark: string; holdsCommands: boolean } | undefined
  let field = ''
  for (const { line, index } of linesWith(text, isScript ? MAY_HAVE_PATH : PAGE_CUE, headerEnd)) {
    const [, mark, language = ''] = (!isScript && FENCE.exec(line)) || []
    if (index < headerEnd) field = /^([\w-]+):/.exec(line)?.[1] ?? field
    if (mark && !fence) fence = { mark, holdsCommands: COMMANDS.test(language) }
    else if (mark && fence && !language && mark.startsWith(fence.mark)) fence = undefined
    else if (/\/|\]\(|PLUGIN_ROOT/.test(line) && fence?.holdsCommands !== false) {
      const inPage = index < headerEnd && field === 'hooks' ? 'hook' : fence ? 'commands' : 'prose'
      for (const mention of mentionsInLine(line, index, isScript ? 'script' : inPage)) mentions.push(mention)
    }
  }
  return mentions
}

export const pluginPathsIn = (page: string): string[] => [
  ...new Set(
    mentionsIn(page, false).flatMap(({ lead, readings }) => (lead ? lead + (readings[0] ?? '') : [])),
  ),
]

export const hasName = (path: string): boolean => /[\p{L}\p{N}]/u.test(path)

/** False for what may be only an example, or a place in the reader's project. */
export function isSurelyNeeded({ lead, base, place, readings: [path = ''] }: Mention): boolean {
  if (lead) return place !== 'script' || path !== ''
  return (
    hasName(path) &&
    (place === 'link' || base === 'skill' || (place !== 'script' && /\.(?:md|py|sh)$/.test(path)))
  )
}

/** The mention with `path` in place of `typed`, written in the same manner. */
export function respelled({ lead, base, place }: Mention, typed: string, path: string): string {
  const spelled =
    (typed.includes('%20') ? path.replaceAll(' ', '%20') : path || '.') + (typed.endsWith('/') ? '/' : '')
  // Claude Code gives a skill's hooks its folder as the plugin's root. In its text, the folder has a name of its own.
  if (lead)
    return (
      (place === 'hook' || place === 'script'
        ? lead
        : lead.replace(/^[^"]*?(?="?\/$)/, '${CLAUDE_SKILL_DIR}')) + spelled
    )
  const isRun = base === 'plain' && place !== 'link' && place !== 'prose'
  return isRun && !spelled.startsWith('.') ? `./${spelled}` : spelled
}
