import { isUtf8 } from 'node:buffer'
import { basename, join } from 'node:path'
import { isMap, isNode, isPair, isScalar, isSeq, LineCounter } from 'yaml'
import type { z } from 'zod'
import { causeOf } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Manifest, ManifestInput, Values } from '#shared/model/runnable.ts'
import { KEY_VARIABLES } from '#shared/model/vendors.ts'
import { isReadable, targetAt } from '#core/foundation/disk/locate.ts'
import { compilePattern } from '#core/foundation/disk/patterns.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { keepAsTyped, parseYamlFile } from '#core/foundation/skill-text/yaml.ts'
import { configAsManifest, isConfigLayout } from './config-layout.ts'
import { isNear, manifestFormat } from './format.ts'
import { isValues, problemWith } from './inputs.ts'
import { schemaMistakes, type Mistake, type Place } from './output-schema.ts'
import { CONFIG_FILE, EXECUTOR_FILE, MANIFEST_FILE } from './stored.ts'

const MAX_FILE_BYTES = 1_000_000
const MAX_MANIFEST_CHARACTERS = 100_000
const MOST_PROBLEMS = 20
/** Text to its author, whatever YAML makes of it: `1.10` is not `1.1`. */
const TEXT_AS_TYPED =
  /^(?:skill\.|metadata\.)?(?:name|description|version|triggers?(?:\.keywords|\.domain)?|executor\.(?:fallback\.)?command)$/
const MODEL_KEYS = new Set([...Object.values(KEY_VARIABLES), 'ANTHROPIC_AUTH_TOKEN'])

let built: ReturnType<typeof manifestFormat> | undefined
const format = (): ReturnType<typeof manifestFormat> => (built ??= manifestFormat())

/** The text of a skill's file, unless it is absent, unreadable or too large. */
export function skillFileText(folder: string, name: string): string | undefined {
  const file = join(folder, name)
  const bytes = isReadable(file) ? bytesIfAny(file, MAX_FILE_BYTES) : undefined
  if (!bytes || isUtf8(bytes) || bytes.includes(0)) return bytes && decodeText(bytes)
  // Chinese Windows saves in GBK. A Western accent reads as one such character, and seldom as two in a row.
  const chinese = new TextDecoder('gb18030').decode(bytes)
  return /\p{sc=Han}{2}/u.test(chinese) && !chinese.includes('\uFFFD') ? chinese : decodeText(bytes)
}

const hasPythonHandler = (folder: string): boolean =>
  /^(?:(?:async +)?def +handler\b|handler *[:=]|from \S+ import .*\bhandler\b)/m.test(
    skillFileText(folder, 'handler.py') ?? '',
  )

