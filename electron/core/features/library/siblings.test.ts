import fs from 'node:fs'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY, startCore } from '#support/core.ts'
import type { Home } from '#support/home.ts'

function writePack(home: Home, folder: string, rules: string) {
  home.skill(`${folder}/a`, `Read ../b/rules.md. ${rules}`)
  home.skill(`${folder}/b`)
  home.write(`${folder}/b/rules.md`, rules)
}

/** As a shell reads it: `..` after a link leads to the parent of the real folder. */
const rulesSeenFrom = (home: Home, skill: string) =>
  fs.readFileSync(`${home.path(skill)}/../b/rules.md`, 'utf8')

test('adopting one skill brings the sibling that it refers to', async () => {
  const { home, act } = startCore()
  writePack(home, '.claude/skills', 'mine')
  await act('skills.adopt', { ids: ['a'] })
  expect([home.list(LIBRARY), rulesSeenFrom(home, '.claude/skills/a')]).toEqual([['a', 'b'], 'mine'])
})

test("a skill stays in place when its sibling's name means another skill in the library", async () => {
  const { home, act } = startCore()
  writePack(home, '.claude/skills', 'first')
  writePack(home, '.cursor/skills', 'second')
  await act('skills.adopt')
  expect(['.claude', '.cursor'].map((tool) => rulesSeenFrom(home, `${tool}/skills/a`))).toEqual([
    'first',
    'second',
  ])
})

test.each([
  ['.claude', '.cursor', 'mine', false],
  ['.cursor', '.claude', 'mine', false],
  ['.claude', '.cursor', 'mine', true],
  ['.cursor', '.claude', 'mine', true],
  ['.claude', '.cursor', 'other', true],
  ['.cursor', '.claude', 'other', true],
  ['.cursor', '.claude', 'other', false],
])(
  'a pack in %s reads its sibling though %s has one too (%s rules, tracked: %s)',
  async (own, other, rules, tracked) => {
    const { home, act } = startCore()
    writePack(home, `${own}/skills`, 'mine')
    home.skill(`${other}/skills/b`)
    home.write(`${other}/skills/b/rules.md`, rules)
    home.git(other, 'init')
    if (tracked) home.git(other, 'add', '.')
    await act('skills.adopt')
    expect(rulesSeenFrom(home, `${own}/skills/a`)).toBe('mine')
    expect(home.read(`${other}/skills/b/rules.md`)).toBe(rules)
  },
)

test("a skill stays in place when a registered skill has its sibling's name", async () => {
  const { home, act } = startCore()
  await act('skills.add', { source: home.skill('work/b', 'Another b.'), link: true })
  writePack(home, '.claude/skills', 'mine')
  await act('skills.adopt')
  expect(rulesSeenFrom(home, '.claude/skills/a')).toBe('mine')
})

test.each([
  ['the same', 'mine', ['a', 'b']],
  ['other', 'other', ['a', 'a-2', 'b', 'b-2']],
])('a pack that git tracks, and a copy with %s rules, each read their own', async (_, rules, ids) => {
  const { home, act, list } = startCore()
  for (const tool of ['.claude', '.cursor']) writePack(home, `${tool}/skills`, 'mine')
  home.write('.claude/skills/b/rules.md', rules)
  home.git('.cursor', 'init')
  home.git('.cursor', 'add', '.')
  await act('skills.adopt')
  expect((await list()).map(({ id }) => id).sort()).toEqual(ids)
  expect(['.claude', '.cursor'].map((tool) => rulesSeenFrom(home, `${tool}/skills/a`))).toEqual([
    rules,
    'mine',
  ])
})

test('of two packs with the same names, each skill reads its own sibling', async () => {
  const { home, act, call, link } = startCore()
  for (const pack of ['one', 'two']) {
    writePack(home, pack, pack)
    await act('skills.add', { source: home.path(pack) })
  }
  await link(['a'], ['claude-code'])
  await link(['a-2'], ['cursor'])
  expect(['.claude', '.cursor'].map((tool) => rulesSeenFrom(home, `${tool}/skills/a`))).toEqual([
    'one',
    'two',
  ])
  expect(await call('targets.apply', { tools: ['cursor'] })).toMatchObject({ status: 'unchanged' })
})

test('a plan names the skills that lose a sibling', async () => {
  const { home, act, call, link } = startCore()
  writePack(home, 'pack', 'x')
  await act('skills.add', { source: home.path('pack') })
  await link(['a'], ['claude-code'])
  const lost = { code: 'notice.siblingLost', params: { skill: 'a', name: 'b' } }
  expect((await call('skills.remove', { ids: ['b'] })).plan.notices).toContainEqual(lost)
  expect(
    (await act('targets.switch', { ids: ['b'], tools: ['claude-code'], to: 'off' })).notices,
  ).toContainEqual(lost)
})

test('eject keeps the link of a registered skill that needs its surroundings', async () => {
  const { home, act, link } = startCore()
  writePack(home, 'dev', 'mine')
  await act('skills.add', { source: home.path('dev/a'), link: true })
  await link(['a'], ['claude-code'])
  expect(codesOf((await act('skills.eject')).notices)).toEqual(['notice.linkKept'])
  expect(rulesSeenFrom(home, '.claude/skills/a')).toBe('mine')
})
