// A folder of config.yaml, executor.py and mapper.py, read as a manifest. No standard defines this layout, and the
// file also holds the executor's own settings, so keys that we do not know are no mistake.
import type { Manifest, ManifestInput, Values } from '#shared/model/runnable.ts'
import { declaredParameters, guessedParameters } from './config-parameters.ts'
import { isValues } from './inputs.ts'

const PARAMETER_KEYS = 'inputs parameters params input input_params input_schema arguments args'.split(' ')
const BY_PATTERN = /^(?:regexp?|pattern|正则)$/i
const NEEDS_ALL = /^(?:all|and|全部)$/i
const NEVER_BY_ITSELF =
  /^(?:manual|explicit|confirm|suggest|cron|schedule|timer|event|webhook|手动|确认|定时)/i
/** Lower ones are meant for a measure of similarity. Here they would run a text that matches only in part. */
const LOWEST_THRESHOLD = 0.75

const valuesIn = (value: unknown): Values => (isValues(value) ? value : {})

/** Other programs have a config.yaml too, so the code and a trigger or a mapper must agree. */
export const isConfigLayout = (config: string, executor = '', mapper = ''): boolean =>
  /^[ \t]*(?:async +)?def +execute *\(/m.test(executor) &&
  !/^apiVersion:/m.test(config) &&
  (/\bmap_output\b/.test(mapper) ||
    /(?:^|[\s{"])triggers?"? *[:：][^]{0,2000}?\b(?:keywords?|patterns?)"? *[:：]/.test(config))

const wordsIn = (given: unknown): unknown =>
  typeof given === 'string' ? given.split(/[,，、]/).filter((word) => word.trim()) : (given ?? [])

function thresholdOf(given: unknown): unknown {
  if (typeof given !== 'number') return given
  const share = given > 1 ? given / 100 : given
  return share < LOWEST_THRESHOLD ? undefined : share
}

function triggerOf(given: unknown): unknown {
  if (Array.isArray(given) && !given.some(isValues)) return given
  const all = [given].flat().map(valuesIn)
  const trigger = Object.assign({}, ...all) as Values
  const says = (words: RegExp, { type, mode, match_mode } = trigger): boolean =>
    [type, mode, match_mode].some((each) => typeof each === 'string' && words.test(each))
  const enabled = all.filter((each) => each.enabled !== false)
  const listed = (each: Values): unknown => each.keywords ?? each.keyword ?? []
  return {
    keywords: enabled.flatMap((each) => (says(BY_PATTERN, each) ? [] : wordsIn(listed(each)))),
    patterns: enabled.flatMap((each) =>
      [each.patterns ?? each.pattern ?? [], says(BY_PATTERN, each) ? listed(each) : []].flat(),
    ),
    threshold: thresholdOf(trigger.threshold),
    mode: says(NEVER_BY_ITSELF) ? 'offer' : says(NEEDS_ALL) ? 'all' : undefined,
    domain: trigger.domain,
    priority: typeof trigger.priority === 'number' ? trigger.priority : undefined,
  }
}

function executorOf(config: Values): Values {
  const given = { ...config, ...valuesIn(config.execution), ...valuesIn(config.executor) }
  const timeout = given.timeout_s ?? given.timeout_seconds ?? given.timeout
  const number = Number(/^([\d.]+) *(?:s|秒)?$/.exec(JSON.stringify(timeout ?? '').replaceAll('"', ''))?.[1])
  // `timeout: 30000` is in milliseconds, and `3600` is not.
  const seconds = timeout === given.timeout && number >= 5000 && number % 1000 === 0 ? number / 1000 : number
  return {
    writes: given.writes,
    timeout_s: seconds > 0 && seconds <= 86_400 ? seconds : undefined,
    memory_mb: given.memory_mb,
    output_kb: given.output_kb,
    env: Array.isArray(given.env) ? given.env.filter((name) => typeof name === 'string') : undefined,
    fallback: isValues(given.fallback) && 'output' in given.fallback ? given.fallback : undefined,
    model: given.model === true || undefined,
  }
}

/** `data` is checked like any manifest, and `complete` then adds what a manifest.yaml cannot say. */
export function configAsManifest(file: Values, executorCode: string) {
  const config = { ...valuesIn(file.metadata), ...valuesIn(file.skill), ...file }
  const inputsKey = PARAMETER_KEYS.find((key) => typeof config[key] === 'object' && config[key])
  const declared = declaredParameters(inputsKey && config[inputsKey])
  const isOpen = declared.length === 0
  const read = guessedParameters(executorCode)
  // An executor that answers `pending` often waits for a flag that its author did not declare.
  const guessed = read.filter(
    ({ name }) => (isOpen || /confirm/i.test(name)) && !declared.some(({ input }) => input.name === name),
  )
  /** Without this, a form would send a flag as the text "false", which Python takes for true. */
  const withGuessedType = (input: ManifestInput): ManifestInput => {
    const isKnown = input.enum !== undefined || input.default !== undefined
    const guess = isKnown ? undefined : read.find(({ name }) => name === input.name)
    return { ...input, type: guess?.type ?? input.type, untyped: true }
  }
  const { name, description, version, schema_version } = config
  const data = {
    name,
    description,
    version,
    schema_version,
    trigger: triggerOf(config.trigger ?? config.triggers),
    inputs: declared.map(({ input }) => input),
    executor: executorOf(config),
  }
  const complete = (manifest: Manifest): Manifest => ({
    ...manifest,
    description: manifest.description || manifest.trigger.keywords.join(', '),
    inputs: [
      ...manifest.inputs.map((input, at) => (declared[at]?.untyped ? withGuessedType(input) : input)),
      ...guessed,
    ],
    ...(isOpen && { open_inputs: true }),
    executor: { ...manifest.executor, isClass: true },
  })
  return { data, complete, inputsKey }
}
