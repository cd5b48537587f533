import { message, type MessageCode, type MessageParams } from '#shared/messages.ts'
import type { ReadyFinding } from '#shared/model/ready.ts'

export interface TextFile {
  path: string
  text: string
}

export interface Source extends TextFile {
  language: 'python' | 'node' | 'other'
  /** The text with comments, docstrings and regular expression literals blanked out. */
  code: string
  /** `code` with the insides of strings blanked out too. */
  bare: string
}

export const finding = (
  severity: ReadyFinding['severity'],
  { path, line = 1 }: { path: string; line?: number },
  code: MessageCode,
  params?: MessageParams,
): ReadyFinding => ({ severity, path, line, said: message(code, params) })

export function placeIn({ path, text }: TextFile, index: number): { path: string; line: number } {
  let line = 1
  for (let end = text.indexOf('\n'); end >= 0 && end < index; end = text.indexOf('\n', end + 1)) line++
  return { path, line }
}

const QUOTED = String.raw`"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'[^'\\\n]*(?:\\[^][^'\\\n]*)*'`
const TRIPLE = String.raw`"""[^]*?"""|'''[^]*?'''`
const DOCSTRING = String.raw`(?=r?["']{3})(?<=^[ \t]*)(?<![(,[=]\s*)r?(?:${TRIPLE})`
const REGEX = String.raw`(?=/)(?<=(?:^|[(,=:[!&|?{;>]|return)\s*)/(?:\\.|\[(?:\\.|[^\]\\\n]){0,500}\]|[^/\\\n[]){1,2000}/`
const TOKENS = {
  python: new RegExp(`(#.*|${DOCSTRING})|${TRIPLE}|${QUOTED}`, 'gm'),
  node: new RegExp(
    String.raw`(^#!.*|//.*|/\*[^]*?\*/|${REGEX})|${QUOTED}|\x60(?:\\[^]|[^\x60\\])*\x60`,
    'gm',
  ),
  other: new RegExp(String.raw`((?<!\S)#.*)|${QUOTED}`, 'gm'),
}

export function languageOf({ path, text }: TextFile): Source['language'] {
  if (/\.pyw?$/i.test(path) || /^#!.*\bpython/.test(text)) return 'python'
  return /\.[cm]?[jt]sx?$/i.test(path) || /^#!.*\bnode\b/.test(text) ? 'node' : 'other'
}

export const blank = (text: string): string => text.replaceAll(/[^\n]+/g, ({ length }) => ' '.repeat(length))

/** Every character keeps its place, so an index into one form is an index into all. */
export function sourceOf(file: TextFile): Source {
  const language = languageOf(file)
  const without = (string: (token: string) => string): string =>
    file.text.replaceAll(TOKENS[language], (token, aside?: string) => (aside ? blank(token) : string(token)))
  return {
    ...file,
    language,
    code: without((token) => token),
    bare: without((token) => `"${blank(token.slice(2))}"`),
  }
}

/** The matches that start in code, and not inside a string. */
export const matchesInCode = ({ code, bare }: Source, pattern: RegExp): RegExpExecArray[] =>
  [...code.matchAll(pattern)].filter(({ index }) => bare[index] === code[index])
