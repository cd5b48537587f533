import { parseJson } from '#shared/json.ts'
import type { ManifestInput } from '#shared/model/runnable.ts'

/** The value that a field's text stands for, or why it has none. An empty field has neither. */
export interface Reading {
  value?: unknown
  fault?: 'number' | 'json' | 'object'
}

const DECIMAL = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i

/** The values to pick from. A picked one is held as JSON, so that it keeps its type. */
export const choicesOf = (input: ManifestInput): unknown[] | undefined =>
  input.enum ?? (input.type === 'boolean' ? [true, false] : undefined)

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '')

export function initialText(input: ManifestInput, value = input.default): string {
  if (value === undefined) return ''
  return input.type === 'string' && !input.enum ? asText(value) : JSON.stringify(value)
}

/** Only reads. Whether the value is allowed is for the core to say. */
export function readField(input: ManifestInput, typed: string): Reading {
  const picked = choicesOf(input) !== undefined
  // A default that was deleted must not come back unseen.
  if (input.type === 'string' && !picked) return typed || input.default !== undefined ? { value: typed } : {}
  const text = typed.trim()
  if (!text) return {}
  if (!picked && (input.type === 'integer' || input.type === 'number')) {
    const value = Number(text)
    const exact =
      input.type === 'number' ? Number.isFinite(value) : Math.abs(value) <= Number.MAX_SAFE_INTEGER
    return DECIMAL.test(text) && exact ? { value } : { fault: 'number' }
  }
  const value = parseJson(text)
  if (value === undefined) return { fault: 'json' }
  return input.type === 'object' && !text.startsWith('{') ? { fault: 'object' } : { value }
}
