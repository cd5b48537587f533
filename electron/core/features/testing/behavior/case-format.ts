import { posix } from 'node:path'
import { z } from 'zod'
import { turnCount } from '#shared/commands/testing.ts'
import { causeOf } from '#shared/errors.ts'
import { USUAL_TOOLS, WEB_TOOLS } from '#core/foundation/clients/common/recipe.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import { compilePattern } from '#core/foundation/disk/patterns.ts'
import { misspelt, nearestField } from '../common/fields.ts'

const SET_UP = new Set([
  '.git',
  '.mcp.json',
  ...clientsWith('tests').flatMap(({ tests }) => tests.projectFolders),
])

/** What agents read their settings, hooks and skills from. A case may not plant these. */
export const isAgentSetUp = (path: string): boolean => SET_UP.has(path.replace(/\/[^]*/, '').toLowerCase())

export const isCaseFile = (path: string): boolean =>
  /^(?:(?:evals|tests)\/(?:evals|triggers?(?:_cases)?)\.(?:json|ya?ml)|tests\/behavior\/[^/]+\.ya?ml)$/i.test(
    path,
  )

export const plainPath = (path: string): string =>
  posix.normalize(path.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '')

const words = z.string().trim().min(1)

const staysInside = (path: string): boolean => !/^(?:\/|[a-z]:|\.\.?(?:\/|$))|\0/i.test(plainPath(path))
const OUTSIDE = 'must be a relative path that stays inside the folder'

const pattern = z.string().superRefine((text, context) => {
  try {
    compilePattern(text)
  } catch (error) {
    context.addIssue({ code: 'custom', message: causeOf(error) })
  }
})

const RUN_FIELDS = ['allowed_tools', 'max_turns']

const checkFields = {
  skillUsed: z.boolean().optional(),
  tools: z.array(words).optional(),
  outputMatches: pattern.refine(Boolean, 'is empty').optional(),
  outputSchema: z.record(z.string(), z.json()).optional(),
  files: z
    .record(z.string(), pattern)
    .superRefine((files, context) => {
      for (const path of Object.keys(files).filter((each) => !staysInside(each)))
        context.addIssue({ code: 'custom', path: [path], message: OUTSIDE })
    })
    .optional(),
  script: z
    .union([words, z.array(z.union([z.string(), z.number().transform(String)])).min(1)], {
      error: 'must be a path, or a list of words',
    })
    .optional(),
  maxCostUsd: z.number().nonnegative().optional(),
  maxSeconds: z.number().positive().optional(),
}
export const CHECK_FIELDS = Object.keys(checkFields)

const oneOf = (typed: string, known: string[]): string => {
  const meant = nearestField(typed, known)
  return meant ? `should be "${meant}"` : `is not one of ${known.join(', ')}`
}

/** Strict, because a misspelt check would otherwise pass without a word. */
const checks = z.strictObject(checkFields, {
  error: (issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys
          .map(
            (key) =>
              `"${key}" ${misspelt(key, RUN_FIELDS) ? `belongs beside "prompt", as "${misspelt(key, RUN_FIELDS)}"` : oneOf(key, CHECK_FIELDS)}`,
          )
          .join('; ')
      : undefined,
})

const TOOLS = [...USUAL_TOOLS, ...WEB_TOOLS]
const tool = z
  .string()
  .transform((typed) => TOOLS.find((each) => each.toLowerCase() === typed.trim().toLowerCase()) ?? typed)
  .refine((name) => TOOLS.includes(name), {
    error: ({ input }) => `"${String(input)}" is not one of ${TOOLS.join(', ')}`,
  })

const statements = z
  .array(
    z.union([words, z.object({ text: words }).transform(({ text }) => text)], {
      error: 'must be text; in YAML, put it in quotes if it holds ": "',
    }),
  )
  .nullish()

export const caseFormat = z.object({
  id: z.union([words, z.number()]).nullish(),
  prompt: words,
  files: z
    .array(
      words
        .refine(staysInside, OUTSIDE)
        .transform(plainPath)
        .refine((path) => !isAgentSetUp(path), "would change the agent's own set-up"),
    )
    .nullish(),
  expected_output: z.string().trim().nullish(),
  assertions: statements,
  expectations: statements,
  checks: checks.nullish(),
  // A skill's own `allowed-tools` is one line, so people write this as one too.
  allowed_tools: z.preprocess(
    (value) => (typeof value === 'string' ? value.match(/[^\s,]+/g) : value),
    z.array(tool).nullish(),
  ),
  max_turns: turnCount.nullish(),
  card: words.optional().catch(undefined),
})
export const CASE_FIELDS = Object.keys(caseFormat.shape)

/** Other tools add fields of their own, so an unknown one is a mistake only if part of the case would be lost with it. */
export function mistakeIn(field: string): string | undefined {
  if (field === 'tools') return 'belongs under "checks", or should be "allowed_tools"'
  const meant = misspelt(
    field,
    CASE_FIELDS.filter((each) => each !== 'id' && each !== 'card'),
  )
  if (meant) return `should be "${meant}"`
  return misspelt(field, CHECK_FIELDS) && 'belongs under "checks"'
}
