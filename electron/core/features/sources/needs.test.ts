import { execFileSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { posixTest } from '#support/systems.ts'
import { Upstream } from '#support/upstream.ts'

const SKILL = 'pack/skills/review'
const INSTALLED = `${LIBRARY}/review`
const AROUND = {
  'references/checklist.md': 'Check. Then see [style](style.md) and [more](./more.md).',
  'references/more.md': 'More',
  'references/style.md': 'Style',
  'references/my notes.md': 'Notes',
  'pack/.claude-plugin/plugin.json': '{"name":"pack"}',
  'pack/templates/a.txt': 'A',
  'pack/skills/shared/x.py': 'import helper',
  'pack/skills/shared/helper.py': '',
  'tsconfig.json': '{}',
  '.env': 'KEY=1',
}

async function added(body: string, more = {}) {
  const world = startCore()
  const upstream = new Upstream(world.home, {
    ...AROUND,
    [`${SKILL}/SKILL.md`]: skillText('review', body),
    ...more,
  })
  const plan = await world.act('skills.add', { source: upstream.url, skills: ['review'] })
  const files = Object.entries(world.home.tree(INSTALLED)).flatMap(([path, what]) =>
    what === 'folder' || path === 'SKILL.md' ? [] : path,
  )
  return { ...world, upstream, plan, files }
}

test('a shared file comes along whatever its ending, unless it holds secrets', async () => {
  const wanted = ['a.json', 'b.css', 'c.ts', 'd.csv', 'e.mk'].map((name) => `data/${name}`)
  const named = [...wanted, 'secrets/prod.json', 'data/secrets.yaml']
  const body = named.map((path) => `See [it](../../../${path}).`).join('\n')
  const { files } = await added(body, Object.fromEntries(named.map((path) => [path, '1'])))
  expect(files).toEqual(wanted.map((path) => `_shared/${path}`))
})

const CHECKLIST = ['checklist.md', 'more.md', 'style.md'].map((name) => `_shared/references/${name}`)

test.each([
  [
    'See [it](../../../references/checklist.md#top).',
    'See [it](_shared/references/checklist.md#top).',
    CHECKLIST,
  ],
  [
    '先读../../../references/more.md再开始。',
    '先读_shared/references/more.md再开始。',
    ['_shared/references/more.md'],
  ],
  [
    '[a](../../../references/my%20notes.md) `../../../references/my notes.md`',
    '[a](_shared/references/my%20notes.md) `_shared/references/my notes.md`',
    ['_shared/references/my notes.md'],
  ],
  [
    'Run `python ../shared/x.py`.',
    'Run `python _shared/shared/x.py`.',
    ['_shared/shared/helper.py', '_shared/shared/x.py'],
  ],
  [
    'Use ${CLAUDE_PLUGIN_ROOT}/templates/{kind}.txt',
    'Use ${CLAUDE_SKILL_DIR}/_shared/templates/{kind}.txt',
    ['_shared/templates/a.txt'],
  ],
  [
    'Use ${CLAUDE_SKILL_DIR}/../../templates/a.txt',
    'Use ${CLAUDE_SKILL_DIR}/_shared/templates/a.txt',
    ['_shared/templates/a.txt'],
  ],
  ['Use $CLAUDE_PLUGIN_ROOT/skills/review/SKILL.md', 'Use ${CLAUDE_SKILL_DIR}/SKILL.md', []],
  ['Read references/more.md and templates/a.txt.', null, ['references/more.md', 'templates/a.txt']],
  ['```json\n{ "extends": "../../../tsconfig.json" }\n```', null, []],
  ['Run `git worktree add ../fix` and `cd ../..`.', null, []],
])('%s', async (body, becomes, brought) => {
  const { home, files, plan } = await added(body)
  expect(home.read(`${INSTALLED}/SKILL.md`)).toBe(skillText('review', becomes ?? body))
  expect(files).toEqual(brought)
  expect(codesOf(plan.notices)).toEqual(brought.length > 0 ? ['notice.broughtAlong'] : [])
})

test('what is not there, is private or is put together by a script is named before anything is installed', async () => {
  const script = 'from pathlib import Path\nBASE = Path(__file__).parents[3] / "templates"\n'
  const body =
    '[a](../../gone.md), `../../../.env`, [b](../../../../../etc/hosts), ${CLAUDE_PLUGIN_ROOT}/bin/x'
  const { plan, files } = await added(body, { [`${SKILL}/scripts/a.py`]: script })
  const named =
    '../../gone.md, ../../../.env, ../../../../../etc/hosts, ${CLAUDE_PLUGIN_ROOT}/bin/x, ../../templates'
  expect(plan.notices).toEqual([{ code: 'notice.willBeMissing', params: { skill: 'review', files: named } }])
  expect(files).toEqual(['scripts/a.py'])
})

posixTest("scripts and hooks still run from an agent's folder", async () => {
  const { home, act, link } = startCore()
  const hook = 'hooks:\n  Stop:\n    - command: "${CLAUDE_PLUGIN_ROOT}/scripts/x.sh"\n---\n'
  const upstream = new Upstream(home, {
    ...AROUND,
    [`${SKILL}/SKILL.md`]: `---\nname: review\ndescription: Reviews.\n${hook}Run scripts/own.sh.\n`,
    [`${SKILL}/scripts/own.sh`]: '#!/bin/sh\n"$(dirname "$0")/../../../scripts/x.sh"\n',
    'pack/scripts/x.sh':
      '#!/bin/sh\nHERE=$(dirname "$0")\n. "$HERE/lib.sh"\ncat "$HERE/../templates/a.txt"\n',
    'pack/scripts/lib.sh': 'printf lib\n',
  })
  for (const file of [`${SKILL}/scripts/own.sh`, 'pack/scripts/x.sh'])
    chmodSync(home.path(upstream.folder, file), 0o755)
  upstream.commit()
  expect(codesOf((await act('skills.add', { source: upstream.url })).notices)).not.toContain(
    'notice.willBeMissing',
  )
  await link(['review'], ['claude-code'])
  expect(String(execFileSync(home.path('.claude/skills/review/scripts/own.sh')))).toBe('libA')
  expect(home.read(`${INSTALLED}/SKILL.md`)).toContain('"${CLAUDE_PLUGIN_ROOT}/_shared/scripts/x.sh"')
})

test('an update merges shared files with the edits made here, drops unused ones, and can be undone', async () => {
  const body = (first: string, last: string) => `${first}\n\nOne.\n\nTwo.\n\n${last}`
  const { home, act, call, upstream } = await added(body('See ../../../references/checklist.md', 'End.'))
  expect((await call('updates.apply', { confirm: true })).status).toBe('unchanged')
  home.write(`${INSTALLED}/SKILL.md`, home.read(`${INSTALLED}/SKILL.md`).replace('End.', 'Mine.'))
  const before = home.tree(INSTALLED)
  upstream.commit({
    [`${SKILL}/SKILL.md`]: skillText('review', body('See ../../../references/more.md', 'End.')),
    'references/more.md': 'Newer',
  })
  expect((await act('updates.apply')).failures).toEqual([])
  expect(home.read(`${INSTALLED}/SKILL.md`)).toContain(body('See _shared/references/more.md', 'Mine.'))
  expect(home.tree(`${INSTALLED}/_shared/references`)).toEqual({ 'more.md': '100644 Newer' })
  await act('log.undo')
  expect(home.tree(INSTALLED)).toEqual(before)
})

test('a folder, a part of a clone and an archive give the same skill as the repository', async () => {
  const { home, call, act, upstream } = await added('See ../../../references/checklist.md')
  const whole = home.tree(INSTALLED)
  upstream.git('archive', '--prefix=skills-1.0/', '--output', home.path('skills.zip'), 'HEAD')
  for (const path of [upstream.folder, `${upstream.folder}/${SKILL}`, 'skills.zip']) {
    await act('log.undo')
    await act('skills.add', { source: home.path(path) })
    expect(home.tree(INSTALLED)).toEqual(whole)
    expect((await call('updates.check', {})).skills[0]?.state).toBe('current')
  }
})

test("a folder's skill takes nothing from the home around it, though that is a repository", async () => {
  const { home, act } = startCore()
  home.git('.', 'init')
  home.write('diary.md', 'Private')
  const plan = await act('skills.add', {
    source: home.skill('downloads/review', 'Read [it](../../diary.md).'),
  })
  expect([home.list(INSTALLED), codesOf(plan.notices)]).toEqual([['SKILL.md'], ['notice.willBeMissing']])
})

test('a skill beside it that it refers to is added as a skill of its own', async () => {
  const { home, plan, files } = await added('Read ../basics/rules.md.', {
    'pack/skills/basics/SKILL.md': skillText('basics'),
    'pack/skills/basics/rules.md': 'Rules',
    'pack/skills/other/SKILL.md': skillText('other'),
  })
  expect([home.list(LIBRARY), files, codesOf(plan.notices)]).toEqual([
    ['basics', 'review'],
    [],
    ['notice.siblingAdded'],
  ])
  expect(home.read(`${INSTALLED}/../basics/rules.md`)).toBe('Rules')
})

test("a teammate's project install gives the same whole skill", async () => {
  const { home, act, call, upstream } = await added('See ../../../references/checklist.md')
  const whole = home.tree(INSTALLED)
  await act('log.undo')
  const pin = { name: 'review', url: upstream.url, path: SKILL, commit: upstream.git('rev-parse', 'HEAD') }
  home.write(
    'app/skills-manager.lock.json',
    JSON.stringify({
      format: 1,
      skills: [pin],
      presets: [],
      tools: [{ tool: 'claude-code', skills: ['review'], presets: [] }],
    }),
  )
  const { plan } = await call('projects.install', { path: home.path('app'), confirm: true })
  expect(codesOf(plan.notices)).not.toContain('pin.differs')
  expect(home.tree(INSTALLED)).toEqual(whole)
})

posixTest(
  'a link that stays in the clone is followed from a part of it too, but not to a secret',
  async () => {
    const { home, act } = startCore()
    const { folder } = new Upstream(home, { ...AROUND, [`${SKILL}/SKILL.md`]: skillText('review') })
    home.link(`${folder}/${SKILL}/more.md`, '../../../references/more.md')
    home.link(`${folder}/${SKILL}/keys.txt`, '../../../.env')
    const plan = await act('skills.add', { source: home.path(folder, SKILL) })
    expect([home.list(INSTALLED), codesOf(plan.notices)]).toEqual([
      ['SKILL.md', 'more.md'],
      ['notice.linkSkipped'],
    ])
  },
)

test("a script's own import is not taken for a file of that name beside the skill", async () => {
  const script = "require('../shared/x')\nrequire('../../../lib/log')\n"
  const { home } = await added('Run it.', {
    [`${SKILL}/scripts/a.js`]: script,
    [`${SKILL}/shared/x.js`]: '',
    'pack/skills/shared/x.js': '',
    'pack/lib/log.js': '',
  })
  expect(home.read(`${INSTALLED}/scripts/a.js`)).toBe(
    "require('../shared/x')\nrequire('../_shared/lib/log')\n",
  )
  expect(home.list(`${INSTALLED}/_shared`)).toEqual(['lib'])
})

test("a sibling is named if the library has another source's skill of that name", async () => {
  const { home, act } = startCore()
  await act('skills.add', { source: home.skill('mine/basics') })
  const { url } = new Upstream(home, {
    'a/SKILL.md': skillText('a', 'Read ../basics/SKILL.md'),
    'basics/SKILL.md': skillText('basics', 'Theirs.'),
  })
  const plan = await act('skills.add', { source: url, skills: ['a'], onClash: 'replace' })
  expect([home.read(`${LIBRARY}/basics/SKILL.md`), codesOf(plan.notices)]).toEqual([
    skillText('basics'),
    ['notice.siblingLeft'],
  ])
})

posixTest('what git ignores in a local checkout is named as missing, and never brought', async () => {
  const { home, act } = startCore()
  const body = 'See [a](../../../references/more.md) and [b](../../../customers.csv).'
  const { folder } = new Upstream(home, {
    ...AROUND,
    '.gitignore': '*.csv',
    [`${SKILL}/SKILL.md`]: skillText('review', body),
  })
  home.write(`${folder}/customers.csv`, 'Names')
  home.link(`${folder}/${SKILL}/list.txt`, '../../../customers.csv')
  const { notices } = await act('skills.add', { source: home.path(folder, SKILL) })
  expect([home.list(INSTALLED), home.list(`${INSTALLED}/_shared`)]).toEqual([
    ['SKILL.md', '_shared'],
    ['references'],
  ])
  expect(notices).toContainEqual({
    code: 'notice.willBeMissing',
    params: { skill: 'review', files: '../../../customers.csv' },
  })
})
