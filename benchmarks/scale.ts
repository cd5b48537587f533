import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { Job } from '#core/foundation/base/job.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { termsOf } from '#core/kernel/reading/terms.ts'
import { nearestNeighbours } from '#core/services/ranking/neighbours.ts'
import { callHook } from '#support/hooks.ts'
import { corpusOf, counted, roundsAt, SIZES } from './corpus.ts'
import { answeredPrompt } from './hooks.ts'
import { time, type Row } from './measure.ts'
import { libraryOf, newLibrary, settleDisk, TOOLS } from './workplace.ts'

const OF_ONE_SKILL = ['`rate`', '`revise`']

type Note = (work: string, took: number) => void

/** In this process, so that no start-up hides how it grows. */
async function timeUniqueness(count: number, runs: number, note: Note) {
  const source = corpusOf(count)
  const vectors = fs
    .readdirSync(source)
    .map((name) => termsOf(parseSkill(fs.readFileSync(join(source, name, 'SKILL.md')), name, 'SKILL.md')))
  for (let round = 0; round < runs; round++) {
    const start = performance.now()
    const nearest = await nearestNeighbours(vectors, count, new Job())
    note('uniqueness alone', performance.now() - start)
    assert.ok(nearest.filter(({ index }) => index >= 0).length > 0.99 * count)
  }
}

function timeCommands(count: number, runs: number, note: Note) {
  const { place, addTook } = libraryOf(count)
  note('`add`', addTook)
  for (let round = 1; round < roundsAt(count, runs); round++) note('`add`', newLibrary(count).addTook)

  const skills = place.json('list')
  const { id, path, description } = skills.find((skill) => !skill.held)
  place.ours('preset', 'create', 'all', '--all')
  settleDisk()
  note('`apply`', place.ours('apply', 'all', '--tool', ...TOOLS))
  place.assertLinked(count)
  // The first scan of a day also backs up the database.
  place.ours('scan', '--no-community')
  settleDisk()
  for (let round = 0; round < runs; round++) {
    note('`scan`', place.ours('scan', '--no-community'))
    note('`list`', place.ours('list'))
    note('`rate`', place.ours('rate', id, 'good'))
    const draft = place.home.write(
      'draft.md',
      `${fs.readFileSync(join(path, 'SKILL.md'), 'utf8')}\nStep ${round}.\n`,
    )
    note('`revise`', place.ours('revise', id, '--file', draft, '--reason', 'Add a step', '--yes'))
    assert.match(place.home.read('output'), /Done/)
  }
  note('`unapply`', place.ours('unapply', '--tool', ...TOOLS))
  assert.ok(place.hasLinks(0))

  note('the first `match`, which builds the index', place.ours('match', description))
  place.ours('slim', 'claude-code', '--yes')
  const prompt = answeredPrompt(place.home, skills)
  for (let round = 0; round < runs; round++) {
    note('`match`', place.ours('match', description))
    assert.ok(place.home.read('output').includes(id))
    note(
      'the prompt hook',
      time(() => assert.ok(callHook(place.home, 'claude-code', prompt).reply)),
    )
  }
}

/** Each piece of work at the larger size, against itself at the smaller. */
export async function benchScale(runs: number): Promise<Row[]> {
  const [small, large] = SIZES
  const rows = new Map<string, Row>()
  for (const [side, count] of [
    ['theirs', small],
    ['ours', large],
  ] as const) {
    const note: Note = (name, took) => {
      const work = `At ${counted(large)} skills: ${name}`
      if (!rows.has(work))
        rows.set(work, {
          work,
          baseline: `At ${counted(small)}`,
          ours: [],
          theirs: [],
          target: { atMost: OF_ONE_SKILL.includes(name) ? 1.5 : 12 },
        })
      rows.get(work)[side].push(took)
    }
    timeCommands(count, runs, note)
    await timeUniqueness(count, runs, note)
  }
  return [...rows.values()]
}
