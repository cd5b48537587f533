import { expect, test } from 'vitest'
import { toFailure } from '#shared/errors.ts'
import { CARD, LIBRARY, startCore } from '#support/core.ts'
import { seeded } from '#support/random.ts'

const SKILLS = ['a', 'b', 'c']
const PRESETS = ['p', 'q']
const LINES = ['one', 'two', 'three']
const BODY = LINES.map((line) => `## ${line}\n\nStep ${line}: first wording.\n`).join('\n')

type Core = ReturnType<typeof startCore>
type Step = { name: string; input: (core: Core) => object; label: string }
type State = Record<string, string>

/** A step says what a person wants, so it can be replayed in a history where other things have happened. */
function randomStep(pick, serial: number): Step {
  const [id, preset, line, tag] = [pick(SKILLS), pick(PRESETS), pick(LINES), pick(['x', 'y', 'z'])]
  const [tool, inProject] = [pick(['claude-code', 'claude-code', 'cursor']), pick([true, false])]
  const where = ({ home }) => ({ tools: [tool], project: inProject ? home.path('app') : undefined })
  const [to, good, other] = [pick(['on', 'on', 'off']), pick([true, false]), pick(SKILLS)]
  const revised = ({ home }) =>
    (home.has(`${LIBRARY}/${id}`) ? home.read(`${LIBRARY}/${id}/SKILL.md`) : '').replace(
      new RegExp(`Step ${line}: .*`),
      `Step ${line}: wording ${serial}.`,
    )
  const steps: [string, (core: Core) => object][] = [
    ['skills.add', ({ home }) => ({ source: home.path('source/c') })],
    ['skills.remove', () => ({ ids: ['c'] })],
    ['skills.annotate', () => ({ ids: [id], addTags: [tag] })],
    [
      'skills.annotate',
      () => ({ ids: [id], ...(line === 'one' ? { removeTags: [tag] } : { pinned: good }) }),
    ],
    ['skills.rate', () => ({ id, rating: good ? 'good' : 'bad' })],
    ['cards.add', () => ({ id, card: { ...CARD, title: `Card ${serial}` } })],
    ['cards.add', () => ({ id, card: { ...CARD, title: `Card ${serial}` } })],
    ['zones.revise', (core) => ({ id, text: revised(core) })],
    ['zones.revise', (core) => ({ id, text: revised(core) })],
    ['presets.create', () => ({ name: 'q', ids: [id, other] })],
    ['presets.edit', () => ({ name: preset, [good ? 'add' : 'remove']: [id] })],
    ['presets.delete', () => ({ name: 'q' })],
    ['targets.apply', (core) => ({ ...where(core), presets: [preset] })],
    ['targets.apply', (core) => ({ ...where(core), presets: [preset] })],
    ['targets.switch', (core) => ({ ...where(core), ids: [id], to })],
    ['targets.switch', (core) => ({ ...where(core), ids: [id], to })],
    ['targets.unapply', where],
  ]
  const [name, input] = pick(steps)
  return {
    name,
    input,
    label: `${name} ${[id, preset, line, tag, tool, inProject, to, good, other].join(' ')}`,
  }
}

/** What a person can see, as single facts. */
async function stateOf({ home, call, context }: Core): Promise<State> {
  const state: State = {}
  const tree = { ...home.tree(), exclude: home.read('app/.git/info/exclude') }
  for (const [path, content] of Object.entries<string>(tree)) {
    if (path.startsWith('source') || path.includes('.git/')) continue
    if (content === 'folder') continue
    const text = content.replaceAll(home.root, '~')
    if (!path.endsWith('SKILL.md') && path !== 'exclude') state[path] = text
    else for (const line of text.split('\n')) if (line) state[`${path} ${line}`] = 'line'
  }
  for (const { id, tags, pinned, protection } of await call('skills.list', {})) {
    state[`${id} is`] = protection
    if (pinned) state[`${id} pinned`] = 'yes'
    for (const tag of tags) state[`${id} tag ${tag}`] = 'yes'
  }
  const ratings = context.db.all<{ id: string; good: number; count: number }>(
    'SELECT s.id, good, count(*) AS count FROM sm_ratings JOIN sm_skills s ON uid = skill_uid GROUP BY 1, 2',
  )
  for (const { id, good, count } of ratings) state[`${id} rated ${good}`] = String(count)
  for (const { name, listed } of await call('presets.list', {}))
    for (const id of ['', ...listed]) state[`preset ${name} ${id}`] = 'yes'
  for (const { tool, project, presets, on, off, entries } of await call('targets.status', {})) {
    const target = `${tool} ${project ? 'app' : 'global'}`
    if (presets.length > 0) state[`${target} presets`] = presets.join()
    for (const id of on) state[`${target} on ${id}`] = 'yes'
    for (const id of off) state[`${target} off ${id}`] = 'yes'
    for (const entry of entries) state[`${target} has ${entry.name}`] = entry.state
  }
  return state
}

