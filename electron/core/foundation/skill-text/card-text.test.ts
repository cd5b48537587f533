import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { CARD_FIELDS, type CardContent } from '#shared/model/skill.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { saving, SEEDED, sentence, soupOf } from '#support/arbitraries.ts'
import { CARD } from '#support/core.ts'
import { editCard, parseCard, renderCard } from './card-text.ts'
import { encodeLike, withLineFeeds } from './line-endings.ts'

const card = fc.record(
  Object.fromEntries(Object.keys(CARD).map((key) => [key, sentence])),
) as fc.Arbitrary<CardContent>
const field = fc.constantFrom(...CARD_FIELDS)
const textOf = (bytes: Uint8Array) => withLineFeeds(decodeText(bytes))

test('a card reads the same in either language, however it was saved', async () => {
  await fc.assert(
    fc.property(
      card,
      fc.boolean(),
      saving,
      fc.constantFrom(' ', '\u00a0'),
      (content, chinese, save, space) => {
        const text = renderCard(content, chinese).replaceAll(/(?<=^#+) /gm, space)
        expect(parseCard(textOf(save(text)))).toEqual({ ...content, extra: '' })
      },
    ),
    SEEDED,
  )
})

test('a card with underlined headings reads and edits like any other', () => {
  const text = renderCard(CARD, false)
    .replace(/^# (.*)/, '$1\n===')
    .replaceAll(/^## (.*)/gm, '$1\n---')
  expect(parseCard(text)).toEqual({ ...CARD, extra: '' })
  expect(editCard(text, { problem: 'Another' }, false)).toBe(text.replace(CARD.problem, 'Another'))
})

test('editing one field of a saved card keeps every other byte', async () => {
  const ending = fc.constantFrom('\n', '\r\n', '\r')
  await fc.assert(
    fc.property(
      card,
      field,
      sentence,
      ending,
      fc.constantFrom('', '\uFEFF'),
      (content, key, value, end, mark) => {
        const saved = (each: CardContent) =>
          Buffer.from(mark + `${renderCard(each, false)}\n## Mine\n\nKept.  \n`.replaceAll('\n', end))
        const edited = editCard(textOf(saved(content)), { [key]: value }, false)
        expect(encodeLike(saved(content), edited).toString()).toBe(
          saved({ ...content, [key]: value }).toString(),
        )
      },
    ),
    SEEDED,
  )
})

test('any text is a card that takes an edit, and stays as it is when nothing changes', async () => {
  const soup = soupOf(
    '\n',
    '\n\n',
    '# ',
    '## ',
    'Problem',
    'Solution',
    '方案',
    '**',
    ': ',
    '- ',
    '```',
    '---',
    '<!--',
    '-->',
    'word',
  )
  await fc.assert(
    fc.property(soup, field, sentence, (text, key, value) => {
      const before = parseCard(text)
      if (before[key]) expect(editCard(text, { [key]: before[key] }, false)).toBe(text)
      expect(parseCard(editCard(text, { [key]: value }, false))[key]).toBe(value)
    }),
    SEEDED,
  )
})

test.each([
  ['a label of its own in a list', '# T\n\n- **Solution**: Old\n- **Owner**: Alice\n'],
  ['a label of its own in a numbered list', '# T\n\n1. Solution: Old\n2. Owner: Alice\n'],
  ['a label of its own on the next line', '# T\n\n**Solution**: Old\n**Owner**: Alice\n'],
  ['a label without a colon', '# T\n\n**Solution**\n  Old\n'],
  ['spaces after a label', '# T\n\n**Solution**  \n  Old\n'],
  ['Chinese numbering', '# T\n\n## 四、方案\n\nOld\n'],
  ['a subheading named like a section', '# T\n\n## Problem\n\n### Solution\n\nTried\n\n## Solution\n\nOld\n'],
])('a card with %s reads right, and an edit changes only the field', (_, text) => {
  expect(parseCard(text).solution).toBe('Old')
  expect(editCard(text, { solution: 'New' }, false)).toBe(text.replace('Old', 'New'))
})

test('steps under a bare label are its value', () => {
  const steps = '**Step 1**: Drain\n**Step 2**: Restart'
  expect(parseCard(`# T\n\n**Solution**:\n${steps}\n`).solution).toBe(steps)
})

test('a heading below the labels is not the title of a card that has none', () => {
  const text = '**Solution**: Drain\n\n## Notes\n\nMine\n'
  expect(parseCard(text)).toMatchObject({ title: '', extra: '## Notes\n\nMine' })
  expect(editCard(text, { title: 'T' }, false)).toBe(`# T\n\n${text}`)
})

test('a footer below a rule is no part of the last field, and outlasts an edit of it', () => {
  const text = '# Drain\n\n## Source\n\nAn outage\n\n---\n\nReviewed by the on-call team\n'
  expect(parseCard(text)).toMatchObject({ source: 'An outage', extra: '---\n\nReviewed by the on-call team' })
  expect(editCard(text, { source: 'Two outages' }, false)).toBe(text.replace('An outage', 'Two outages'))
  const source = 'Above\n\n---\n\nBelow'
  expect(parseCard(renderCard({ ...CARD, source }, false)).source).toBe(source)
})
