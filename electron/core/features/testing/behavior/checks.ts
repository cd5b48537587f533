import { causeOf, Refusal } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'
import type { Checks, Grade } from '#shared/model/testing.ts'
import { withTimeLimit, compilePattern } from '#core/foundation/disk/patterns.ts'
import { abridge, clip, decodeText } from '#core/foundation/disk/text.ts'
import type { Attempt } from './attempt.ts'
import { plainPath } from './case-format.ts'

type Finding = Pick<Grade, 'passed' | 'evidence'>
type Check = Pick<Grade, 'kind' | 'text'> & { look: (attempt: Attempt, skillUsed: boolean) => Finding }

const quote = (text: string): string => JSON.stringify(abridge(text, 200))

function search(pattern: string, text: string): Finding {
  const match = withTimeLimit(pattern, () => compilePattern(pattern).exec(text.replaceAll('\r\n', '\n')))
  return {
    passed: match !== null,
    evidence: match ? `Found ${quote(match[0])}.` : `No match in ${quote(text)}.`,
  }
}

/** The whole answer, or else its last fenced block that is JSON, since models like to wrap it. */
function jsonIn(output: string): { value: unknown } | undefined {
  const blocks = output.split(/^[ \t]*```.*$/m).filter((_, index) => index % 2 === 1)
  return [output, ...blocks.toReversed()]
    .map((text) => ({ value: parseJson(text) }))
    .find(({ value }) => value !== undefined)
}

async function schemaCheck({ $schema, ...schema }: Record<string, unknown>): Promise<Check> {
  const draft = typeof $schema === 'string' ? $schema : ''
  const Ajv = /draft-0[67]/.test(draft)
    ? (await import('ajv')).Ajv
    : draft.includes('2019-09')
      ? (await import('ajv/dist/2019.js')).Ajv2019
      : (await import('ajv/dist/2020.js')).Ajv2020
  // Unknown keywords stay errors: a misspelt one would accept anything.
  const ajv = new Ajv({
    allErrors: true,
    validateFormats: false,
    strictTypes: false,
    strictTuples: false,
    logger: false,
  })
  try {
    // An asynchronous validator answers with a promise, which would read as a pass.
    const validate = withTimeLimit('outputSchema', () => ajv.compile({ ...schema, $async: false }))
    const look = ({ output }: Attempt): Finding => {
      const json = jsonIn(output)
      if (!json) return { passed: false, evidence: `The answer is not JSON: ${quote(output)}.` }
      const passed = withTimeLimit('outputSchema', () => validate(json.value))
      return {
        passed,
        evidence: passed
          ? 'The answer fits the schema.'
          : ajv.errorsText(validate.errors?.slice(0, 5), { dataVar: 'answer' }),
      }
    }
    return { kind: 'outputSchema', text: clip(JSON.stringify(schema), 200), look }
  } catch (error) {
    throw new Refusal('behavior.badSchema', { cause: causeOf(error) })
  }
}

function fileCheck([path, pattern]: [string, string]): Check {
  const look = ({ files }: Attempt): Finding => {
    if (!files) throw new Refusal('behavior.filesNotSaved', { file: path })
    const bytes = files.get(plainPath(path))
    if (!bytes) return { passed: false, evidence: 'There is no such file in the working folder.' }
    return search(pattern, decodeText(bytes))
  }
  return { kind: 'files', text: `${path}: ${pattern}`, look }
}

function limitCheck(kind: 'maxCostUsd' | 'maxSeconds', limit: number): Check {
  const look = ({ cost, seconds }: Attempt): Finding => {
    const value = kind === 'maxSeconds' ? seconds : cost.usd
    if (value === null) throw new Refusal('behavior.notMeasured', { check: kind })
    return {
      passed: value <= limit,
      evidence: kind === 'maxSeconds' ? `It took ${value.toFixed(1)} s.` : `It cost $${value.toFixed(4)}.`,
    }
  }
  return { kind, text: String(limit), look }
}

function callsOf({ tools, isSummary }: Attempt, check: string): string[] {
  if (isSummary) throw new Refusal('behavior.callsNotSaved', { check })
  return tools
}

const toolCheck = (tool: string): Check => ({
  kind: 'tools',
  text: tool,
  look: (attempt) => {
    const tools = callsOf(attempt, 'tools')
    return {
      passed: tools.some((called) => called.toLowerCase() === tool.toLowerCase()),
      evidence: tools.length > 0 ? `Called: ${[...new Set(tools)].join(', ')}.` : 'No tool was called.',
    }
  },
})

const useCheck = (expected: boolean): Check => ({
  kind: 'skillUsed',
  text: String(expected),
  look: (attempt, used) => {
    if (!used) callsOf(attempt, 'skillUsed')
    return { passed: used === expected, evidence: `The skill was ${used ? '' : 'never '}loaded.` }
  },
})

/** Refuses a bad schema, so call it before anything is spent. */
export async function compileChecks(checks: Checks): Promise<Check[]> {
  const { skillUsed, tools = [], outputMatches, outputSchema, files = {}, maxCostUsd, maxSeconds } = checks
  const all: (Check | false)[] = [
    skillUsed !== undefined && useCheck(skillUsed),
    ...tools.map(toolCheck),
    outputMatches !== undefined && {
      kind: 'outputMatches',
      text: outputMatches,
      look: ({ output }) => search(outputMatches, output),
    },
    outputSchema !== undefined && (await schemaCheck(outputSchema as Record<string, unknown>)),
    ...Object.entries(files).map(fileCheck),
    maxCostUsd !== undefined && limitCheck('maxCostUsd', maxCostUsd),
    maxSeconds !== undefined && limitCheck('maxSeconds', maxSeconds),
  ]
  return all.filter((check) => check !== false)
}
