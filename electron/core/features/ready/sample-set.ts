import { join } from 'node:path'
import { isNode, LineCounter } from 'yaml'
import { z } from 'zod'
import { causeOf, causeOfIssue } from '#shared/errors.ts'
import { leavesOf } from '#shared/json.ts'
import { MAX_YAML_BYTES } from '#shared/limits.ts'
import type { ReadyFinding } from '#shared/model/ready.ts'
import type { Values } from '#shared/model/runnable.ts'
import { entryAt, existingRealPath, isInside, isReadable } from '#core/foundation/disk/locate.ts'
import { escapePattern } from '#core/foundation/disk/patterns.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { keepAsTyped, parseYamlFile } from '#core/foundation/skill-text/yaml.ts'
import { finding } from './source.ts'

export const SAMPLES = 'samples.yaml'

const words = z.union([z.string().trim().min(1), z.number(), z.boolean()]).transform(String)
const anyOf = z.union([words.transform((text) => [text]), z.array(words).min(1)])
const point = z.union([
  anyOf.transform((text) => ({ in: undefined, text })),
  z.strictObject({ in: z.string().optional(), text: anyOf }),
])
const format = z.strictObject({
  min_hit_rate: z.number().min(0).max(1).default(0.8),
  samples: z
    .array(
      z.strictObject({
        name: words.optional(),
        input: z.record(z.string(), z.unknown()).default({}),
        files: z.record(z.string(), z.string()).default({}),
        points: z.array(point).min(1),
      }),
    )
    .min(1),
})

export type Point = z.infer<typeof point> & { line: number }
export interface Sample {
  name: string
  line: number
  input: Values
  points: Point[]
}
export interface SampleSet {
  minHitRate: number
  samples: Sample[]
}

function textInsideSkill(folder: string, file: string, limit?: number): string | undefined {
  const real = existingRealPath(join(folder, file))
  return real && isInside(real, folder) && isReadable(real) ? textIfAny(real, limit) : undefined
}

export type PlaceOf = (...keys: PropertyKey[]) => { path: string; line: number }

/** A YAML file of the skill, with the line of each of its values, or of the nearest one above. */
export function readYaml(folder: string, path: string) {
  const text = textInsideSkill(folder, path, MAX_YAML_BYTES)
  const lineCounter = new LineCounter()
  const document = parseYamlFile(text ?? '', { lineCounter })
  const placeOf: PlaceOf = (...keys) => {
    const node: unknown = document.getIn(keys, true)
    if (isNode(node) && node.range) return { path, line: lineCounter.linePos(node.range[0]).line }
    return keys.length > 0 ? placeOf(...keys.slice(0, -1)) : { path, line: 1 }
  }
  return { exists: text !== undefined, document, placeOf }
}

/** The set, or why there is none to run. */
export function readSampleSet(folder: string, manifestFile: string): SampleSet | ReadyFinding[] {
  const { exists, document, placeOf } = readYaml(folder, SAMPLES)
  if (!exists && entryAt(join(folder, SAMPLES)))
    return [finding('error', { path: SAMPLES }, 'ready.unreadable', { file: SAMPLES })]
  if (!exists) return [finding('unknown', { path: manifestFile }, 'ready.noSamples')]
  const bad = (line: number | undefined, cause: string): ReadyFinding =>
    finding('error', { path: SAMPLES, line }, 'ready.badSamples', { cause: cause.replace(/:?\n[^]*/, '') })
  const [slip] = document.errors
  if (slip) return [bad(slip.linePos?.[0].line, slip.message)]
  let parsed
  try {
    keepAsTyped(document, (keys) => keys[1] === 'points')
    parsed = format.safeParse(document.toJS())
  } catch (error) {
    return [bad(1, causeOf(error))]
  }
  if (!parsed.success)
    return parsed.error.issues.map((issue) => bad(placeOf(...issue.path).line, causeOfIssue(issue)))

  const problems: ReadyFinding[] = []
  const samples = parsed.data.samples.map(({ name, input, files, points }, index) => {
    for (const [field, file] of Object.entries(files)) {
      input[field] = textInsideSkill(folder, file)
      if (input[field] === undefined)
        problems.push(
          finding('error', placeOf('samples', index, 'files', field), 'ready.noSampleFile', { file }),
        )
    }
    return {
      name: name ?? String(index + 1),
      line: placeOf('samples', index).line,
      input,
      points: points.map((each, at) => ({ ...each, line: placeOf('samples', index, 'points', at).line })),
    }
  })
  return problems.length > 0 ? problems : { minHitRate: parsed.data.min_hit_rate, samples }
}

const plain = (text: string): string => text.normalize('NFKC').toLowerCase().replaceAll(/\s+/g, ' ')

const textsIn = (value: unknown): string[] =>
  leavesOf(value)
    .filter((leaf) => typeof leaf === 'string' || typeof leaf === 'number' || typeof leaf === 'boolean')
    .map((leaf) => plain(String(leaf)))

export function isHit(output: unknown, { in: field, text: choices }: Point): boolean {
  const texts = textsIn(field === undefined ? output : (output as Values | null)?.[field])
  return choices.map(plain).some((choice) => {
    const before = /^\d/.test(choice) ? String.raw`(?<!\d[.,]?)` : ''
    const after = /\d$/.test(choice) ? String.raw`(?![.,]?\d)` : ''
    const pattern = new RegExp(before + escapePattern(choice) + after)
    return texts.some((text) => pattern.test(text))
  })
}