/** Kubernetes, Slack and others use the name too. This goes by the text, since ours may not parse. */
function isOurs(folder: string, text: string): boolean {
  const has = (key: string): boolean => new RegExp(`^(?:\\{.*?| *")?${key}"? *[:：]`, 'm').test(text)
  if (has('apiVersion')) return false
  if (has('execut?[oe]rs?') && /\b(?:command|writes|timeout_s)"? *[:：]/.test(text)) return true
  if (has('replies') && has('(?:inputs|trigger)')) return true
  return has('(?:name|description|inputs|trigger)') && hasPythonHandler(folder)
}

function unknownKey(place: Place, key: string): Mistake {
  const known = format().keys.get(String(place[0] ?? '')) ?? []
  const meant = known.find((each) => isNear(key, each) || each.startsWith(`${key}_`))
  return [
    [...place, key],
    meant
      ? message('manifest.mistyped', { key, meant })
      : message('manifest.unknownKey', { key, known: known.join(', ') }),
  ]
}

/** The top level may carry other tools' keys, such as `author`, but none that was meant for us. */
function strayKeys(keys: string[]): Mistake[] {
  const { '': known = [], executor = [], trigger = [] } = Object.fromEntries(format().keys)
  return keys.flatMap((key): Mistake[] => {
    if (known.includes(key)) return []
    if (known.some((each) => isNear(key, each) && !keys.includes(each))) return [unknownKey([], key)]
    // Other tools name a model there.
    if (executor.includes(key) && key !== 'model')
      return [[[key], message('manifest.misplaced', { key, section: 'executor' })]]
    // Packages have keywords and a domain of their own.
    return trigger.includes(key) && keys.includes('trigger') && !['keywords', 'domain', 'mode'].includes(key)
      ? [[[key], message('manifest.misplaced', { key, section: 'trigger' })]]
      : []
  })
}

function mistakesOf(issue: z.core.$ZodIssue): Mistake[] {
  const { path } = issue
  if (issue.code === 'unrecognized_keys' && !path.includes('fallback'))
    return issue.keys.map((key) => unknownKey(path, key))
  const key = path.filter((step) => typeof step === 'string').join('.')
  const said = (): Message => {
    if (path.includes('fallback')) return message('manifest.fallback')
    if (issue.code === 'invalid_value')
      return message('input.enum', { name: key, allowed: issue.values.join(', ') })
    if (issue.code === 'invalid_format') return message('manifest.badName', { key })
    if (issue.code === 'too_big') return message('input.max', { name: key, limit: Number(issue.maximum) })
    if (issue.code === 'too_small') {
      if (issue.origin !== 'number') return message('input.blank', { name: key })
      return message(issue.inclusive ? 'input.min' : 'manifest.above', {
        name: key,
        limit: Number(issue.minimum),
      })
    }
    const expected = issue.code === 'invalid_type' && issue.expected
    const type =
      expected === 'int'
        ? 'integer'
        : (['string', 'number', 'boolean', 'array'] as const).find((each) => each === expected)
    return message('input.type', { name: key, type: message(`input.type.${type ?? 'object'}`) })
  }
  return [[path, said()]]
}

function* unreadable(pattern: string, place: Place): Generator<Mistake> {
  try {
    compilePattern(pattern)
  } catch (error) {
    yield [place, message('manifest.badPattern', { cause: causeOf(error) })]
  }
}

function* inputMistakes(input: ManifestInput, index: number, all: ManifestInput[]): Generator<Mistake> {
  const { name, type } = input
  const at = (key: string): Place => ['inputs', index, key]
  if (all.findIndex((each) => each.name === name) < index)
    yield [at('name'), message('manifest.twice', { name })]
  for (const [low, high, types] of [
    ['min', 'max', ['integer', 'number']],
    ['min_length', 'max_length', ['string', 'array']],
  ] as const) {
    const key = [low, high].find((each) => input[each] !== undefined)
    if (key && !types.some((each) => each === type))
      yield [at(key), message('manifest.notForType', { key, type })]
    else if ((input[low] ?? -Infinity) > (input[high] ?? Infinity))
      yield [at(low), message('manifest.emptyRange', { low, high })]
  }
  if (input.pattern !== undefined) yield* unreadable(input.pattern, at('pattern'))
  const misfit = input.enum?.map((value) => problemWith(input, value)).find(Boolean)
  if (misfit) yield [at('enum'), message('manifest.misfit', { key: 'enum', problem: misfit })]
  const problem = input.default !== undefined && problemWith(input, input.default)
  if (problem) yield [at('default'), message('manifest.misfit', { key: 'default', problem })]
}

function* patternMistakes({ trigger, inputs, open_inputs }: Manifest): Generator<Mistake> {
  for (const [index, pattern] of trigger.patterns.entries()) {
    const place = ['trigger', 'patterns', index]
    yield* unreadable(pattern, place)
    for (const [, name = ''] of pattern.matchAll(/(?<!\\)\(\?<([\p{L}\p{N}_$]+)>/gu))
      if (!open_inputs && !inputs.some((input) => input.name === name))
        yield [place, message('manifest.strayGroup', { name })]
  }
}

function* modelMistakes(folder: string, { executor: { model, env } }: Manifest): Generator<Mistake> {
  if (!model) return
  if (!targetAt(join(folder, 'prompt.md'))) yield [['executor', 'model'], message('manifest.noPrompt')]
  for (const name of env.filter((each) => MODEL_KEYS.has(each.toUpperCase())))
    yield [['executor', 'env'], message('manifest.keyWithModel', { name })]
}

function interpret(folder: string, data: Values, complete = (read: Manifest) => read): Manifest | Mistake[] {
  const parsed = format().schema.safeParse(data)
  const mistakes = [...strayKeys(Object.keys(data)), ...(parsed.error?.issues.flatMap(mistakesOf) ?? [])]
  if (!parsed.success || mistakes.length > 0) return mistakes

  const { name = basename(folder), trigger, executor } = parsed.data
  // Python spells a named group its own way.
  const patterns = trigger.patterns.map((pattern) => pattern.replaceAll('(?P<', '(?<'))
  const manifest = complete({ ...parsed.data, name, trigger: { ...trigger, patterns } })
  mistakes.push(
    ...manifest.inputs.flatMap((...each) => [...inputMistakes(...each)]),
    ...patternMistakes(manifest),
    ...modelMistakes(folder, manifest),
    ...schemaMistakes(manifest.outputs, ['outputs']),
  )
  const hasHandler = executor.command || manifest.executor.isClass || targetAt(join(folder, 'handler.py'))
  if (mistakes.length === 0 && !hasHandler) mistakes.push([['executor'], message('manifest.noHandler')])
  return mistakes.length > 0 ? mistakes : manifest
}

function interpretConfig(folder: string, config: Values, executorCode: string): Manifest | Mistake[] {
  const { data, complete, inputsKey = '' } = configAsManifest(config, executorCode)
  const result = interpret(folder, data, complete)
  if (!Array.isArray(result)) return result
  const inFile = ([key = '', ...rest]: Place): Place => {
    const own = key === 'inputs' ? inputsKey : key
    return own in config ? [own, ...rest] : rest
  }
  return result.map(([place, said]) => [inFile(place), said])
}

/** Where the place begins in the text, or else the nearest thing around it. */
function offsetOf(node: unknown, [step, ...rest]: Place): number | undefined {
  if (step === undefined) return undefined
  // Inputs that are keyed by name have become a list.
  const item =
    isSeq(node) || isMap(node)
      ? typeof step === 'number'
        ? node.items[step]
        : node.items.find((each) => isPair(each) && isScalar(each.key) && each.key.source === step)
      : undefined
  const [head, inner] = isPair(item) ? [item.key, item.value] : [item, item]
  return offsetOf(inner, rest) ?? (isNode(head) ? head.range?.[0] : undefined)
}

function sourceIn(folder: string): { file: string; text: string; executorCode?: string } | undefined {
  const own = skillFileText(folder, MANIFEST_FILE)
  if (own !== undefined && isOurs(folder, own.slice(0, MAX_MANIFEST_CHARACTERS)))
    return { file: MANIFEST_FILE, text: own }
  const executorCode = skillFileText(folder, EXECUTOR_FILE)
  const text = executorCode && skillFileText(folder, CONFIG_FILE)
  return text && isConfigLayout(text, executorCode, skillFileText(folder, 'mapper.py'))
    ? { file: CONFIG_FILE, text, executorCode }
    : undefined
}

interface ManifestFile {
  file: string
  manifest: Manifest | null
  /** Each has a `line` among its parameters. */
  problems: Message[]
  /** All of a sound config.yaml. */
  config?: Values
}

/** `undefined` if the folder has no manifest of ours. */
export function readManifest(folder: string): ManifestFile | undefined {
  const source = sourceIn(folder)
  if (!source) return undefined
  const { file, text, executorCode } = source
  const code = executorCode ? 'manifest.configProblem' : 'manifest.problem'
  const lineCounter = new LineCounter()
  const refuse = (found: [offset: number, Message][]): ManifestFile => ({
    file,
    manifest: null,
    problems: found
      .sort(([a], [b]) => a - b)
      .slice(0, MOST_PROBLEMS)
      .map(([offset, problem]) => message(code, { line: lineCounter.linePos(offset).line || 1, problem })),
  })
  const tooLarge = message('manifest.tooLarge', { limit: MAX_MANIFEST_CHARACTERS })
  if (text.length > MAX_MANIFEST_CHARACTERS) return refuse([[0, tooLarge]])

  const document = parseYamlFile(text, { lineCounter, prettyErrors: false, merge: true })
  const [error] = document.errors
  if (error) return refuse([[error.pos[0], message('manifest.yaml', { cause: error.message })]])
  let json: string
  try {
    keepAsTyped(document, (keys) => TEXT_AS_TYPED.test(keys.join('.')))
    // The library refuses aliases that multiply, and JSON those that loop.
    json = JSON.stringify(document.toJS())
  } catch (thrown) {
    return refuse([[0, message('manifest.yaml', { cause: causeOf(thrown).replace(/\n[^]*/, '') })]])
  }
  if (json.length > 2 * MAX_MANIFEST_CHARACTERS) return refuse([[0, tooLarge]])
  const data: unknown = JSON.parse(json)
  if (!isValues(data)) return refuse([[0, message('manifest.notKeys')]])
  const result = executorCode ? interpretConfig(folder, data, executorCode) : interpret(folder, data)
  return Array.isArray(result)
    ? refuse(result.map(([place, said]) => [offsetOf(document.contents, place) ?? 0, said]))
    : { file, manifest: result, problems: [], ...(executorCode && { config: data }) }
}
