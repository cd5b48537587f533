import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { CARD, startCore } from '#support/core.ts'
import { areDifferentRules } from './choices.ts'
import { ALIKE, likeness, termsIn } from './likeness.ts'
import { latestWordings } from './note-rows.ts'
import { groupAlike } from './same-problem.ts'

/** What grouping means, with every note compared with every other. */
function groupPlainly(texts: string[]): number[][] {
  const items = texts.map((text, id) => ({ text, id, group: id, terms: termsIn(text) }))
  const pairs = items.flatMap((a) =>
    items.slice(a.id + 1).map((b) => ({ a, b, score: likeness(a.terms, b.terms) })),
  )
  for (const { a, b } of pairs.filter(({ score }) => score >= ALIKE).sort((x, y) => y.score - x.score)) {
    if (a.group === b.group) continue
    const [ours, theirs] = [a, b].map((end) => items.filter(({ group }) => group === end.group))
    if (ours.some((one) => theirs.some((other) => areDifferentRules(one.text, other.text)))) continue
    const scores = ours.flatMap((one) => theirs.map((other) => likeness(one.terms, other.terms)))
    if (scores.reduce((sum, score) => sum + score) / scores.length >= 0.35)
      for (const item of theirs) item.group = a.group
  }
  return [...Map.groupBy(items, ({ group }) => group).values()].map((group) => group.map(({ id }) => id))
}

test('the groups are those that comparing all notes gives, with repeats, rules and notes without terms', () => {
  const file = new URL('../../../../test-support/fixtures/pitfalls/fitting.txt', import.meta.url)
  const said = readFileSync(file, 'utf8')
    .trim()
    .split(/\n| \| /)
  const rules = ['Always use pnpm, not npm', 'Always use npm, not pnpm', 'Use yarn, not npm', 'the']
  const mixed = said.map((text, at) => `${text.slice(0, text.length / 2)} ${said[(at * 7) % said.length]}`)
  const texts = [...rules, ...said, ...mixed, ...said.filter((_, at) => at % 3 === 0), ...rules]
  const groups = groupAlike(texts.map((text, id) => ({ text, id })))
  expect(groups.map((group) => group.map(({ id }) => id))).toEqual(groupPlainly(texts))
  expect(groups.length).toBeLessThan(said.length)
})

test("a new note meets each card's last fifty wordings, and distilling all of them", async () => {
  const { act, addSkills, call, context } = startCore()
  await addSkills('deploy')
  await act('cards.add', { id: 'deploy', card: CARD })
  const [{ slug }] = await call('cards.list', { id: 'deploy' })
  const skill = context.db.get('SELECT * FROM sm_skills')
  const oldest = 'The certificate of the gateway expired at midnight'
  for (let at = 0; at < 300; at++)
    context.db.run(
      "INSERT INTO sm_notes (id, skill_uid, text, at, author, typed, card) VALUES (?, ?, ?, ?, 'me', 1, ?)",
      `n${at}`,
      skill.uid,
      at === 0 ? oldest : `Port ${8000 + at} refused the probe`,
      at,
      at < 200 ? slug : null,
    )
  expect(latestWordings(context, skill)).toHaveLength(50)

  await act('notes.add', { id: 'deploy', text: oldest })
  const [added] = (await call('lessons.list', {})).notes
  const { drafts } = await call('lessons.distill', { offline: true })
  expect(drafts.find(({ notes }) => notes.includes(added.id)).into).toBe(slug)
})
