import { posix } from 'node:path'
import { z } from 'zod'
import { causeOf } from '#shared/errors.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import { compilePattern } from '#core/foundation/disk/patterns.ts'

const SET_UP = new Set([
  '.git',
  '.mcp.json',
  ...clientsWith('tests').flatMap(({ tests }) => tests.projectFolders),
])

/** What agents read their settings, hooks and skills from. A case may not plant these. */
export const isAgentSetUp = (path: string): boolean => SET_UP.has(path.replace(/\/[^]*/, '').toLowerCase())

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

/** Strict, because a misspelt check would otherwise pass without a word. */
const checks = z.strictObject({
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
  maxCostUsd: z.number().nonnegative().optional(),
  maxSeconds: z.number().positive().optional(),
})

const statements = z
  .array(
    z.union([words, z.object({ text: words }).transform(({ text }) => text)], {
      error: 'must be text; in YAML, put it in quotes if it holds ": "',
    }),
  )
  .nullish()

const misplaced = z.never({ error: 'belongs under "checks"' }).optional()

/** Typos that would otherwise drop part of a case, and let the rest pass. */
const TYPOS = {
  check: 'checks',
  Checks: 'checks',
  assertion: 'assertions',
  Assertions: 'assertions',
  expectation: 'expectations',
  expectedOutput: 'expected_output',
  'expected-output': 'expected_output',
}
const typos: object = Object.fromEntries(
  Object.entries(TYPOS).map(([typed, meant]) => [
    typed,
    z.never({ error: `should be "${meant}"` }).optional(),
  ]),
)

/** Other tools add fields of their own, so unknown ones are allowed. */
export const caseFormat = z.object({
  ...(Object.fromEntries(Object.keys(checks.shape).map((key) => [key, misplaced])) as object),
  ...typos,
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
  card: words.optional().catch(undefined),
})
