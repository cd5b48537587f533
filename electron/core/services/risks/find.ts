import { isUtf8 } from 'node:buffer'
import { message } from '#shared/messages.ts'
import type { Risk } from '#shared/model/sources.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { abridge, decodeText, hasUtf8Mark } from '#core/foundation/disk/text.ts'
import { CueFinder } from './cue-finder.ts'
import { Passage } from './passage.ts'
import { credentialRules } from './rules-credentials.ts'
import { downloadRules } from './rules-download.ts'
import { hiddenRule } from './rules-hidden.ts'
import { overrideRules } from './rules-override.ts'
import { toolRules } from './rules-tools.ts'
import type { Rule, Verdict } from './rules.ts'
import { isScript } from './scripts.ts'

const MAX_OF_ONE_SEVERITY = 20
const EXCERPT_LENGTH = 200
const NEWLINE = 0x0a

const finder = new CueFinder([
  ...downloadRules,
  ...credentialRules,
  hiddenRule,
  ...overrideRules,
  ...toolRules,
])

interface Found {
  rule: Risk['rule']
  passage: Passage
  verdict: Verdict
}

/** The text as UTF-8, or nothing for a binary file. A stray NUL does not make a script or a document binary. */
function textBytesOf(path: string, bytes: Buffer): Buffer | undefined {
  const mark = bytes.length >= 2 ? bytes.readUInt16BE() : 0
  if (mark === 0xfffe || mark === 0xfeff) return Buffer.from(decodeText(bytes))
  if (hasUtf8Mark(bytes)) return bytes.subarray(3)
  if (!bytes.subarray(0, 8000).includes(0) || isUtf8(bytes) || /\.md$/i.test(path)) return bytes
  return isScript(path, 0) && !bytes.subarray(0, bytes.indexOf(NEWLINE) + 1 || 80).includes(0)
    ? bytes
    : undefined
}

/** Judges each passage that has a cue, keeping the worst verdict of each rule on it. */
function judgePassages(path: string, bytes: Buffer): Found[] {
  const all: Found[] = []
  const judged = new Set<Rule>()
  let passage: Passage | undefined
  finder.scan(bytes, (rule, offset) => {
    const at = bytes[offset] === NEWLINE ? offset + 1 : offset
    if (!passage || at > passage.end) {
      passage = new Passage(path, bytes, at)
      judged.clear()
    }
    if (judged.has(rule)) return
    judged.add(rule)
    const verdict = rule.judge(passage)
    if (!verdict) return
    const same = all.slice(-judged.size).find((each) => each.passage === passage && each.rule === rule.name)
    if (!same) all.push({ rule: rule.name, passage, verdict })
    else if (same.verdict.severity === 'caution' && verdict.severity === 'serious') same.verdict = verdict
  })
  return all
}

/** Tag characters are shown as the letters that a model reads them as. */
const spellOut = (text: string): string =>
  text
    .replaceAll(/[\u{e0020}-\u{e007e}]+/gu, (tags) => {
      const letters = tags.replaceAll(/./gu, (tag) => String.fromCodePoint((tag.codePointAt(0) ?? 0) & 0x7f))
      return `<hidden: ${letters}>`
    })
    .replaceAll(
      /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u{e0000}-\u{e01ef}]|[\ufe00-\ufe0d]/gu,
      (hidden) => `<U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`,
    )

function excerptOf(text: string, at: number): string {
  const from = text.length > EXCERPT_LENGTH ? Math.max(0, at - 40) : 0
  const spelled = spellOut(text.slice(from, from + 4 * EXCERPT_LENGTH).toWellFormed())
  return `${from > 0 ? '…' : ''}${abridge(spelled, EXCERPT_LENGTH)}`
}

function lineAt(bytes: Buffer, offset: number): number {
  let line = 1
  for (let at = bytes.indexOf(NEWLINE); at >= 0 && at < offset; at = bytes.indexOf(NEWLINE, at + 1)) line++
  return line
}

const identityOf = ({ rule, passage, verdict }: Found): string =>
  [rule, verdict.severity, passage.text, verdict.evidence ?? ''].join('\0')

/** Past the limit, one finding stands for the rest: its key changes with any of them, so none slips in unseen. */
function risksOf(path: string, bytes: Buffer, found: Found[]): Risk[] {
  const distinct = [...Map.groupBy(found, identityOf)]
  return distinct.slice(0, MAX_OF_ONE_SEVERITY).flatMap(([identity, [first]], index) => {
    if (!first) return []
    const { rule, passage, verdict } = first
    const rest = index === MAX_OF_ONE_SEVERITY - 1 ? distinct.slice(MAX_OF_ONE_SEVERITY) : []
    const said = message(verdict.code)
    return {
      key: hashOf([path, identity, ...rest.map(([other]) => other)].join('\n')).slice(0, 16),
      rule,
      severity: verdict.severity,
      path,
      line: lineAt(bytes, passage.start),
      excerpt: excerptOf(passage.text, verdict.at),
      said: rest.length > 0 ? message('risk.andMore', { what: said, count: rest.length }) : said,
    }
  })
}

/** The risks in one file of a skill, by line. `path` is relative to the skill, with forward slashes. */
export function findRisks(path: string, bytes: Buffer): Risk[] {
  const text = textBytesOf(path, bytes)
  const found = text ? judgePassages(path, text) : []
  if (!text || found.length === 0) return []
  return [...Map.groupBy(found, ({ verdict }) => verdict.severity).values()]
    .flatMap((group) => risksOf(path, text, group))
    .sort((a, b) => a.line - b.line)
}
