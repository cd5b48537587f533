import fs from 'node:fs'
import { expect } from 'vitest'
import { CARD } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { Upstream } from '#support/upstream.ts'
import { expectState, type Stage, type State } from './stage.ts'

/** One operation, as the command line and as the core take it. */
interface Operation {
  args: string[]
  command: [name: string, input?: object]
  /** A folder that it builds and puts in place, which a person could write in before the next start. */
  places?: string
  /** What it sends away once it has happened here. */
  pushed?: () => string
}

export type Scenario = (stage: Stage) => Promise<Operation>

/** Longer than two disk blocks, so that a full disk can cut it short. */
const long = (line: string) => `${line.padEnd(9000, '.')}\n`

function writeSkill({ home }: Stage, path: string, body = 'Ship it.') {
  home.skill(path, long(body))
  fs.chmodSync(home.write(`${path}/scripts/run.sh`, long(`echo ${body}`)), 0o755)
  return home.path(path)
}

const install = (stage: Stage) => stage.act('skills.add', { source: writeSkill(stage, 'source/deploy') })

const add: Scenario = async (stage) => {
  await stage.act('skills.add', { source: stage.home.skill('source/other') })
  const source = writeSkill(stage, 'source/deploy')
  stage.home.link('source/deploy/run', 'scripts/run.sh')
  return {
    args: ['add', source, '--tool', 'claude-code'],
    command: ['skills.add', { source, tools: ['claude-code'] }],
    places: stage.inLibrary('deploy'),
  }
}

const adopt: Scenario = async (stage) => {
  for (const tool of ['.claude', '.cursor']) writeSkill(stage, `${tool}/skills/deploy`)
  return { args: ['adopt'], command: ['skills.adopt'] }
}

const applyAs =
  (mode: 'link' | 'copy'): Scenario =>
  async (stage) => {
    await install(stage)
    await stage.act('presets.create', { name: 'work', ids: ['deploy'] })
    stage.home.skill('.claude/skills/deploy', long('My own, in the way.'))
    const tools = mode === 'link' ? ['claude-code', 'cursor'] : ['claude-code']
    return {
      args: [
        'apply',
        'work',
        '--tool',
        ...tools,
        '--set-aside-conflicts',
        ...(mode === 'copy' ? ['--copy'] : []),
      ],
      command: ['targets.apply', { presets: ['work'], tools, mode, onConflict: 'set-aside' }],
      places: mode === 'copy' ? '.claude/skills/deploy' : undefined,
    }
  }

/** Neighbouring links are removed together. */
const unapply: Scenario = async (stage) => {
  const ids = ['one', 'two', 'three']
  for (const id of ids) await stage.act('skills.add', { source: stage.home.skill(`source/${id}`) })
  await stage.act('presets.create', { name: 'work', ids })
  await stage.act('targets.apply', { presets: ['work'], tools: ['claude-code'] })
  return {
    args: ['unapply', '--tool', 'claude-code'],
    command: ['targets.unapply', { tools: ['claude-code'] }],
  }
}

const update: Scenario = async (stage) => {
  const entry = (last: string) => skillText('deploy', long('Ship it.') + last)
  const upstream = new Upstream(stage.home, { 'deploy/SKILL.md': entry('Old'), 'deploy/old.md': 'Old' })
  await stage.act('skills.add', { source: 'acme/skills' })
  await stage.act('cards.add', { id: 'deploy', card: CARD })
  upstream.commit({
    'deploy/SKILL.md': entry('New'),
    'deploy/old.md': null,
    'deploy/docs/new.md': long('New'),
  })
  return { args: ['update'], command: ['updates.apply'] }
}

const revise: Scenario = async (stage) => {
  await install(stage)
  const text = skillText('deploy', long('Ship it with care.'))
  return {
    args: ['revise', 'deploy', '--file', stage.home.write('draft.md', text)],
    command: ['zones.revise', { id: 'deploy', text }],
  }
}

const rollback: Scenario = async (stage) => {
  await install(stage)
  stage.home.skill(stage.inLibrary('deploy'), long('Edited by hand.'))
  stage.home.write(stage.inLibrary('deploy/notes/mine.md'), 'Added by hand.')
  stage.home.delete(stage.inLibrary('deploy/scripts'))
  await stage.act('zones.approve', { id: 'deploy' })
  return { args: ['rollback', 'deploy', '1'], command: ['history.rollback', { id: 'deploy', iteration: 1 }] }
}

