import type { OutlineLine } from '#shared/markdown.ts'

/** The lines between the front matter's rules. The first is line 2 of the file. */
export function frontMatterOf(lines: OutlineLine[]): string[] {
  if (!lines[0]?.literal || lines[0].text.trimEnd() !== '---') return []
  const end = lines.findIndex(({ text }, index) => index > 0 && text.trimEnd() === '---')
  return lines.slice(1, end).map(({ text }) => text)
}

const indentOf = (line: string): number => line.search(/\S|$/)

/** How many of the lines after `start` belong to its key. A list may stand at the key's own depth. */
export function lengthOfBlock(lines: string[], start: number): number {
  const depth = indentOf(lines[start] ?? '')
  const end = lines.findIndex(
    (line, index) =>
      index > start && line.trim() !== '' && indentOf(line) + Number(/^\s*- /.test(line)) <= depth,
  )
  return (end < 0 ? lines.length : end) - start - 1
}

const KEYS =
  '(?:(?:required?s?|related|sub|uses)[-_]?)?skills|depends(?:[-_]?on)?|(?:skill[-_]?)?dependencies|requires|uses|related|see[-_]?also|prerequisites|依赖(?:技能)?|相关技能'
const KEY = new RegExp(`^\\s*["']?(?:${KEYS})["']?\\s*[:：]\\s*(?![\\s{])(.*)`, 'i')
const INLINE_LIST = new RegExp(`[{,]\\s*["']?(?:${KEYS})["']?\\s*:\\s*(\\[[^\\]]*\\])`, 'gi')
const ITEM = /^\s*- (?:(?:name|skill|id): )?(.*)/

const namesIn = (value: string): string[] =>
  value
    .replace(/(?:^|\s)#.*/, '')
    .split(/[,，、]/)
    .map((item) => item.replaceAll(/[[\]"']/g, '').trim())
    // As in `plugin:name`, `../name` or `name@1.2`.
    .map((item) => item.replace(/^\S*[:/](?=\S)/, '').replace(/(?<=.)@.*/, ''))
    .filter(Boolean)

/**
 * The names that front matter lists as dependencies, at any depth. It goes by lines, because much front matter is
 * not strict YAML. What `requires` holds under another key, such as `bins`, is not a skill.
 */
export function declaredNames(frontMatter: string[]): { name: string; line: number }[] {
  return frontMatter.flatMap((text, index) => {
    const at = (offset: number, value = '') =>
      namesIn(value).map((name) => ({ name, line: index + 2 + offset }))
    const value = KEY.exec(text)?.[1]
    if (value === undefined) return [...text.matchAll(INLINE_LIST)].flatMap(([, list]) => at(0, list))
    const block = frontMatter.slice(index + 1, index + 1 + lengthOfBlock(frontMatter, index))
    if (value.startsWith('[')) return [value, ...block].flatMap((line, offset) => at(offset, line))
    if (namesIn(value).length > 0) return at(0, value)
    const first = block.find((line) => !/^\s*(?:#|$)/.test(line)) ?? ''
    return block.flatMap((line, offset) =>
      indentOf(line) === indentOf(first) ? at(offset + 1, ITEM.exec(line)?.[1]) : [],
    )
  })
}