/** Derived files, and counts, differ with what came before without depending on it. */
const IS_DERIVED = /LESSONS|<!-- revised|^exclude #|rated|cursor\/skills\/.*\//

const changesBetween = (before: State, after: State): string[] =>
  [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .filter((fact) => before[fact] !== after[fact] && !IS_DERIVED.test(fact))
    .sort()

/** Runs the steps in a new home. One tool gets links, and the other copies. */
async function play(steps: Step[]) {
  const core = startCore()
  const { home, call, act } = core
  for (const name of SKILLS) home.skill(`source/${name}`, BODY)
  home.write('app/.git/info/exclude', 'mine\n')
  home.write('app/.git/HEAD', 'ref: refs/heads/main\n')
  await act('skills.add', { source: home.path('source'), skills: ['a', 'b'] })
  await act('presets.create', { name: 'p', ids: ['a'] })
  await act('targets.apply', { presets: [], tools: ['cursor'], mode: 'copy' })

  const done = new Map<Step, { operation: number; changes: string[] }>()
  let state = await stateOf(core)
  for (const step of steps) {
    const input = { ...step.input(core), confirm: true, reason: 'To try it' }
    const result = await call(step.name as 'log.undo', input).catch((error) => {
      if (/unexpected|input/i.test(toFailure(error).said.code)) throw error
    })
    if (!result?.operation) continue
    const before = state
    state = await stateOf(core)
    done.set(step, { operation: result.operation, changes: changesBetween(before, state) })
  }
  return { core, done, state }
}

type Played = Awaited<ReturnType<typeof play>>

/** Undoes one step, with those that depend on it, and checks the result. Returns the steps that are left. */
async function undoAndCheck({ core, done }: Played, history: Step[], step: Step, current: Played['done']) {
  const numberOf = (each: Step): number => done.get(each).operation
  const operation = numberOf(step)
  const story = history
    .map((each) => `${each === step ? '>' : ' '} ${numberOf(each)} ${each.label}`)
    .join('\n')
  let left = history.filter((each) => each !== step)
  let expected = await play(left)
  const entry = (await core.call('log.list', {})).find(({ id }) => id === operation)
  const failure = await core.act('log.undo', { operation }).then(() => undefined, toFailure)
  expect(entry?.blockedBy, story).toBe(failure?.said.params.later ?? null)

  if (failure) {
    // The named step overwrote something, or does something else when the step has not happened.
    const later = history.find((each) => numberOf(each) === entry?.blockedBy)
    const changes = current.get(later).changes
    const overwrote = changes.some((fact) => current.get(step).changes.includes(fact))
    const differs = String(expected.done.get(later)?.changes) !== String(changes)
    expect(overwrote || differs, `${numberOf(later)}\n${story}`).toBe(true)

    await core.act('log.undo', { operation, withLater: true })
    const dependents = failure.details?.kind === 'dependents' ? failure.details.operations : []
    left = left.filter((each) => !dependents.includes(numberOf(each)))
    expected = await play(left)
  }
  expect(await stateOf(core), story).toEqual(expected.state)
  return { left, current: expected.done }
}

/** The last three each found a fault in a longer run. */
const SEEDS = [...Array.from({ length: 20 }, (_, index) => index + 1), 37, 72, 305]

test.each(SEEDS)(
  'undoing a random step gives the history without it, or names a step that depends on it: seed %i',
  async (seed) => {
    const random = seeded(seed * 7919)
    const pick = (items) => items[Math.floor(random() * items.length)]
    const played = await play(Array.from({ length: 20 }, (_, serial) => randomStep(pick, serial)))
    const history = [...played.done.keys()]
    const { left, current } = await undoAndCheck(played, history, pick(history.slice(0, -1)), played.done)
    // A second undo starts from files and rows that the first one merged.
    const second = pick(left.filter((each) => current.has(each)))
    if (second) await undoAndCheck(played, left, second, current)
  },
)
