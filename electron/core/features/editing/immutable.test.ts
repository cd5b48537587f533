import { expect, test } from 'vitest'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { CARD, codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const ENTRY = `${LIBRARY}/foo/SKILL.md`
const withPrinciples = (count: number) =>
  skillText(
    'foo',
    `Intro.\n\n## Steps\n\n${'- step\n'.repeat(20)}\n## Principles\n\n${Array.from({ length: count }, (_, n) => `- Rule ${n}`).join('\n')}`,
  )

async function startWith(text: string | Buffer) {
  const started = startCore()
  started.home.write('source/foo/SKILL.md', text)
  await started.act('skills.add', { source: started.home.path('source') })
  return started
}

test('SKILL.md changes only with a confirmation and a reason, as the diff showed', async () => {
  const { home, call } = await startWith(withPrinciples(2))
  const edit = { id: 'foo', text: withPrinciples(3) }

  const { status, plan } = await call('zones.revise', { ...edit, reason: 'Learned it' })
  expect(status).toBe('needs-consent')
  await expect(call('zones.revise', { ...edit, confirm: true, reason: ' ' })).rejects.toMatchObject(
    refusal('error.reasonNeeded'),
  )
  const other = { id: 'foo', text: withPrinciples(4), confirm: true, reason: 'x', expectedPlan: plan.digest }
  await expect(call('zones.revise', other)).rejects.toMatchObject(refusal('error.planChanged'))
  expect(home.read(ENTRY)).toBe(withPrinciples(2))

  await call('zones.revise', { ...edit, confirm: true, reason: 'Learned it', expectedPlan: plan.digest })
  expect(home.read(ENTRY)).toBe(plan.diffs[0].after)
  expect(home.read(ENTRY)).toMatch(/- Rule 1\n- Rule 2 \(revised 2026-12-31\)\n$/)
  expect(await call('history.list', { id: 'foo' })).toMatchObject([
    {},
    { iteration: 2, reason: 'Learned it', at: '2026-12-31T12:00:00.000Z' },
  ])
  expect(await call('zones.revise', edit)).toMatchObject({ status: 'unchanged' })
  expect(await call('log.undo', {})).toMatchObject({ status: 'needs-consent' })
})

test('a 16th principle is refused, but a skill that came with more can still be edited', async () => {
  const revise = ({ call }, text) => call('zones.revise', { id: 'foo', text, confirm: true, reason: 'x' })
  const full = await startWith(withPrinciples(14))
  expect(await revise(full, withPrinciples(15))).toMatchObject({ status: 'applied' })
  await expect(revise(full, withPrinciples(16))).rejects.toMatchObject({
    details: { kind: 'principle-cap', principles: { length: 16 } },
  })

  const over = await startWith(withPrinciples(18))
  expect(await revise(over, withPrinciples(18).replace('Rule 3', 'Better'))).toMatchObject({
    status: 'applied',
  })
  await expect(revise(over, withPrinciples(19))).rejects.toMatchObject(refusal('error.principleCap'))
})

test('a mutable skill needs no confirmation until it is protected', async () => {
  const { act, call } = startCore()
  await act('skills.create', { name: 'foo' })
  expect(await call('zones.revise', { id: 'foo', text: withPrinciples(1) })).toMatchObject({
    status: 'applied',
  })
  await act('zones.protect', { id: 'foo', protect: true })
  expect(await call('zones.revise', { id: 'foo', text: withPrinciples(2) })).toMatchObject({
    status: 'needs-consent',
  })
  expect(await call('log.undo', {})).toMatchObject({ status: 'needs-consent' })
  expect(await call('zones.protect', { id: 'foo', protect: false })).toMatchObject({
    status: 'needs-consent',
  })
})

test('an outside edit is kept and flagged until it is reverted or approved', async () => {
  const { home, act, call, list } = await startWith(withPrinciples(1))
  home.write(ENTRY, withPrinciples(2))
  await act('cards.add', { id: 'foo', card: CARD })
  expect(await list()).toMatchObject([{ protection: 'changed' }])
  expect(await call('review.list', {})).toMatchObject([
    { kind: 'changed', diff: { before: withPrinciples(1), after: withPrinciples(2) } },
  ])

  await act('zones.revert', { id: 'foo' })
  expect(home.read(ENTRY)).toBe(withPrinciples(1))
  expect(await list()).toMatchObject([{ protection: 'approved' }])
  expect((await call('history.list', { id: 'foo' }))[1]).toMatchObject({ author: 'outside' })
  expect(await call('history.diff', { id: 'foo', to: 2 })).toMatchObject([{ after: withPrinciples(2) }])

  home.write(ENTRY, withPrinciples(16))
  await expect(call('zones.approve', { id: 'foo', confirm: true, reason: 'x' })).rejects.toMatchObject(
    refusal('error.principleCap'),
  )
  home.write(ENTRY, withPrinciples(2))
  await act('zones.approve', { id: 'foo', reason: 'Checked' })
  expect(home.read(ENTRY)).toContain('- Rule 1 (revised 2026-12-31)')
  expect(await list()).toMatchObject([{ protection: 'approved' }])

  await act('log.undo')
  expect(await list()).toMatchObject([{ protection: 'changed' }])
})

test('a save over a file that changed since it was opened offers a merge, and never overwrites', async () => {
  const base = withPrinciples(1)
  const { home, act, call } = await startWith(base)
  const theirs = base.replace('Intro.', 'Their intro.')
  home.write(ENTRY, theirs)
  const save = (text) => call('zones.revise', { id: 'foo', text, base, confirm: true, reason: 'x' })

  await expect(save(base.replace('Intro.', 'My intro.'))).rejects.toMatchObject({
    details: { clean: false, merged: expect.stringMatching(/My intro[^]*Their intro/) },
  })
  const { details } = await save(withPrinciples(2)).catch((error) => error)
  expect(details).toMatchObject({ kind: 'merge', clean: true })
  expect(home.read(ENTRY)).toBe(theirs)

  await act('zones.revise', { id: 'foo', text: details.merged, base: details.current, reason: 'Both' })
  expect(home.read(ENTRY)).toMatch(/Their intro[^]*Rule 1/)
})

test('other files change freely, but no path reaches SKILL.md or leaves the skill', async () => {
  const { home, act, call } = await startWith(withPrinciples(1))
  const save = (path, base?) => call('files.save', { id: 'foo', path, text: 'new\n', base, confirm: true })
  home.link(`${LIBRARY}/foo/alias.md`, 'SKILL.md')
  home.link(`${LIBRARY}/foo/out`, home.mkdir('outside'))
  home.write('outside/secret', 'private')

  for (const path of ['SKILL.md', 'skill.MD', './SKILL.md', 'x/../SKILL.md', 'alias.md']) {
    await expect(save(path)).rejects.toMatchObject(refusal('error.entryIsGuarded'))
  }
  for (const path of ['../bar/x', '/tmp/x', 'out/x', '.'])
    await expect(save(path)).rejects.toMatchObject(refusal('error.outsideSkill'))
  await expect(call('files.read', { id: 'foo', path: 'out/secret' })).rejects.toMatchObject(
    refusal('error.outsideSkill'),
  )
  await expect(call('files.delete', { id: 'foo', path: 'SKILL.md' })).rejects.toMatchObject(
    refusal('error.entryIsGuarded'),
  )
  await expect(save('.git/hooks/post-commit')).rejects.toMatchObject(refusal('error.notContent'))

  expect(await call('files.save', { id: 'foo', path: 'templates/a/b.md', text: 'one\n' })).toMatchObject({
    status: 'applied',
  })
  await expect(save('templates/a/b.md', null)).rejects.toMatchObject(refusal('error.fileExists'))
  await expect(save('templates/a/b.md', 'older\n')).rejects.toMatchObject(refusal('error.fileChanged'))
  await act('files.delete', { id: 'foo', path: 'templates/a/b.md' })
  await act('trash.restore', { id: (await call('trash.list', {}))[0].id })
  expect(home.read(`${LIBRARY}/foo/templates/a/b.md`)).toBe('one\n')
})

test('the first card proposes one pointer line, which waits for a person', async () => {
  const { home, act, call } = await startWith(withPrinciples(1))
  expect(codesOf((await act('cards.add', { id: 'foo', card: CARD })).notices)).toEqual([
    'notice.pointerProposed',
  ])
  expect(home.read(ENTRY)).toBe(withPrinciples(1))
  expect(await call('review.list', {})).toMatchObject([{ kind: 'pointer' }])

  await act('zones.dismissPointer', { id: 'foo' })
  expect(await call('review.count', {})).toBe(0)
  await act('log.undo')
  expect(await call('zones.addPointer', { id: 'foo' })).toMatchObject({ status: 'needs-consent' })
  await act('zones.addPointer', { id: 'foo' })
  expect(home.read(ENTRY)).toMatch(/- Rule 0\n\n.*references\/LESSONS\.md.*\n<!-- revised 2026-12-31 -->\n$/)
  expect(await call('review.list', {})).toEqual([])
})

test('a revision never drops an outside edit that nobody has seen', async () => {
  const { home, act, call } = await startWith(withPrinciples(1))
  const outside = withPrinciples(1).replace('Intro.', 'Intro.\nAn agent wrote this.')
  home.write(ENTRY, outside)

  const dropping = call('zones.revise', { id: 'foo', text: withPrinciples(2), confirm: true, reason: 'x' })
  await expect(dropping).rejects.toMatchObject({
    ...refusal('error.wouldDropOutsideEdit'),
    details: { clean: true },
  })
  await act('zones.revise', { id: 'foo', text: outside.replace('this.', 'this.\nSo did I.'), reason: 'x' })
  expect(home.read(ENTRY)).toContain('An agent wrote this.\nSo did I.')
})

test('rolling back to an outside edit over the cap brings it back flagged', async () => {
  const { home, act, list } = await startWith(withPrinciples(1))
  home.write(ENTRY, withPrinciples(17))
  await act('zones.revert', { id: 'foo' })
  await act('history.rollback', { id: 'foo', iteration: 2 })
  expect(await list()).toMatchObject([{ protection: 'changed' }])
})

test('a SKILL.md that was saved again as UTF-8 can be revised, and keeps its dates', async () => {
  const text = skillText('foo', 'Café.\n\n## Principles\n\n- One (revised 2020-01-01)\n- Two')
  const { home, act } = await startWith(Buffer.from(text, 'latin1'))
  home.write(ENTRY, text)
  await act('zones.revise', { id: 'foo', text: `${text}\n## More\n`, reason: 'Clearer' })
  expect(home.read(ENTRY)).toContain('Café.\n\n## Principles\n\n- One (revised 2020-01-01)\n- Two\n')
})

test('an outside edit to a text that is no longer kept must be reviewed before a revision', async () => {
  const { home, call, context } = await startWith(withPrinciples(1))
  context.snapshots.discard([hashOf(withPrinciples(1))])
  home.write(ENTRY, withPrinciples(2))
  await expect(call('zones.revise', { id: 'foo', text: withPrinciples(3) })).rejects.toMatchObject(
    refusal('error.reviewFirst'),
  )
})
