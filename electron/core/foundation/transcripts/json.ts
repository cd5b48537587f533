import { parseJson } from '#shared/json.ts'

// Transcript formats are undocumented and change, so a field of the wrong type reads as absent.
export type Fields = Readonly<Record<string, unknown>>

export const fields = (value: unknown): Fields =>
  typeof value === 'object' && value !== null ? (value as Fields) : {}

export const list = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : [])

export const text = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined

export function time(value: unknown): number | undefined {
  const at = Date.parse(text(value) ?? '')
  return Number.isNaN(at) ? undefined : at
}

export const parseFields = (json: Buffer | string): Fields => fields(parseJson(json.toString()))

/** Message content is either a string or a list of blocks. */
export const textsOf = (content: unknown): string[] =>
  typeof content === 'string' ? [content] : list(content).flatMap((block) => text(fields(block).text) ?? [])
