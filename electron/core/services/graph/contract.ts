import { posix } from 'node:path'
import { outline, type OutlineLine } from '#shared/markdown.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import { manifestAmong } from '#core/kernel/manifests/past-versions.ts'
import { frontMatterOf, lengthOfBlock } from './declarations.ts'
import { fieldsIn, fieldsOfFile, propertiesOf, type Fields } from './fields.ts'

/** Reads one of a skill's files by its relative path; `null` if there is no such text. */
export type ReadFile = (path: string) => string | null

/** What a skill says that it produces. */
export interface OutputContract {
  /** The lines of SKILL.md that say so. */
  lines: string[]
  formats: string[]
  fields: Fields
  /** The text of each schema and template, by path. */
  files: Map<string, string>
  /** Of a runnable skill. */
  manifest: Manifest | null
}

const SHAPE =
  'formats?|schemas?|structure|templates?|fields|shape|contract|spec(?:ification)?|examples?|requirements?|values?|files?'
const TITLE = `(?:(?:required|expected|final|example|sample|json|csv|structured|the) )*(?:(?:outputs?|returns?|deliverables?)(?: (?:${SHAPE}))?|(?:response|report|result|data)s? (?:${SHAPE})|what (?:it|this skill) (?:returns|produces|outputs))|(?:预期|最终)?(?:输出|返回|产出|交付)(?:格式|规范|结构|字段|结果|示例|要求|模板|内容|值|物)?|(?:响应|报告|结果|数据)(?:格式|结构|字段|模板|示例|参数)`
const HEADING = new RegExp(
  `^(?:.*[:：] ?|inputs? (?:and|&|/) |输入[与和/]?)?(?:${TITLE})\\s*(?:$|[:：(（]|[-–—&] |and )`,
  'i',
)
const LABEL = new RegExp(`^(?:${TITLE})\\s*[:：]`, 'i')
const SENTENCE =
  /^(?:(?:it|this skill|the (?:skill|script)|always) )?(?:returns?|outputs?|produces?|emits?|prints?|writes?|responds?|the output is)\b|^(?:本技能|脚本)?(?:以.{1,12})?(?:输出|返回)/i
const FORMAT = /(?<![a-z])(?:jsonl|ndjson|json|csv|tsv|ya?ml|xml|html|markdown|parquet|xlsx|toml)(?![a-z])/gi
const DECLARED = /^\s*(?:outputs?(?:[-_]?(?:format|schema|fields))?|returns|produces|输出)\s*[:：]/i
const FILE =
  /(?<![\p{L}\p{N}_./-])(?:\.\/)?(?:[\p{L}\p{N}_-]+\/)*[\p{L}\p{N}_][\p{L}\p{N}_.-]*\.(?:json|ya?ml|md|csv|tsv|xsd|xml|html|txt|j2|jinja2?|tmpl|hbs|proto)\b/gu
const SHAPES_OUTPUT = /schema|template|output|模板|输出/i
const MAX_LINE = 4000

const bare = (text: string): string =>
  text.replaceAll(/[*_`]/g, '').replace(/^(?:[^\p{L}]|[一二三四五六七八九十]+、)+/u, '')

/** "Output:", or a sentence such as "Returns JSON with `day`". "Return to step 2" is neither. */
function leadsIn(line: string, words: string): boolean {
  if (LABEL.test(words)) return true
  if (!SENTENCE.test(words)) return false
  const showsFormat = line.search(FORMAT) >= 0 && /`|[:：]\s*$/.test(line)
  return showsFormat || /\b(?:fields|columns|keys)\b|字段/.test(line)
}

/** A lead-in's own line, with the list, table or code that follows it. */
function lengthOfPassage(lines: OutlineLine[], start: number): number {
  const depth = /^\s*(?:[-*+]|\d+\.)\s/.exec(lines[start]?.text ?? '')?.[0].length ?? 0
  let end = start + 1
  for (; end < lines.length; end++) {
    const { text = '', literal } = lines[end] ?? {}
    if (literal || text.trim() === '') continue
    if (text.search(/\S/) < depth || !/^\s*(?:[-*+] |\d+\. |\||[{}[\]"])|^\s{2}/.test(text)) break
  }
  return end - start
}

function lengthOfSection(lines: OutlineLine[], start: number, level: number): number {
  let end = start + 1
  while (end < lines.length && (lines[end]?.heading?.level ?? Infinity) > level) end++
  return end - start
}

function outputLines(lines: OutlineLine[]): string[] {
  const frontMatter = frontMatterOf(lines)
  const found = frontMatter.flatMap((text, index) =>
    DECLARED.test(text) ? frontMatter.slice(index, index + 1 + lengthOfBlock(frontMatter, index)) : [],
  )
  for (let index = 0; index < lines.length; index++) {
    const { text = '', literal, heading } = lines[index] ?? {}
    if (literal) continue
    const words = bare((heading?.title ?? text).slice(0, MAX_LINE))
    if (heading ? !HEADING.test(words) : !leadsIn(text, words)) continue
    const length = heading ? lengthOfSection(lines, index, heading.level) : lengthOfPassage(lines, index)
    found.push(...lines.slice(heading ? index + 1 : index, index + length).map((line) => line.text))
    index += length - 1
  }
  // A comment says nothing of the output, and the date of the last change is one.
  return found
    .filter((text) => text.trim() !== '' && !/^\s*<!--.*-->\s*$/.test(text))
    .map((text) => text.slice(0, MAX_LINE))
}

const pathsIn = (lines: string[]): string[] =>
  lines.flatMap((line) => line.slice(0, MAX_LINE).match(FILE) ?? []).map((path) => posix.normalize(path))

export function contractOf(text: string, read: ReadFile): OutputContract {
  const all = outline(text)
  const lines = outputLines(all)
  const elsewhere = pathsIn(all.map((line) => line.text)).filter(
    (path) => SHAPES_OUTPUT.test(path) && !/input|request|config|输入/i.test(path),
  )
  const files = new Map<string, string>()
  for (const path of new Set([...pathsIn(lines), ...elsewhere])) {
    const content = /^(?:skill|lessons)\.md$/i.test(posix.basename(path)) ? null : read(path)
    if (content !== null) files.set(path, content)
  }
  const formats = (lines.join('\n').match(FORMAT) ?? []).map((format) =>
    format.toUpperCase().replace('YML', 'YAML'),
  )
  const manifest = manifestAmong(read)
  const fields = new Map([
    ...[...files].flatMap(([path, content]) => [...fieldsOfFile(path, content)]),
    ...fieldsIn(lines),
    ...propertiesOf(manifest?.outputs),
  ])
  return { lines, formats: [...new Set(formats)].sort(), fields, files, manifest }
}

export const hasContract = ({ lines, files, manifest }: OutputContract): boolean =>
  lines.length + files.size > 0 || manifest !== null
