import { z } from 'zod'
import { parseJson } from '#shared/json.ts'
import { message, type Message } from '#shared/messages.ts'
import type { LinkMode } from '#shared/model/targets.ts'
import { isReadable } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'

/** A source as another app recorded it. Nothing in it has been checked. */
export interface TheirSource {
  type: string
  location: string
  branch?: string | null | undefined
  folder?: string | null | undefined
  revision?: string | null | undefined
}

export interface TheirSkill {
  id: string
  /** Absolute, perhaps from before the library moved, or relative to `skills/`. */
  path: string
  tags: string[]
  note?: string | null | undefined
  source: TheirSource | undefined
}

export interface TheirPreset {
  id: string
  name: string
  /** In order. `offFor` names the tools that do not get the skill. */
  members: { skill: string; offFor: string[] }[]
}

export interface TheirTool {
  key: string
  name: string
  globalDir: string
  projectDir?: string | null | undefined
  mode: LinkMode
}

/** What another app has recorded, in one shape whichever app it is. */
export interface TheirRecords {
  path: string
  skills: TheirSkill[]
  presets: TheirPreset[]
  projects: string[]
  tools: TheirTool[]
  /** What could not be read. */
  skipped: Message[]
}

export function emptyRecords(path: string): TheirRecords {
  return { path, skills: [], presets: [], projects: [], tools: [], skipped: [] }
}

export const text = z.string().min(1)
export const optionalText = z.string().nullish()

/** The value if it has the shape, and otherwise a report that says where it is but not what it holds. */
export function checked<Value>(
  skipped: Message[],
  what: string,
  schema: z.ZodType<Value>,
  value: unknown,
): Value[] {
  const result = schema.safeParse(value)
  if (result.success) return [result.data]
  skipped.push(message('notice.takeoverUnreadable', { what }))
  return []
}

export function readJson(file: string): unknown {
  return isReadable(file) ? parseJson(textIfAny(file) ?? '') : undefined
}

export const position = z.number().catch(0)
export const inOrder = <Row extends { sort_order: number }>(rows: Row[]): Row[] =>
  rows.toSorted((a, b) => a.sort_order - b.sort_order)
