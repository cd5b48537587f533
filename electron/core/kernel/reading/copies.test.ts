import fs from 'node:fs'
import { expect, test } from 'vitest'
import { writeClaudeTurn } from '#support/captures.ts'
import { CARD, codesOf, LIBRARY, NOW, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const BODY = 'Open the page.\nRead its title.\nCheck every link.\nNote what is broken.\nWrite a report.\n'
const [GLOBAL, IN_SHOP] = ['.claude/skills/pages', 'shop/.claude/skills/pages']

async function withShop(body = BODY) {
  const core = startCore()
  const { home, act } = core
  home.skill(GLOBAL, BODY)
  home.skill(IN_SHOP, body)
  home.git('shop', 'init')
  home.git('shop', 'add', '.')
  home.git('shop', 'commit', '-m', 'first')
  await act('projects.add', { path: home.path('shop') })
  const use = (folder: string) =>
    writeClaudeTurn(home, NOW - 1000, [{ tool: 'Read', input: { file_path: home.path(folder, 'SKILL.md') } }])
  const copy = (to: string) => fs.cpSync(home.path(GLOBAL), home.path(to), { recursive: true })
  const rows = async () => (await core.list()).map(({ id, kind, signals }) => [id, kind, signals.usage.raw])
  return { ...core, use, copy, rows }
}

test('copies in any scope, under any folder name and with any line endings are one row', async () => {
  const { home, call, use, copy, rows } = await withShop()
  copy('.claude/skills/old-pages')
  home.write('.cursor/skills/pages/SKILL.md', home.read(`${GLOBAL}/SKILL.md`).replaceAll('\n', '\r\n'))
  for (const folder of [GLOBAL, IN_SHOP, '.claude/skills/old-pages']) use(folder)
  writeClaudeTurn(home, NOW - 1000, [{ tool: 'Skill', input: { skill: 'old-pages' } }])

  expect(await rows()).toEqual([['pages', 'found', 4]])
  const skill = await call('skills.show', { id: 'pages' })
  expect(skill).toMatchObject({ project: null, closest: null })
  expect(skill.places).toHaveLength(4)
  expect((await call('app.scan', {})).changedSkills).toBe(0)
})

test('line endings in a script are a difference', async () => {
  const { home, list } = await withShop()
  home.write(`${GLOBAL}/run.sh`, 'echo hello\n')
  home.write(`${IN_SHOP}/run.sh`, 'echo hello\r\n')
  expect((await list()).map(({ variantOf }) => variantOf)).toEqual([null, { id: 'pages', lines: 1 }])
})

test('adopting leaves a committed copy alone and in the same row, through cards, removal and undo', async () => {
  const { home, act, use, copy, rows } = await withShop()
  copy('.claude/skills/old-pages')
  use(IN_SHOP)
  const before = home.tree('.claude/skills')

  expect(codesOf((await act('skills.adopt', { ids: ['pages'] })).notices)).toContain('notice.identicalStays')
  expect(home.list(LIBRARY)).toEqual(['pages'])
  expect([GLOBAL, '.claude/skills/old-pages', IN_SHOP].map((path) => home.isLink(path))).toEqual([
    true,
    true,
    false,
  ])
  await act('cards.add', { id: 'pages', card: CARD })
  expect(await rows()).toEqual([['pages', 'library', 1]])

  await act('skills.remove', { ids: ['pages'] })
  expect(await rows()).toEqual([['pages', 'found', 1]])
  await act('log.undo')
  expect(await rows()).toEqual([['pages', 'library', 1]])
  await act('log.undo')
  await act('log.undo')
  expect(await rows()).toEqual([['pages', 'found', 1]])
  expect(home.tree('.claude/skills')).toEqual(before)
  expect(home.git('shop', 'status', '--porcelain')).toBe('')
})

test('a global copy never becomes a link into a project that was adopted first', async () => {
  const { home, act, rows } = await withShop()
  await act('skills.adopt', { project: home.path('shop') })
  expect((await rows()).map(([id, kind]) => [id, kind])).toEqual([['pages', 'linked']])
  await act('skills.adopt')
  expect((await rows()).map(([id, kind]) => [id, kind])).toEqual([['pages', 'library']])
  expect(fs.realpathSync(home.path(GLOBAL))).toBe(home.path(LIBRARY, 'pages'))
  await act('log.undo')
  expect((await rows()).map(([id, kind]) => [id, kind])).toEqual([['pages', 'linked']])
  expect(home.git('shop', 'status', '--porcelain')).toBe('')
})

test('rows that become one keep their uses, tags, notes, pins and ratings', async () => {
  const { home, act, call, use, rows } = await withShop(`${BODY}Be brief.\n`)
  use(IN_SHOP)
  await rows()
  await act('skills.annotate', { ids: ['pages'], addTags: ['web'], note: 'Mine' })
  await act('skills.annotate', { ids: ['pages@shop'], addTags: ['shop'], note: 'Theirs', pinned: true })
  await act('skills.rate', { id: 'pages@shop', rating: 'good' })

  home.skill(IN_SHOP, BODY)
  expect(await rows()).toEqual([['pages', 'found', 1]])
  expect(await call('skills.show', { id: 'pages' })).toMatchObject({
    tags: ['shop', 'web'],
    note: 'Mine\n\nTheirs',
    pinned: true,
    usage: { outcomes: { ratedGood: 1 } },
  })
})

test('a found skill gets its own row back when the library skill that it joined is undone', async () => {
  const { home, act, call, list } = startCore()
  home.skill(GLOBAL, BODY)
  await list()
  await act('skills.annotate', { ids: ['pages'], addTags: ['web'] })
  await act('skills.rate', { id: 'pages', rating: 'good' })
  await act('skills.add', { source: home.skill('source/pages', BODY) })
  expect(await list()).toMatchObject([{ kind: 'library', tags: ['web'] }])
  await act('log.undo')
  expect(await list()).toMatchObject([{ id: 'pages', kind: 'found', tags: ['web'] }])
  expect((await call('skills.show', { id: 'pages' })).usage.outcomes.ratedGood).toBe(1)
})

test('a skill that two projects hold is offered in both, and nowhere else', async () => {
  const { home, act, call, list } = startCore()
  for (const project of ['a', 'b'])
    home.skill(`${project}/.claude/skills/pages`, BODY, 'Checks broken links.')
  for (const project of ['a', 'b', 'c']) await act('projects.add', { path: home.mkdir(project) })
  expect(await list()).toHaveLength(1)
  const found = async (cwd: string) =>
    (await call('agents.search', { text: 'check broken links', cwd: home.path(cwd), limit: 5 })).length
  expect([await found('a'), await found('b'), await found('c')]).toEqual([1, 1, 0])
})

test('an edited copy is a variant and leaves uniqueness alone, but a mere namesake is not', async () => {
  const { home, call, list } = await withShop()
  home.skill('.claude/skills/other', 'Read the report and file it.')
  const uniqueness = async () => (await list()).find(({ id }) => id === 'pages')?.signals.uniqueness.raw
  const before = await uniqueness()

  home.skill(IN_SHOP, `${BODY}\n## House rules\n\nFlag every TODO.\n`)
  const text = home.read(`${GLOBAL}/SKILL.md`)
  home.write('.claude/skills/my-pages/SKILL.md', text.replace('name: pages', 'name: my-pages'))
  expect(await uniqueness()).toBe(before)
  home.skill('.cursor/skills/pages', 'Send an alert to whoever is on call.')
  await list()
  expect((await call('skills.show', { id: 'pages' })).variants).toEqual([
    { id: 'my-pages', lines: 1 },
    { id: 'pages@shop', lines: 2 },
  ])
  expect((await call('skills.show', { id: 'pages@cursor' })).variantOf).toBeNull()
})

test('a namesake keeps its id while copies of it come and go', async () => {
  const { home, list } = startCore()
  const ids = async () => (await list()).map(({ id }) => id).sort()
  home.skill(GLOBAL, BODY)
  await ids()
  home.skill('.cursor/skills/pages', 'Page whoever is on call.')
  expect(await ids()).toEqual(['pages', 'pages@cursor'])
  for (const folder of ['.agents', '.codex', '.gemini']) {
    home.skill(`${folder}/skills/pages`, 'Page whoever is on call.')
    expect(await ids()).toEqual(['pages', 'pages@cursor'])
  }
  fs.renameSync(home.path('.cursor/skills/pages'), home.path('put-away'))
  expect(await ids()).toEqual(['pages', 'pages@cursor'])
})

test('a variant is called mostly different when most of its lines differ', async () => {
  const { home, list, call } = startCore()
  const steps = (count: number) => Array.from({ length: count }, (_, n) => `Take step ${n}.\n`).join('')
  home.skill(GLOBAL, BODY + steps(20))
  await list()
  home.skill('.cursor/skills/pages', BODY + steps(32))
  home.skill('.agents/skills/pages', BODY + steps(100))
  await list()
  expect((await call('skills.show', { id: 'pages' })).variants).toEqual([
    { id: 'pages@cursor', lines: 12 },
    { id: 'pages@agents', lines: 80, mostly: true },
  ])
})

test('a copy with another name and description is a variant for as long as its steps are nearly the same', async () => {
  const { home, list } = startCore()
  const steps = [
    'Fetch the sitemap',
    'Open each page',
    'Collect its anchors',
    'Request every address',
    'Retry timeouts twice',
    'Group failures by host',
    'Write a short report',
  ]
    .map((step) => `${step}.\n`)
    .join('')
  const write = (name: string, body: string, description: string) =>
    home.write(`.claude/skills/${name}/SKILL.md`, skillText(name, body, description))
  const variants = async () =>
    Object.fromEntries((await list()).flatMap(({ id, variantOf }) => (variantOf ? [[id, variantOf]] : [])))
  write('pages', steps, 'Finds broken links.')
  write('audit-site', `${steps}Tell Ops.\n`, 'Use before a release.')
  write('crawler', steps, 'Walks through websites.')
  const expected = { 'audit-site': { id: 'pages', lines: 3 }, crawler: { id: 'pages', lines: 2 } }
  expect(await variants()).toEqual(expected)
  home.skill('.claude/skills/other')
  expect(await variants()).toEqual(expected)
  write('crawler', 'Something else altogether.', 'Walks through websites.')
  expect(Object.keys(await variants())).toEqual(['audit-site'])
})
