import fs from 'node:fs'
import { join } from 'node:path'
import { counted } from './corpus.ts'
import type { Row } from './measure.ts'
import { libraryOf, settleDisk } from './workplace.ts'

const FEW_SKILLS = 200

/** Each round begins with a revision, which leaves uniqueness outdated, and ends by taking every change back. */
function timesAt(count: number, runs: number): Map<string, number[]> {
  const { place } = libraryOf(count)
  place.ours('scan', '--no-community')
  const { id, path } = place.json('list').find((skill) => !skill.held)
  const draft = place.home.write(
    'draft.md',
    `${fs.readFileSync(join(path, 'SKILL.md'), 'utf8')}\nCheck it.\n`,
  )
  const changes = {
    '`add` of one skill': ['add', place.home.skill('one/zeppelin')],
    '`rename`': ['rename', 'zeppelin', 'airship'],
    '`new`': ['new', 'balloon'],
    '`preset create`': ['preset', 'create', 'fleet', id],
    '`card add`': ['card', 'add', id, '--title', 'Drain', '--solution', 'Drain the node first'],
  }
  const queries = {
    '`card show`': ['card', 'show', id, 'drain'],
    '`file list`': ['file', 'list', id],
    '`review` of one skill': ['review', id],
    '`trash list`': ['trash', 'list'],
    '`log`': ['log'],
  }
  const times = new Map<string, number[]>()
  const note = (name: string, took: number) => times.set(name, [...(times.get(name) ?? []), took])
  settleDisk()
  for (let round = 0; round < runs; round++) {
    place.ours('revise', id, '--file', draft, '--reason', 'Add a step', '--yes')
    for (const [name, words] of Object.entries(changes)) note(name, place.ours(...words, '--yes'))
    for (const [name, words] of Object.entries(queries)) note(name, place.ours(...words))
    for (let left = Object.keys(changes).length; left >= 0; left--) place.ours('undo', '--yes')
  }
  place.ours('scan', '--no-community')
  return times
}

/** Commands about one skill in the largest library, against a small one. */
export function benchOneSkill(runs: number, sizes: number[]): Row[] {
  const count = Math.max(...sizes)
  const [small, large] = [timesAt(FEW_SKILLS, runs), timesAt(count, runs)]
  return [...large].map(([name, ours]) => ({
    work: `At ${counted(count)} skills: ${name}`,
    baseline: `${FEW_SKILLS} skills`,
    ours,
    theirs: small.get(name),
    target: { atMost: 1.5 },
  }))
}
