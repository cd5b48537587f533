import { parseDocument } from 'yaml'
import { message, type Message, type MessageCode } from '#shared/messages.ts'
import { findPrinciples, MAX_PRINCIPLES } from '#shared/principles.ts'
import { SKILL_RULES } from '#core/foundation/clients/skill-rules.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { estimateTokens, parseSkill, type SkillDocument } from '#core/foundation/skill-text/document.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { skillFileText } from '#core/kernel/manifests/read.ts'
import { fieldFaults, lineOf } from './fields.ts'
import { mendFrontMatter } from './mend.ts'
import { fault, type Fault, type Rule } from './rules.ts'
import type { LintSubject } from './targets.ts'

const [MAX_LINES, MAX_TOKENS] = [500, 5000]

const RULE_OF: Partial<Record<MessageCode, Rule>> = {
  'finding.tooLarge': 'entry-file',
  'finding.entryCase': 'entry-file',
  'finding.notUtf8': 'encoding',
  'finding.byteOrderMark': 'encoding',
  'finding.noName': 'name-missing',
  'finding.noDescription': 'description-missing',
  'finding.wideColon': 'yaml',
  'finding.noSpace': 'yaml',
  'finding.notStrictYaml': 'yaml',
}

function yamlCause(head: string[]): Message | undefined {
  const source = head
    .slice(1)
    .join('\n')
    .replace(/\n---\s*$/, '')
  const [error] = parseDocument(source, { schema: 'failsafe', prettyErrors: false }).errors
  // The usual mistake is a colon in an unquoted value, for which the parser's words would not help.
  return error && error.code !== 'BLOCK_AS_IMPLICIT_KEY'
    ? message('lint.yaml', { cause: error.message })
    : undefined
}

function sizeFaults(text: string, body: string): Fault[] {
  const faults: Fault[] = []
  const [lines, tokens] = [text.trimEnd().split('\n').length, estimateTokens(body)]
  if (lines > MAX_LINES || tokens > MAX_TOKENS)
    faults.push(
      fault('length', 1, 'lint.length', { lines, tokens, maxLines: MAX_LINES, maxTokens: MAX_TOKENS }),
    )
  const principles = /principles|原[则則]/i.test(text) ? findPrinciples(text) : []
  const over = principles[MAX_PRINCIPLES]
  if (over)
    faults.push(
      fault('principle-cap', over.first + 1, 'lint.principleCap', {
        count: principles.length,
        limit: MAX_PRINCIPLES,
      }),
    )
  return faults
}

interface Entry {
  /** `null` for an oversized file. */
  bytes: Uint8Array | null
  /** The same, with plain line feeds. */
  text: string
  subject: LintSubject
}

function readingFaults({ bytes, text, subject }: Entry, document: SkillDocument, head: string[]): Fault[] {
  return document.findings.map(({ line, said }) => {
    const rule = RULE_OF[said.code] ?? 'front-matter'
    const isMended = (): boolean => {
      if (rule === 'encoding' || rule === 'entry-file') return true
      const mended = mendFrontMatter(text, subject.linkName)
      return (
        mended !== text &&
        rule !== 'description-missing' &&
        (rule !== 'name-missing' || readFrontMatter(mended).fields.has('name'))
      )
    }
    const fixable = bytes !== null && editableText(bytes) !== null && isMended()
    return { rule, line, said: (said.code === 'finding.notStrictYaml' && yamlCause(head)) || said, fixable }
  })
}

/** Some clients ignore what front matter says of this, and want a file of their own. */
const manualOnlyFaults = (root: string, line: number): Fault[] =>
  SKILL_RULES.flatMap(({ client, manualOnly }) => {
    if (!manualOnly || manualOnly.pattern.test(skillFileText(root, manualOnly.file) ?? '')) return []
    return fault('manual-only', line, 'lint.manualOnly', {
      client,
      file: manualOnly.file,
      setting: manualOnly.setting,
    })
  })

/** What is wrong with a SKILL.md by itself, leaving aside the files that it names. */
export function entryFaults(entry: Entry): Fault[] {
  const { bytes, text, subject } = entry
  const { entryFile, linkName } = subject
  const document = parseSkill(bytes, linkName, entryFile)
  const { fields, body, findings } = readFrontMatter(text)
  const head = text.slice(0, text.length - body.length).split('\n')
  const faults = [
    ...readingFaults(entry, document, head),
    ...fieldFaults(fields, head, linkName, findings.length === 0),
    ...sizeFaults(text, body),
  ]
  if (document.manualOnly)
    faults.push(...manualOnlyFaults(subject.path, lineOf(head, 'disable-model-invocation')))
  if (fields.size > 0 && !document.version) faults.push(fault('version-missing', 1, 'lint.versionMissing'))
  return faults
}
