import { expect, test } from 'vitest'
import { CARD, codesOf, LIBRARY, startCore } from '#support/core.ts'

const COPY = '.cursor/skills/foo'

async function copied() {
  const world = startCore()
  await world.addSkills('foo')
  await world.link(['foo'], ['cursor'], { mode: 'copy' })
  await world.link(['foo'], ['claude-code'])
  const expectCurrent = async () => {
    expect(world.home.tree(COPY)).toEqual(world.home.tree(`${LIBRARY}/foo`))
    expect(await world.call('doctor.fix', {})).toMatchObject({ status: 'unchanged' })
  }
  return { ...world, expectCurrent }
}

test('a copy gets a card, an update and a replacement at once, and undo takes each back', async () => {
  const { home, act, expectCurrent } = await copied()
  const before = home.tree(COPY)
  await act('cards.add', { id: 'foo', card: CARD })
  await expectCurrent()
  home.write('source/foo/notes.md', 'Notes')
  home.link('source/foo/alias.md', 'notes.md')
  await act('updates.apply')
  await expectCurrent()
  home.skill('source/foo', 'Written anew.')
  await act('skills.add', { source: home.path('source/foo'), onClash: 'replace' })
  await expectCurrent()
  expect(home.read(`${COPY}/SKILL.md`)).toContain('Written anew.')

  for (let step = 0; step < 3; step++) await act('log.undo')
  expect(home.tree(COPY)).toEqual(before)
})

test('an edited copy stays as it is, and is named', async () => {
  const { home, act } = await copied()
  home.write(`${COPY}/mine.md`, 'Mine')
  const before = home.tree(COPY)
  const { notices } = await act('cards.add', { id: 'foo', card: CARD })
  expect(codesOf(notices)).toContain('notice.editedCopyBehind')
  expect(home.tree(COPY)).toEqual(before)
})

test.each(['update', 'replace'])(
  'a link becomes a copy when %s brings a script that needs one',
  async (how) => {
    const { home, act, expectCurrent } = await copied()
    home.write('source/foo/run.cjs', 'if (process.argv[1] === __filename) main()')
    await (how === 'update'
      ? act('updates.apply')
      : act('skills.add', { source: home.path('source/foo'), onClash: 'replace' }))
    expect(home.isLink('.claude/skills/foo')).toBe(false)
    expect(home.tree('.claude/skills/foo')).toEqual(home.tree(`${LIBRARY}/foo`))
    await expectCurrent()
  },
)

test('a copy follows an outside edit that needs no approval, unless that update is undone', async () => {
  const { home, act, call, expectCurrent } = await copied()
  home.write(`${LIBRARY}/foo/notes.md`, 'Written in an editor.')
  await call('app.scan', {})
  await expectCurrent()

  await act('log.undo')
  await call('app.scan', {})
  expect([home.has(`${COPY}/notes.md`), home.has(`${LIBRARY}/foo/notes.md`)]).toEqual([false, true])
  home.write(`${LIBRARY}/foo/notes.md`, 'Written again, and longer.')
  await call('app.scan', {})
  await expectCurrent()
})

test('a copy gets an outside edit of a protected SKILL.md only once it is approved', async () => {
  const { home, act, call, expectCurrent } = await copied()
  home.skill(`${LIBRARY}/foo`, 'Nobody has read this.')
  await call('app.scan', {})
  expect(home.read(`${COPY}/SKILL.md`)).not.toContain('Nobody has read this.')
  await act('zones.approve', { id: 'foo', reason: 'Mine' })
  await expectCurrent()
})

test('an outside edit does not reach an edited copy', async () => {
  const { home, call } = await copied()
  home.write(`${COPY}/mine.md`, 'Mine')
  const before = home.tree(COPY)
  home.write(`${LIBRARY}/foo/notes.md`, 'Written in an editor.')
  await call('app.scan', {})
  expect(home.tree(COPY)).toEqual(before)
})
