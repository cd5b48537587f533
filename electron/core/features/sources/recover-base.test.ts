import { symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { countOverlaps, settleFirstOverlap } from '#shared/conflict-markers.ts'
import { codesOf, LIBRARY, startCore } from '../../../../test-support/core.ts'
import { skillText } from '../../../../test-support/home.ts'
import { skillsCli } from '../../../../test-support/skills-cli.ts'
import { posixTest } from '../../../../test-support/systems.ts'
import { Upstream } from '../../../../test-support/upstream.ts'

const STEPS = ['Build the image.', 'Run the tests.', 'Push it.', 'Watch the graphs.', 'Announce it.']
const text = (edits = {}) =>
  skillText('deploy', Object.assign([...STEPS], edits).join('\n\n'), 'Use to ship.')
const [FOLDER, LIVE] = ['skills/deploy', `${LIBRARY}/deploy`]
const ENTRY = `${FOLDER}/SKILL.md`
const AGENTS = ['--agent', 'claude-code', 'codex']

function start() {
  const started = startCore()
  const { home } = started
  for (const folder of ['.claude', '.codex', 'app/.claude']) home.mkdir(folder)
  const upstream = new Upstream(home, { [ENTRY]: text({ 1: 'Old.' }), [`${FOLDER}/metadata.json`]: '{}' })
  upstream.commit({ [ENTRY]: text(), [`${FOLDER}/notes.md`]: 'Notes.' })
  const moveOn = () => {
    upstream.commit({ [ENTRY]: text({ 4: 'Tell all.' }), [`${FOLDER}/metadata.json`]: '{"v":2}' })
    upstream.commit({ [ENTRY]: text({ 4: 'Tell the team.' }) })
  }
  const update = async () => codesOf((await started.act('updates.apply')).failures)
  return { ...started, upstream, moveOn, update, entry: () => home.read(`${LIVE}/SKILL.md`) }
}

/** Too little of the original is left for anything but the lock's hash to find it. */
const REWRITE = { 0: 'Ours 0.', 1: 'Ours 1.', 2: 'Ours 2.' }
const rewritten = (edits = {}) => text({ ...REWRITE, ...edits }).replace('Use to ship.', 'Ships our way.')

test.each(['a global folder', "a project's repository", 'a tree id'])(
  'a skill that was edited before it was adopted merges from the version that the lock names: %s',
  async (kind) => {
    const { home, act, upstream, moveOn, update, entry } = start()
    const project = kind.includes('project') ? '~/app' : undefined
    if (project) skillsCli(home, 'app', 'add', upstream.url, ...AGENTS)
    else skillsCli(home, 'app', 'add', home.path(upstream.folder), '--global', ...AGENTS)
    if (kind === 'a tree id') {
      const skillFolderHash = upstream.git('rev-parse', `HEAD:${FOLDER}`)
      const deploy = { source: 'acme/skills', sourceType: 'github', skillPath: ENTRY, skillFolderHash }
      home.write('.agents/.skill-lock.json', JSON.stringify({ version: 3, skills: { deploy } }))
    }
    const installed = `${project ? 'app/' : ''}.agents/skills/deploy`
    home.write(`${installed}/SKILL.md`, rewritten())
    home.delete(`${installed}/notes.md`)
    await act('skills.adopt', { project })
    moveOn()

    expect(await update()).toEqual([])
    expect(entry()).toBe(rewritten({ 4: 'Tell the team.' }))
    expect(home.list(LIVE)).toEqual(['SKILL.md', 'metadata.json'])
  },
)

test("a plain folder has no history, but the lock's hash proves that the skill was adopted unedited", async () => {
  const { home, act, update, entry } = start()
  home.write(`plain/${ENTRY}`, text())
  home.write(`plain/${FOLDER}/metadata.json`, '{}')
  skillsCli(home, 'app', 'add', home.path('plain'), '--global', ...AGENTS)
  await act('skills.adopt')
  await act('zones.revise', { id: 'deploy', text: text({ 0: 'Ours.' }), reason: 'Ours' })
  home.write(`plain/${ENTRY}`, text({ 4: 'New.' }))
  expect(await update()).toEqual([])
  expect(entry()).toMatch(/Ours[^]*New\./)
})

posixTest('links that the installer turned into files are no conflict', async () => {
  const { home, act, upstream, update } = start()
  symlinkSync('SKILL.md', home.path(`${upstream.folder}/${FOLDER}/AGENTS.md`))
  symlinkSync('../../shared.md', home.path(`${upstream.folder}/${FOLDER}/shared.md`))
  upstream.commit({ 'shared.md': 'One.' })
  skillsCli(home, 'app', 'add', upstream.url, ...AGENTS)
  await act('skills.adopt', { project: '~/app' })
  upstream.commit({ 'shared.md': 'Two.', [ENTRY]: text({ 4: 'New.' }) })
  expect(await update()).toEqual([])
  expect(['shared.md', 'AGENTS.md'].map((file) => home.read(`${LIVE}/${file}`))).toEqual([
    'Two.',
    text({ 4: 'New.' }),
  ])
})

test.each([
  [{ 0: 'Ours.' }, []],
  [{ 4: 'Ours.' }, ['error.updateConflict']],
])('with a source attached by hand, an edit merges from the nearest version: %o', async (edits, failures) => {
  const { home, act, upstream, moveOn, update, entry } = start()
  home.write('.claude/skills/deploy/SKILL.md', text(edits))
  await act('skills.adopt')
  moveOn()
  await act('sources.attach', { id: 'deploy', source: upstream.url })
  expect(await update()).toEqual(failures)
  expect(entry()).toBe(text({ 4: 'Tell the team.', ...edits }))
})

test('with no base to be found, keeping both sides has each common line once', async () => {
  const { home, act, call, update, entry } = start()
  home.write('.claude/skills/deploy/SKILL.md', text({ 0: 'Ours.' }))
  home.write(`plain/${ENTRY}`, text({ 5: 'New.' }))
  await act('skills.adopt')
  await act('sources.attach', { id: 'deploy', source: '~/plain' })
  expect(await update()).toEqual(['error.updateConflict'])

  const [{ key, conflicts }] = await call('review.list', {})
  let { merged } = conflicts[0]
  while (countOverlaps(merged) > 0) merged = settleFirstOverlap(merged, 'both')
  await act('incoming.accept', { key, settlements: { 'SKILL.md': { text: merged } } })
  expect(entry()).toBe(text({ 0: 'Ours.\nBuild the image.', 5: 'New.' }))
})

test("a skill that the installer copied from node_modules follows its package, unless that is not the registry's", async () => {
  const { home, act, call } = start()
  const dependencies = { public: '^1.0.0', private: 'file:../private' }
  home.write('app/package.json', JSON.stringify({ dependencies }))
  for (const name of Object.keys(dependencies)) {
    home.write(`app/node_modules/${name}/package.json`, JSON.stringify({ name, version: '1.0.0' }))
    home.skill(`app/node_modules/${name}/skills/${name}`)
  }
  skillsCli(home, 'app', 'experimental_sync', '--copy', ...AGENTS)
  await act('skills.adopt', { project: '~/app' })
  const originOf = async (id: string) => (await call('skills.show', { id })).origin
  expect(await originOf('public')).toMatchObject({ kind: 'npm', url: 'npm:public', path: 'skills/public' })
  expect(await originOf('private')).toBeNull()
})
