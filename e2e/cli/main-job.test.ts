import fs from 'node:fs'
import { expect, test } from 'vitest'
import { CAPTURED_USES, installCapturedSkills, installCaptures } from '#support/captures.ts'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

const CARD_FLAGS = Object.entries({
  title: 'Drain first',
  scenario: 'A restart',
  problem: 'Dropped requests',
  'root-cause': 'No drain',
  solution: 'Drain',
  'anti-pattern': 'Killing it',
  source: 'An outage',
}).flatMap(([name, text]) => [`--${name}`, text])

test('rank, adopt, apply, add a card, revise, roll back, undo and eject', () => {
  const home = new Home()
  const { run, ok, json } = cliFor(home)
  installCapturedSkills(home)
  installCaptures(home)
  home.skill('.cursor/skills/idle')

  const ranked = json('list')
  expect(Object.fromEntries(ranked.map(({ id, signals }) => [id, signals.usage.raw]))).toEqual({
    ...CAPTURED_USES,
    idle: null,
  })
  expect([ranked[0].id, ranked.at(-1).id]).toEqual(['beta', 'idle'])
  expect(ranked[0]).toMatchObject({
    name: 'beta',
    path: home.path('.claude/skills/beta'),
    signals: { community: { raw: null, norm: 0.5, weight: 0.15 } },
  })
  expect(json('scan')).toMatchObject({ newUses: 0, skills: 8 })
  expect(ok('show', 'beta')).toMatch(/usage +35\.0 of 35 +9 in the last 90 days/)

  expect(run('adopt')).toMatchObject({ code: 1, err: expect.stringContaining('--yes') })
  ok('adopt', '--yes')
  expect(json('show', 'beta')).toMatchObject({ protection: 'approved', signals: { usage: { raw: 9 } } })

  ok('preset', 'create', 'daily', 'alpha', 'idle')
  ok('apply', 'daily', '--tool', 'claude-code', 'cursor')
  ok('apply', 'daily', '--tool', 'agents,claude-code', '--project', home.mkdir('app'))
  for (const dir of ['.claude', '.cursor', 'app/.agents', 'app/.claude'])
    expect(home.list(`${dir}/skills`)).toEqual(['alpha', 'idle'])
  expect(ok('status')).toMatch(/Claude Code: .*\n +presets +daily\n +linked \(2\) +alpha, idle/)

  ok('card', 'add', 'alpha', ...CARD_FLAGS)
  ok('card', 'edit', 'alpha', 'drain-first', '--solution', 'Drain for 30 s')
  expect(home.read('.claude/skills/alpha/references/lesson-drain-first.md')).toContain(
    '## Solution\n\nDrain for 30 s\n',
  )

  const entry = () => home.read('.cursor/skills/alpha/SKILL.md')
  const original = entry()
  const revise = [
    'revise',
    'alpha',
    '--file',
    home.write('draft.md', `${original}\n## Principles\n\n1. Drain first\n`),
  ]
  expect(run(...revise, '--reason', 'Outage')).toMatchObject({
    code: 1,
    out: expect.stringContaining('+1. Drain first (revised '),
  })
  expect(run(...revise, '--yes')).toMatchObject({ code: 1, err: expect.stringContaining('--reason') })
  expect(entry()).toBe(original)
  ok(...revise, '--reason', 'Outage', '--yes')
  expect(entry()).toMatch(/1\. Drain first \(revised \d{4}-\d\d-\d\d\)/)
  expect(json('history', 'alpha').at(-1)).toMatchObject({
    iteration: 4,
    reason: 'Outage',
    at: expect.any(String),
    author: expect.any(String),
  })

  ok('rollback', 'alpha', 'iteration-3', '--yes')
  expect(entry()).toBe(original)
  ok('undo', '--yes')
  expect(entry()).toContain('Drain first')
  expect(ok('log')).toMatch(/undone +Roll alpha back to iteration 3/)
  expect(run('doctor').code).toBe(0)

  ok('eject', '--yes')
  expect(home.isLink('.claude/skills/alpha')).toBe(false)
  expect(home.list('.claude/skills/alpha/references')).toEqual(['LESSONS.md', 'lesson-drain-first.md'])
})

test('details, ratings, weights, files, review, the trash and custom tools', () => {
  const home = new Home()
  const { run, ok, json } = cliFor(home)
  home.skill('source/one')
  home.skill('source/two')
  expect(json('add', 'source', '--list').skills).toMatchObject([
    { name: 'one', state: 'new' },
    { name: 'two' },
  ])
  ok('add', 'source', '--yes')
  ok('new', 'three', '--template', 'review')

  ok('set', 'two', '--tag', 'ops', '--note', 'Private', '--category', 'chores', '--pin')
  expect(json('list', '--tag', 'ops')).toMatchObject([{ id: 'two', category: 'chores', pinned: true }])
  ok('rate', 'two', 'good')
  ok('settings', '--weight', 'usage=0', 'community=0', 'uniqueness=0', 'recency=0')
  expect(json('list').map(({ id, score }) => [id, score])).toEqual([
    ['two', 2 / 3],
    ['one', 0.5],
    ['three', 0.5],
  ])

  const base = home.write('base.md', 'a\nb\nc\n')
  ok('file', 'save', 'one', 'notes.md', '--file', base)
  home.write('.skills-manager/skills/one/notes.md', 'A\nb\nc\n')
  const save = [
    'file',
    'save',
    'one',
    'notes.md',
    '--file',
    home.write('mine.md', 'a\nb\nC\n'),
    '--base',
    base,
  ]
  expect(run(...save)).toMatchObject({ code: 1, err: expect.stringContaining('--merge') })
  ok(...save, '--merge')
  expect(ok('file', 'show', 'one', 'notes.md')).toBe('A\nb\nC\n')
  expect(ok('diff', 'one')).toContain('-c\n+C')

  fs.appendFileSync(home.path('.skills-manager/skills/one/SKILL.md'), 'Slipped in.\n')
  expect(json('show', 'one').protection).toBe('changed')
  expect(ok('review')).toContain('+Slipped in.')
  ok('approve', 'one', '--yes', '--reason', 'Fine')
  expect(json('review')).toEqual([])

  ok('tool', 'add', 'mine', '--global-dir', '~/.mine/skills', '--copy')
  ok('switch', 'on', 'one', '--tool', 'mine')
  expect(home.tree('.mine/skills/one')).toEqual(home.tree('.skills-manager/skills/one'))
  ok('remove', 'one', '--yes')
  expect(home.list('.mine/skills')).toEqual([])
  ok('trash', 'restore', 'one')
  expect(json('list')).toHaveLength(3)
})
