import { isUtf8 } from 'node:buffer'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import { message, type MessageCode } from '#shared/messages.ts'
import type { Finding } from '#shared/model/skill.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import { readBytes } from '#core/foundation/disk/read.ts'
import { decodeText, endsLinesWithReturns, hasUtf8Mark } from '#core/foundation/disk/text.ts'
import { ENTRY_FILE } from './entry-file.ts'
import { readFrontMatter } from './front-matter.ts'

export interface SkillDocument {
  name: string
  description: string
  version: string | null
  /** The model is not offered it; a person starts it. */
  manualOnly: boolean
  /** Its authors do not offer it to others. */
  internal?: true
  body: string
  findings: Finding[]
}

export interface ParsedEntry {
  bytes: Buffer | null
  document: SkillDocument
}

const MAX_DESCRIPTION_CHARACTERS = 4000

const firstLineOf = (body: string): string => /\S.*/.exec(body)?.[0].replace(/^#+\s*/, '') ?? ''

/** Never throws: an imperfect skill still reads, with findings. `null` bytes stand for an oversized file. */
export function parseSkill(bytes: Uint8Array | null, folderName: string, entryFile: string): SkillDocument {
  const findings: Finding[] = []
  const report = (code: MessageCode): number =>
    findings.push({ line: 1, said: message(code, { file: entryFile }) })
  if (!bytes) {
    report('finding.tooLarge')
    return { name: folderName, description: '', version: null, manualOnly: false, body: '', findings }
  }

  const decoded = decodeText(bytes)
  const hasReturns = endsLinesWithReturns(decoded)
  const {
    fields,
    body,
    findings: faults,
  } = readFrontMatter(hasReturns ? decoded.replaceAll('\r', '\n') : decoded)
  const utf8 = isUtf8(bytes)
  if (!utf8) report('finding.notUtf8')
  if (hasUtf8Mark(bytes)) report('finding.byteOrderMark')
  if (hasReturns) report('finding.returnsOnly')
  if (entryFile !== ENTRY_FILE) report('finding.entryCase')
  findings.push(...faults)
  if (faults.length === 0) {
    if (!fields.get('name')) report('finding.noName')
    if (!fields.get('description')) report('finding.noDescription')
  }

  const unlessGarbled = (text = ''): string => (!utf8 && text.includes('\uFFFD') ? '' : text)
  return {
    name: unlessGarbled(fields.get('name')).slice(0, 200) || folderName,
    description: unlessGarbled(fields.get('description') || firstLineOf(body))
      .slice(0, MAX_DESCRIPTION_CHARACTERS)
      .trim(),
    version: fields.get('version') ?? fields.get('metadata.version') ?? null,
    manualOnly: fields.get('disable-model-invocation')?.toLowerCase() === 'true',
    ...(fields.get('metadata.internal')?.toLowerCase() === 'true' && { internal: true }),
    body,
    findings,
  }
}

/** `null` if the file is too large to read as text. */
export function readEntryBytes(file: string, size = targetAt(file)?.size ?? 0): Buffer | null {
  return size > MAX_TEXT_BYTES ? null : readBytes(file)
}

/** About four characters a token, and one a token for Chinese. */
export function estimateTokens(text: string): number {
  const wide = text.match(/[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]/g)?.length ?? 0
  return Math.ceil((text.length - wide) / 4 + wide)
}
