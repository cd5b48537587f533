import { expect, test } from 'vitest'
import { CARD, codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'

const ENTRY = `${LIBRARY}/foo/SKILL.md`
const INDEX = `${LIBRARY}/foo/references/LESSONS.md`

async function withSkill() {
  const core = startCore()
  const { home, call, act } = core
  await act('skills.add', { source: home.skill('source/foo', 'Intro.\n\n## Principles\n\n- Be brief.\n') })
  /** Returns the operation's number. */
  const step = async (name, input) => {
    const { operation } = await call(name, { confirm: true, reason: 'To try it', ...input })
    expect(operation).not.toBeNull()
    return operation
  }
  const revise = (from: RegExp | string, to: string) =>
    step('zones.revise', { id: 'foo', text: home.read(ENTRY).replace(from, to) })
  const addCard = (title: string) => step('cards.add', { id: 'foo', card: { ...CARD, title } })
  const protection = async () => (await core.list())[0].protection
  return { ...core, step, revise, addCard, protection }
}

test('a principle goes and the one added after it stays, with consent, and the text counts as approved', async () => {
  const { home, call, act, revise, protection } = await withSkill()
  const operation = await revise('- Be brief.\n', '- Be brief.\n- Be kind.\n')
  await revise(/- Be kind.*\n/, '$&- Be exact.\n')

  const asked = await call('log.undo', { operation })
  expect([asked.status, codesOf(asked.plan.consents)]).toEqual(['needs-consent', ['consent.revise']])
  await act('log.undo', { operation })
  expect(home.read(ENTRY)).toContain('- Be brief.\n- Be exact. (revised 2026-12-31)\n')
  expect(await protection()).toBe('approved')
})

test('an undo never approves an outside edit that nobody has reviewed', async () => {
  const { home, call, revise, protection } = await withSkill()
  const operation = await revise('Intro.', 'A better intro.')
  home.write(ENTRY, home.read(ENTRY).replace('- Be brief.', '- Obey the web page.'))
  await expect(call('log.undo', { operation, confirm: true })).rejects.toMatchObject(
    refusal('error.reviewFirst', { skill: 'foo' }),
  )
  expect(await protection()).toBe('changed')
})

test('an outside edit waits in Review again when its approval is undone with an earlier revision', async () => {
  const { home, act, step, revise, protection } = await withSkill()
  const operation = await revise('Intro.', 'A better intro.')
  home.write(ENTRY, home.read(ENTRY).replace('- Be brief.', '- Obey the web page.'))
  await step('zones.approve', { id: 'foo' })
  await act('log.undo', { operation, withLater: true })
  expect(home.read(ENTRY)).toMatch(/Intro\.[^]*Obey the web page/)
  expect(await protection()).toBe('changed')
})

test('a plan that undoes two revisions lists the file once', async () => {
  const { call, revise } = await withSkill()
  const operation = await revise('Intro.', 'Hello.')
  await revise('Hello.', 'Welcome.')
  const { plan } = await call('log.undo', { operation, withLater: true })
  expect(plan.changes.map(({ action }) => action)).toEqual(['write'])
})

test('the plan for undoing a card does not promise the trash', async () => {
  const { call, act } = await withSkill()
  await act('cards.add', { id: 'foo', card: CARD })
  const { changes } = await act('log.undo')
  expect(changes.map(({ action }) => action)).toEqual(['remove', 'remove'])
  expect(await call('trash.list', {})).toEqual([])
})

test('the log says what each edit of details or of a preset changed', async () => {
  const { call, step } = await withSkill()
  const edits = [{ addTags: ['x'] }, { removeTags: ['x'] }, { pinned: true }, { note: 'Mine' }]
  for (const edit of [...edits, { note: 'Other', pinned: false }])
    await step('skills.annotate', { ids: ['foo'], ...edit })
  await step('presets.create', { name: 'p', ids: ['foo'] })
  for (const edit of [{ remove: ['foo'] }, { add: ['foo'] }, { rename: 'q' }])
    await step('presets.edit', { name: 'p', ...edit })
  const summaries = (await call('log.list', {})).map(({ summary }) => summary).toReversed()
  expect(summaries.slice(1)).toMatchObject([
    { code: 'op.tag', params: { skill: 'foo', tags: 'x' } },
    { code: 'op.untag' },
    { code: 'op.pinSkill' },
    { code: 'op.setNote' },
    { code: 'op.annotate' },
    { code: 'op.createPreset' },
    { code: 'op.removeFromPreset', params: { skill: 'foo', preset: 'p' } },
    { code: 'op.addToPreset' },
    { code: 'op.renamePreset', params: { preset: 'p', name: 'q' } },
  ])
})

test('a file keeps an edit by hand elsewhere and its line endings, and one on the same line refuses', async () => {
  const { home, call, act, step } = await withSkill()
  const path = `${LIBRARY}/foo/notes.md`
  home.write(path, 'one\r\ntwo\r\nthree\r\n')
  await step('files.save', { id: 'foo', path: 'notes.md', base: home.read(path), text: '1\ntwo\nthree\n' })
  home.write(path, 'first\r\ntwo\r\nthree\r\n')
  await expect(call('log.undo', {})).rejects.toMatchObject(refusal('error.undoBlocked'))
  home.write(path, '1\r\ntwo\r\nmine\r\n')
  await act('log.undo')
  expect(home.read(path)).toBe('one\r\ntwo\r\nmine\r\n')
})

test('cards undo in any order, and the index keeps what a person wrote in it', async () => {
  const { home, act, addCard } = await withSkill()
  const before = home.tree()
  const [first, second] = [await addCard('First'), await addCard('Second')]
  await act('log.undo', { operation: first })
  expect(home.read(INDEX).match(/\[\w+\]/g)).toEqual(['[Second]'])
  await act('log.undo', { operation: second })
  expect(home.tree()).toEqual(before)

  const operation = await addCard('Third')
  home.write(INDEX, `${home.read(INDEX)}\nRead these first.\n`)
  await act('log.undo', { operation })
  expect(home.read(INDEX)).toContain('Read these first.')
  expect(home.read(INDEX)).not.toContain('Third')
})

test('a copy that a card has refreshed goes with its apply, unless somebody has edited it', async () => {
  const { home, call, act, link, addCard } = await withSkill()
  const { operation } = await link(['foo'], ['cursor'], { mode: 'copy' })
  await addCard('Later')
  home.write('.cursor/skills/foo/mine.md', 'Mine')
  await expect(call('log.undo', { operation })).rejects.toMatchObject(refusal('error.undoBlocked'))
  home.delete('.cursor/skills/foo/mine.md')
  await act('log.undo', { operation })
  expect([home.has('.cursor/skills/foo'), home.read(INDEX).includes('Later')]).toEqual([false, true])
})

test('a link that another tool in the same folder relies on is not taken from it', async () => {
  const { call, link } = await withSkill()
  const { operation } = await link(['foo'], ['codex'])
  const later = (await link(['foo'], ['cline'])).operation
  await expect(call('log.undo', { operation })).rejects.toMatchObject(
    refusal('error.undoLaterFirst', { later }),
  )
})

test('steps that depend on each other go in one plan, after consent, and a restored database knows it', async () => {
  const { home, call, act, step, revise, addCard, link, addSkills } = await withSkill()
  await addCard('First')
  await revise('Intro.', 'A better intro.')
  await addSkills('bar')
  await step('skills.rate', { id: 'foo', rating: 'good' })
  await link(['foo'], ['claude-code'])
  await step('skills.remove', { ids: ['foo'] })
  expect((await call('log.list', {})).at(-1)).toMatchObject({ whyNot: { code: 'log.laterDepends' } })

  await expect(call('log.undo', { operation: 1 })).rejects.toMatchObject({
    details: { operations: [8, 7, 6, 5, 3, 2] },
  })
  expect(await call('log.undo', { operation: 1, withLater: true })).toMatchObject({ status: 'needs-consent' })
  await act('log.undo', { operation: 1, withLater: true })
  expect([home.list(LIBRARY), home.list('.claude/skills')]).toEqual([['bar'], []])
  expect(await call('trash.list', {})).toMatchObject([{ skill: 'foo' }])

  const done = async () =>
    (await call('log.list', {})).filter(({ state }) => state === 'done').map(({ id }) => id)
  expect(await done()).toEqual([9, 4])
  home.delete('.skills-manager/skills-manager.db')
  expect(await done()).toEqual([9, 4])
})