/** A skill and a card come in, and a card goes out. */
const sync: Scenario = async (stage) => {
  const { home } = stage
  home.git('team.git', 'init', '--quiet', '--bare')
  const remote = { remote: home.path('team.git'), share: { all: true } }
  const colleague = { SKILLS_MANAGER_HOME: home.path('colleague') }
  await stage.act('skills.add', { source: home.skill('source/deploy') })
  for (const env of [{}, colleague]) await stage.act('sync.run', remote, env)
  await stage.act('skills.add', { source: home.skill('source/theirs') }, colleague)
  await stage.act('cards.add', { id: 'deploy', card: { ...CARD, title: 'Theirs' } }, colleague)
  await stage.act('sync.run', {}, colleague)
  await stage.act('cards.add', { id: 'deploy', card: { ...CARD, title: 'Mine', problem: 'Another' } })
  home.delete('colleague')
  return {
    args: ['sync'],
    command: ['sync.run'],
    places: stage.inLibrary('theirs'),
    pushed: () => home.git('team.git', 'ls-tree', '-r', '--name-only', 'main'),
  }
}

/** One skill stays, one leaves for a command file, and one is hidden by a switch. */
const tidy: Scenario = async (stage) => {
  const { home } = stage
  for (const name of ['used', 'idle', 'taken']) home.skill(`.claude/skills/${name}`)
  home.write('.claude/commands/taken.md', 'Mine.')
  home.write('.claude/settings.json', '{ "model": "opus" }')
  home.mkdir('.cursor')
  await stage.restart()
  await stage.act('skills.annotate', { ids: ['used'], pinned: true })
  return { args: ['tidy'], command: ['tools.tidy'] }
}

/** The survivor gets a card, a link and the other's id. */
const keepOne: Scenario = async (stage) => {
  writeSkill(stage, '.claude/skills/deploy')
  writeSkill(stage, '.cursor/skills/deploy', 'Ship it with care.')
  await stage.act('skills.adopt', {})
  await stage.act('cards.add', { id: 'deploy', card: CARD })
  return {
    args: ['compare', 'deploy', 'deploy-2', '--keep', 'deploy-2'],
    command: ['skills.keepOne', { keep: 'deploy-2', drop: 'deploy' }],
  }
}

/** The skill has a link and a copy, and another skill refers to it. */
const rename: Scenario = async (stage) => {
  writeSkill(stage, '.claude/skills/deploy')
  writeSkill(stage, '.claude/skills/caller', 'Use the `deploy` skill.')
  await stage.act('skills.adopt', {})
  await stage.act('presets.create', { name: 'ops', ids: ['deploy'] })
  await stage.act('targets.apply', { presets: ['ops'], tools: ['cursor'], mode: 'copy' })
  return { args: ['rename', 'deploy', 'ship'], command: ['skills.rename', { id: 'deploy', name: 'ship' }] }
}

const undoOf =
  (scenario: Scenario): Scenario =>
  async (stage) => {
    await stage.act(...(await scenario(stage)).command)
    return { args: ['undo'], command: ['log.undo'] }
  }

export const SCENARIOS = {
  add,
  adopt,
  'apply as links': applyAs('link'),
  'apply as copies': applyAs('copy'),
  unapply,
  update,
  revise,
  rollback,
  sync,
  tidy,
  'keep one': keepOne,
  rename,
  'undo of adopt': undoOf(adopt),
  'undo of apply': undoOf(applyAs('copy')),
}

/** Runs the operation once undisturbed, to learn the only two states that a fault may leave. */
export async function rehearse(stage: Stage, scenario: Scenario) {
  const operation = await scenario(stage)
  const before = await stage.restart()
  const reset = stage.save()
  const run = () => stage.act(...operation.command)
  expect((await run()).status).toBe('applied')
  const [after, pushed] = [await stage.restart(), operation.pushed?.()]
  expect(after.log).not.toEqual(before.log)
  expect(await stage.lostSince(before)).toEqual([])

  const happened = ({ log }: State) => log.length > before.log.length

  /** After a fault: the operation is whole or absent, and running it again finishes it. Tells which it was. */
  const check = async (when: string) => {
    const found = await stage.restart()
    const isWhole = happened(found)
    expectState(found, isWhole ? after : before, when)
    if (!isWhole || pushed) {
      await run()
      // A push that was owed is an operation of its own.
      const again = await stage.restart()
      expectState(isWhole ? { ...again, log: after.log } : again, after, `run again, ${when}`)
    }
    expect([await stage.lostSince(before), operation.pushed?.()], when).toEqual([[], pushed])
    return { isWhole, found }
  }

  return { ...operation, reset, run, check }
}
