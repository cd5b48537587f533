import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { editCard, parseCard, renderCard } from '#core/foundation/skill-text/card-text.ts'
import { CARD, LIBRARY, refusal, startCore } from '#support/core.ts'
import { ODD_SKILLS } from '#support/odd-skills.ts'

const REFERENCES = `${LIBRARY}/foo/references`

test('cards are added, edited, retired and restored, and the index follows', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo')
  home.write(`${REFERENCES}/LESSONS.md`, '# Notes of my own\n')
  for (const card of [CARD, CARD, { ...CARD, title: '../../大改动 要拆开' }])
    await act('cards.add', { id: 'foo', card })
  expect(home.list(REFERENCES)).toEqual([
    'LESSONS.md',
    'lesson-drain-first-2.md',
    'lesson-drain-first.md',
    'lesson-大改动-要拆开.md',
  ])
  expect(home.read(`${REFERENCES}/lesson-drain-first.md`)).toMatch(
    /^# Drain first\n\n## Scenario\n\nA rolling restart\n\n## Problem\n/,
  )

  await act('cards.edit', { id: 'foo', slug: 'drain-first', card: { title: 'Always drain' } })
  await act('cards.retire', { id: 'foo', slug: 'lesson-drain-first-2.md' })
  const index = home.read(`${REFERENCES}/LESSONS.md`)
  expect(index).toMatch(
    /^# Notes of my own\n[^]*- \[Always drain\]\(lesson-drain-first\.md\): A rolling restart\n/,
  )
  expect(index).not.toContain('drain-first-2')
  expect((await call('cards.list', { id: 'foo' })).filter(({ retired }) => retired)).toMatchObject([CARD])

  await act('cards.retire', { id: 'foo', slug: 'drain-first-2', retired: false })
  expect(home.read(`${REFERENCES}/LESSONS.md`)).toContain('drain-first-2')
  await expect(call('cards.add', { id: 'foo', card: { ...CARD, solution: ' ' } })).rejects.toMatchObject(
    refusal('error.badInput', { field: 'card.solution' }),
  )
  await expect(
    call('cards.add', { id: 'foo', card: { ...CARD, title: 'x'.repeat(201) } }),
  ).rejects.toMatchObject(
    refusal('error.badInput', { cause: { code: 'cause.tooLong', params: { max: 200 } } }),
  )
  await expect(call('cards.retire', { id: 'foo', slug: 'nope' })).rejects.toMatchObject(
    refusal('error.noSuchCard'),
  )
})

test('a card written by hand opens, and its extra content survives an edit', async () => {
  const { home, act, call } = startCore()
  await act('skills.add', { source: ODD_SKILLS, skills: ['代码审查'] })
  const file = `${LIBRARY}/代码审查/references/lesson-大改动.md`
  const before = home.read(file)
  expect(await call('cards.list', { id: '代码审查' })).toMatchObject([
    {
      title: '大改动要拆开看',
      rootCause: '格式化和逻辑改动混在一起',
      source: '2026-08-30 的一次审查',
      extra: '另见团队的提交规范。',
    },
  ])

  await act('cards.edit', { id: '代码审查', slug: '大改动', card: { source: '复盘' } })
  expect(home.read(file)).toBe(before.replace('2026-08-30 的一次审查', '复盘'))
})

test('an edit to a card keeps an agent’s edit to another field, and stops at one to the same', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo')
  await act('cards.add', { id: 'foo', card: CARD })
  const file = `${REFERENCES}/lesson-drain-first.md`
  home.write(file, home.read(file).replace(CARD.problem, 'The agent knows better'))
  const edit = (changes) =>
    call('cards.edit', { id: 'foo', slug: 'drain-first', card: { ...CARD, ...changes }, base: CARD })

  await expect(edit({ problem: 'Mine' })).rejects.toMatchObject(refusal('error.fileChanged'))
  await edit({ solution: 'Mine' })
  expect(parseCard(home.read(file))).toMatchObject({ problem: 'The agent knows better', solution: 'Mine' })
})

const STYLES = {
  headings:
    '# T\n\n## Scenario\nS\n\n### Problem:\nP\n## Root Cause\nR\n## Solution\nX\n## Antipattern\nA\n## Source\nO\n## See also\nExtra\n',
  numbered:
    '---\ntags: [a]\n---\n# T\n## 1. 场景\nS\n## 2. 问题 (Problem)\nP\n## 3. 根因\nR\n## 4. 方案\nX\n## 5. 反模式\nA\n## 6. 溯源\nO\n## 其他\nExtra\n',
  bold: '# T\n**Scenario:** S\n**Problem**: P\n**Root cause**\nR\n\n**Solution**: X\n**Anti-pattern**: A\n**Source**: O\n\nExtra\n',
  list: '# T\n- Scenario: S\n- Problem: P\n- Root cause: R\n- Solution: X\n- Anti-pattern: A\n- Source: O\n\nExtra\n',
}

test.each(Object.entries(STYLES))('a card in the %s style reads the same', (_, text) => {
  expect(parseCard(text)).toMatchObject({
    title: 'T',
    scenario: 'S',
    problem: 'P',
    rootCause: 'R',
    solution: 'X',
    antiPattern: 'A',
    source: 'O',
  })
})

test('a missing section or title is added by an edit', () => {
  const edited = editCard('## Problem\nP\n\n## Solution\nX\n', { title: 'T', source: 'O' }, false)
  expect(edited).toBe('# T\n\n## Problem\nP\n\n## Solution\nX\n\n## Source\n\nO\n')
})

test('whatever is typed into a field comes back from it, and leaves the other fields alone', async () => {
  const line = fc.constantFrom(
    'text',
    '',
    '## Solution',
    '# Title',
    '```',
    '```sh',
    '~~~',
    '---',
    '===',
    '- item',
    'Source: x',
    '**Problem**: y',
    '<!--',
    '-->',
    '\\# kept',
    '  indented',
  )
  const value = fc
    .array(line, { minLength: 1, maxLength: 6 })
    .map((lines) => lines.join('\n').trim())
    .filter(Boolean)
  await fc.assert(
    fc.property(value, value, fc.constantFrom(...Object.values(STYLES)), (problem, solution, text) => {
      expect(parseCard(renderCard({ ...CARD, problem, solution }, false))).toEqual({
        ...CARD,
        problem,
        solution,
        extra: '',
      })
      expect(parseCard(editCard(text, { problem, solution }, false))).toEqual({
        ...parseCard(text),
        problem,
        solution,
      })
    }),
    { seed: 1, numRuns: 2000 },
  )
})

test('a first card does not promise its line in Review while an outside edit waits there', async () => {
  const { home, act, addSkills, list } = startCore()
  await addSkills('foo')
  home.write(`${LIBRARY}/foo/SKILL.md`, `${home.read(`${LIBRARY}/foo/SKILL.md`)}One more line.\n`)
  await list()
  const { notices } = await act('cards.add', { id: 'foo', card: CARD })
  expect(notices).toMatchObject([{ code: 'notice.pointerLater' }])
})
