import fs from 'node:fs'
import { referencePath } from '#support/reference.ts'

export interface PoolSkill {
  id: string
  name: string
  description: string
  body: string
  source?: string
}

export interface LabelledQuery {
  set: string
  query: string
  /** The ids of the right skills. With `any`, one of them is enough. */
  gold: string[]
  any?: boolean
}

export interface Pool {
  skills: PoolSkill[]
  queries: LabelledQuery[]
}

const linesOf = (file: string | URL) => fs.readFileSync(file, 'utf8').trim().split(/\r?\n/)
const fixture = (path: string) => linesOf(new URL(`../test-support/fixtures/${path}`, import.meta.url))

export const hasPublicPools = fs.existsSync(referencePath('data/matching'))

export function publicPool(folder: '.' | 'metatool' = '.'): Pool {
  const read = (file: string) =>
    linesOf(referencePath(`data/matching/${folder}/${file}.jsonl`)).map((line) => JSON.parse(line))
  return { skills: read('skills'), queries: read('queries') }
}

/** Skills of a line each, with two requests that plainly ask for each. Only the first was used in fitting. */
export function smallPool(): Pool {
  const rows = fixture('small-library.tsv')
    .slice(1)
    .map((line) => line.split('\t'))
  return {
    skills: rows.map(([name, description]) => ({ id: name, name, description, body: '' })),
    queries: rows.flatMap(([name, , first, second]) => [
      { set: 'fitting', query: first, gold: [name] },
      { set: 'held-out', query: second, gold: [name] },
    ]),
  }
}

/** Prompts that need no skill. */
export const everydayPrompts = (set: 'fitting' | 'held-out'): LabelledQuery[] =>
  fixture(`everyday-prompts/${set}.txt`).map((query) => ({ set, query, gold: [] }))

export const OWN_SETS = ['tasks', 'paraphrases', 'chinese-for-english', 'chinese-for-chinese'] as const

/** The half of our own sets that nothing was tuned on. Their README describes them. */
export const heldOut = (set: (typeof OWN_SETS)[number] | 'chatter' | 'categories'): LabelledQuery[] =>
  fixture(`matching/held-out/${set}.tsv`).map((line) => {
    const [query, gold] = line.split('\t')
    return { set, query: query.replaceAll('\\n', '\n'), gold: gold ? gold.split(' ') : [], any: true }
  })

/** The same `count` items for the same seed. */
export function sample<Item>(items: Item[], count: number, seed: number): Item[] {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 1
  const random = () => (state = (state * 48_271) % 2_147_483_647)
  return items
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .slice(0, count)
    .map(({ item }) => item)
}
