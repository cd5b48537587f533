import { z } from 'zod'
import { MAX_TEXT_BYTES } from '../limits.ts'
import type { ChangeResult } from '../model/plan.ts'

export interface Command<Input extends z.ZodType, Result> {
  input: Input
  /** Never set: it only carries the result type. */
  result?: Result
}

/** A process uses few of the commands, so a schema is put together only when it is asked for. */
function declared<Shape extends z.ZodRawShape>(shape: Shape) {
  let schema: z.ZodObject<Shape, z.core.$strict> | undefined
  return {
    get input() {
      return (schema ??= z.strictObject(shape))
    },
  }
}

/** A command that is not an operation: it reads, or it updates settings and derived data. */
export const query =
  <Result>() =>
  <Shape extends z.ZodRawShape>(shape: Shape): Command<z.ZodObject<Shape, z.core.$strict>, Result> =>
    declared(shape)

const changeOptions = {
  dryRun: z.boolean().optional(),
  /** A person agrees to the plan's `consents`. */
  confirm: z.boolean().optional(),
  /** The digest of the plan that was shown. If the plan has changed since, nothing is applied. */
  expectedPlan: z.string().optional(),
  reason: z.string().trim().max(2000).optional(),
}
export type ChangeOptions = z.infer<z.ZodObject<typeof changeOptions>>

/** A command that runs as an operation: planned, journalled, logged and undoable. */
export function change<Shape extends z.ZodRawShape>(shape: Shape) {
  const command = declared({ ...changeOptions, ...shape })
  return command as Command<typeof command.input, ChangeResult>
}

export const label = z.string().trim().min(1).max(100)
export const skillId = z.string().min(1)
export const skillIds = z.array(skillId).min(1)
/** Absolute, or starting with `~`. */
export const diskPath = z.string().min(1).max(4096)
/** A folder, a `.zip` or `.skill` file, `owner/repo`, or a git URL; `#ref` pins a branch, tag or commit. */
export const sourceText = z.string().trim().min(1).max(4096)
export const fileText = z.string().max(MAX_TEXT_BYTES)
