import { message, type Message, type MessageCode, type MessageParams } from '#shared/messages.ts'

/** `strict` is a warning, and an error for a skill that is held to the strictest client. */
const LEVELS = {
  'entry-file': 'error',
  encoding: 'error',
  'front-matter': 'error',
  yaml: 'error',
  'field-type': 'error',
  'name-missing': 'error',
  'name-format': 'error',
  'name-length': 'error',
  'name-folder': 'error',
  'name-reserved': 'error',
  'description-missing': 'error',
  'description-length': 'error',
  'compatibility-length': 'error',
  'linked-entry': 'error',
  'missing-file': 'error',
  'file-case': 'error',
  unreadable: 'error',
  manifest: 'error',

  'unknown-field': 'strict',
  'metadata-type': 'strict',
  'description-cut': 'strict',
  'manual-only': 'strict',
  'nested-skill': 'strict',
  'name-shadows': 'strict',
  'missing-bundled': 'strict',

  'missing-mention': 'warning',
  'not-executable': 'warning',
  'argument-sign': 'warning',
  'shell-syntax': 'warning',
  todo: 'warning',
  contradiction: 'warning',
  length: 'warning',
  'principle-cap': 'warning',
  'card-incomplete': 'warning',
  'version-missing': 'warning',
} as const
export type Rule = keyof typeof LEVELS

const ABOUT_OTHER_FILES = new Set<string>([
  'missing-file',
  'missing-bundled',
  'file-case',
  'unreadable',
  'manifest',
] satisfies Rule[])

/** Whether an error makes the front matter invalid, or keeps some client from loading SKILL.md. */
export const isAboutLoading = ({ rule }: { rule: string }): boolean => !ABOUT_OTHER_FILES.has(rule)

export function severityOf(rule: Rule, strict = false): 'error' | 'warning' {
  const level = LEVELS[rule]
  return level === 'error' || (strict && level === 'strict') ? 'error' : 'warning'
}

/** A finding in one file, before it has a path and a severity. */
export interface Fault {
  rule: Rule
  line: number
  said: Message
  fixable: boolean
}

export const fault = (rule: Rule, line: number, code: MessageCode, params?: MessageParams): Fault => ({
  rule,
  line,
  said: message(code, params),
  fixable: false,
})
