import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { Audience } from '#core/features/agents/audience.ts'
import { suggestionsFor } from '#core/features/agents/suggest.ts'
import { Told } from '#core/features/agents/told.ts'
import { openCore } from '#core/index.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { BIN, cliEnvironment } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { everydayPrompts, sample, type LabelledQuery, type Pool, type PoolSkill } from './matching-data.ts'

const PROGRAMS = fileURLToPath(new URL('../out/main', import.meta.url))

export interface Answer extends LabelledQuery {
  /** The first hundred, however weak. */
  matches: { id: string; confidence: number }[]
}

/** A library of these skills. Each has its place in the list as its id. */
export class PoolLibrary {
  readonly home = new Home()
  readonly skills: PoolSkill[]

  constructor(skills: PoolSkill[]) {
    this.skills = skills
    for (const [index, { name, description, body }] of skills.entries()) {
      const fields = `name: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}`
      this.home.write(`source/${index}/SKILL.md`, `---\n${fields}\n---\n\n${body}\n`)
    }
    this.run(['add', this.home.path('source'), '--yes'])
  }

  run(args: string[], env = {}, input = '') {
    return execFileSync(process.execPath, [BIN, ...args], {
      cwd: this.home.root,
      env: { ...cliEnvironment(this.home), ...env },
      encoding: 'utf8',
      maxBuffer: 1e9,
      input,
    })
  }

  /** Puts each query to the real `match --lines`. */
  answers(queries: LabelledQuery[], env = {}): Answer[] {
    const input = queries.map(({ query }) => `${JSON.stringify(query)}\n`).join('')
    const args = ['match', '--lines', '--limit', '100', '--min-confidence', '0']
    const lines = this.run(args, env, input).trim().split('\n')
    assert.equal(lines.length, queries.length)
    return queries.map((query, index) => ({
      ...query,
      matches: JSON.parse(lines[index]).map(({ id, confidence }) => ({
        id: this.skills[Number(id)].id,
        confidence,
      })),
    }))
  }

  /** What the prompt hook offers for each query, in a conversation of its own. Call `answers` first, for the index. */
  offers(queries: LabelledQuery[]): Answer[] {
    const { context, close } = openCore({ env: this.home.env, via: 'cli', programs: PROGRAMS })
    const audience = new Audience(context, 'claude-code', this.home.root)
    const offers = queries.map((query) => {
      const text = suggestionsFor(audience, query.query, PROGRAMS, new Told(context, undefined))
      const ids = [...text.matchAll(/^- (\d+):/gm)].map(([, id]) => this.skills[Number(id)].id)
      return { ...query, matches: ids.map((id) => ({ id, confidence: 1 })) }
    })
    close()
    return offers
  }

  remove() {
    remove(this.home.root)
  }
}

export function answersFrom(skills: PoolSkill[], queries: LabelledQuery[]): Answer[] {
  const library = new PoolLibrary(skills)
  const answers = library.answers(queries)
  library.remove()
  return answers
}

export const inSet = (answers: Answer[], ...sets: string[]) => answers.filter(({ set }) => sets.includes(set))

const mean = (answers: Answer[], value: (answer: Answer) => number | boolean) =>
  answers.reduce((sum, answer) => sum + Number(value(answer)), 0) / answers.length

const isRight = ({ gold, matches }: Answer) => gold.includes(matches[0]?.id)
const confidenceIn = ({ matches }: Answer) => matches[0]?.confidence ?? 0

export const hitAt1 = (answers: Answer[]) => mean(answers, isRight)

export const recallAt5 = (answers: Answer[]) =>
  mean(answers, ({ gold, any, matches }) => {
    const found = matches.slice(0, 5).filter(({ id }) => gold.includes(id)).length
    return any ? found > 0 : found / gold.length
  })

export const reciprocalRank = (answers: Answer[]) =>
  mean(answers, ({ gold, matches }) => {
    const rank = matches.findIndex(({ id }) => gold.includes(id)) + 1
    return rank && 1 / rank
  })

export const meanConfidence = (answers: Answer[]) => mean(answers, confidenceIn)

/** The answers whose first match has a confidence from `least` up to, but not including, `below`. */
export const reaching = (answers: Answer[], least: number, below = Infinity) =>
  answers.filter((answer) => confidenceIn(answer) >= least && confidenceIn(answer) < below)

export const shareReaching = (answers: Answer[], least: number) =>
  reaching(answers, least).length / answers.length

export const shareRightAt = (answers: Answer[], least: number) =>
  reaching(answers, least).filter(isRight).length / answers.length

/**
 * Answers from random libraries of `size` skills, each of which holds a right skill for at least one query.
 * `present` are the queries with a right skill in the library, and `absent` some of the others.
 */
export function answersFromSubLibraries({ skills, queries }: Pool, size: number, libraries: number) {
  const answers = sample(queries, libraries, size).flatMap(({ gold }, seed) => {
    const others = skills.filter(({ id }) => id !== gold[0])
    const library = [...skills.filter(({ id }) => id === gold[0]), ...sample(others, size - 1, seed)]
    const isPresent = (query: LabelledQuery) => library.some(({ id }) => query.gold.includes(id))
    const absent = queries.filter((query) => !isPresent(query))
    return answersFrom(library, [
      ...queries.filter(isPresent).map((query) => ({ ...query, set: 'present' })),
      ...sample(absent, 40, seed).map((query) => ({ ...query, set: 'absent' })),
      ...everydayPrompts('held-out').map((query) => ({ ...query, set: 'everyday' })),
    ])
  })
  return {
    present: inSet(answers, 'present'),
    absent: inSet(answers, 'absent'),
    everyday: inSet(answers, 'everyday'),
  }
}
