import { expect, test } from 'vitest'
import { CARD, LIBRARY, startCore } from '#support/core.ts'
import { replaceAsTheirUpdate } from '#support/other-apps.ts'
import { UNCHECKED } from './card-losses.ts'

const REFERENCES = `${LIBRARY}/deploy/references`
const OFFER = { kind: 'lost-cards', skill: 'deploy', titles: ['Drain first', 'Warm up'] }

async function withCards() {
  const core = startCore()
  await core.addSkills('deploy')
  for (const title of OFFER.titles) await core.act('cards.add', { id: 'deploy', card: { ...CARD, title } })
  const offers = async () => {
    await core.call('app.scan', {})
    const items = await core.call('review.list', {})
    expect(await core.call('review.count', {})).toBe(items.length)
    return items.filter(({ kind }) => kind === 'lost-cards')
  }
  return { ...core, offers }
}

test('cards that an outside update removed come back with their index, beside the new SKILL.md', async () => {
  const { home, act, call, offers } = await withCards()
  const cards = home.tree(REFERENCES)
  replaceAsTheirUpdate(home, 'deploy', 'Second version.')
  expect(await offers()).toEqual([OFFER])
  replaceAsTheirUpdate(home, 'deploy', 'Third version.')
  expect(await offers()).toEqual([OFFER])

  await act('cards.recover', { id: 'deploy' })
  expect(home.tree(REFERENCES)).toEqual(cards)
  expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toContain('Third version.')
  expect(await offers()).toEqual([])
  expect(await call('cards.recover', { id: 'deploy' })).toMatchObject({ status: 'unchanged' })

  replaceAsTheirUpdate(home, 'deploy')
  await act('cards.recover', { id: 'deploy' })
  expect(home.tree(REFERENCES)).toEqual(cards)
})

test('a dismissal outlasts later updates, covers no other card, and can be undone', async () => {
  const { home, act, offers } = await withCards()
  replaceAsTheirUpdate(home, 'deploy')
  await act('cards.recover', { id: 'deploy', restore: false })
  expect(await offers()).toEqual([])
  await act('log.undo')
  expect(await offers()).toEqual([OFFER])

  await act('cards.recover', { id: 'deploy', restore: false })
  await act('cards.add', { id: 'deploy', card: { ...CARD, title: 'Later' } })
  replaceAsTheirUpdate(home, 'deploy', 'Again.')
  expect(await offers()).toEqual([{ ...OFFER, titles: ['Later'] }])
})

test('cards that were retired, deleted or rolled back here are not offered', async () => {
  const { home, act, offers } = await withCards()
  await act('cards.add', { id: 'deploy', card: { ...CARD, title: 'Third' } })
  await act('history.rollback', { id: 'deploy', iteration: 3, exact: true })
  await act('cards.retire', { id: 'deploy', slug: 'drain-first' })
  await act('files.delete', { id: 'deploy', path: 'references/lesson-warm-up.md' })
  replaceAsTheirUpdate(home, 'deploy', 'New.')
  expect(await offers()).toEqual([])
})

test('a card that is edited or renamed outside is not lost, and a rollback ends an offer', async () => {
  const { home, act, offers } = await withCards()
  home.write(`${REFERENCES}/lesson-drain-first.md`, '# Edited\n')
  home.write(`${REFERENCES}/lesson-renamed.md`, home.read(`${REFERENCES}/lesson-warm-up.md`))
  home.delete(`${REFERENCES}/lesson-warm-up.md`)
  expect(await offers()).toEqual([])

  replaceAsTheirUpdate(home, 'deploy')
  expect(await offers()).toEqual([{ ...OFFER, titles: ['Edited', 'Warm up'] }])
  await act('history.rollback', { id: 'deploy', iteration: 4 })
  expect(await offers()).toEqual([])
})

test('a card whose only copy is in a leftover backup is offered once, and the backup is left alone', async () => {
  const { home, act, offers } = await withCards()
  const backup = `${LIBRARY}/.deploy.backup-0b9c6f0e-52a1-4c53-9d53-0c0ffee00001`
  home.write(`${backup}/references/lesson-only-here.md`, '# Only here\n')
  home.write(`${backup}/references/lesson-warm-up.md`, '# An older text\n')
  const files = home.tree(backup)
  expect(await offers()).toEqual([{ ...OFFER, titles: ['Only here'] }])

  await act('cards.recover', { id: 'deploy' })
  expect(home.read(`${REFERENCES}/LESSONS.md`)).toContain('[Only here](lesson-only-here.md)')
  await act('files.delete', { id: 'deploy', path: 'references/lesson-only-here.md' })
  expect(await offers()).toEqual([])
  expect(home.tree(backup)).toEqual(files)
})

test('counting again writes nothing, and never walks the whole history', async () => {
  const { home, context, offers } = await withCards()
  replaceAsTheirUpdate(home, 'deploy')
  await offers()
  const version = context.db.version()
  await offers()
  expect(context.db.version()).toBe(version)

  const plan = context.db
    .all<{ detail: string }>(`EXPLAIN QUERY PLAN ${UNCHECKED}`)
    .map(({ detail }) => detail)
  expect(plan.filter((line) => /SCAN (sm_iterations|later)/.test(line))).toEqual([
    expect.stringContaining('sm_iterations_outside'),
  ])
})
