import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { outline } from '#shared/markdown.ts'
import { findPrinciples, replacePrinciple } from '#shared/principles.ts'
import { withPrinciple } from '#core/features/lessons/principle-text.ts'
import { mendFrontMatter } from '#core/features/lint/mend.ts'
import { saving, SEEDED, sentence, soupOf } from '#support/arbitraries.ts'
import { dateChange, principlesOf } from './dating.ts'
import { parseSkill } from './document.ts'
import { readFrontMatter } from './front-matter.ts'

const read = (bytes: Uint8Array) => parseSkill(bytes, 'folder', 'SKILL.md')
const YAML_PIECES = [
  'name: ',
  'description: ',
  '\n',
  '\n  ',
  '- ',
  ': ',
  ':',
  '：',
  ' #',
  '"',
  "'",
  '[',
  ']',
  '{',
  '&a ',
  '*a',
  '|',
  '>',
  '!!',
  ' ',
  '\t',
  'word',
]
const markdown = soupOf(
  '\n',
  '\r\n',
  '## Principles\n',
  '# ',
  '- ',
  '1. ',
  '  ',
  '```',
  '~~~',
  '---',
  '<!--',
  '-->',
  'word',
)

test('front matter reads back whatever YAML wrote, and the body keeps every byte', async () => {
  const value = fc.oneof(sentence, soupOf(...YAML_PIECES.filter((piece) => !piece.includes('\n'))))
  await fc.assert(
    fc.property(value, value, markdown, (name, description, body) => {
      const found = readFrontMatter(`---\n${stringify({ name, description })}---\n${body}`)
      expect(Object.fromEntries(found.fields)).toEqual({ name: name.trim(), description: description.trim() })
      expect([found.body, found.findings]).toEqual([body, []])
    }),
    SEEDED,
  )
})

test('front matter without a finding is valid YAML, and reads as YAML does', async () => {
  const value = fc.array(fc.constantFrom(...YAML_PIECES, '\u00a0', '\u2028', '\r'), { maxLength: 4 })
  await fc.assert(
    fc.property(value, (pieces) => {
      const block = `name: a\ndescription: word${pieces.join('')}\n`
      const { fields, findings } = readFrontMatter(`---\n${block}---\n`)
      if (findings.length > 0) return
      const { description } = parse(block, { schema: 'failsafe', logLevel: 'error' })
      expect(fields.get('description')).toBe(description.trim())
    }),
    { ...SEEDED, numRuns: 2000 },
  )
})

test('SKILL.md reads the same however it was saved', async () => {
  await fc.assert(
    fc.property(sentence, sentence, saving, (name, description, save) => {
      const text = `---\n${stringify({ name, description })}version: 1.10\n---\nBody\n`
      expect(read(save(text))).toMatchObject({ name, description, version: '1.10' })
    }),
    SEEDED,
  )
})

test('any bytes read as a skill with a name, and mending never touches the body', async () => {
  await fc.assert(
    fc.property(soupOf(...YAML_PIECES, '\n---\n'), fc.uint8Array(), (soup, noise) => {
      const text = `---\n${soup}\n---\nBody`
      expect(read(Buffer.concat([Buffer.from(text), noise])).name).not.toBe('')
      expect(read(noise).findings).not.toEqual([])
      const { body } = readFrontMatter(text)
      expect(text.endsWith(body)).toBe(true)
      expect(readFrontMatter(mendFrontMatter(text, 'folder')).body).toBe(body)
    }),
    SEEDED,
  )
})

test('front matter that goes on and on is read only at its start, and says so', () => {
  const keys = Array.from({ length: 100_000 }, (_, index) => `key${index}: [a]\n`).join('')
  const { name, findings } = read(Buffer.from(`---\nname: a\n${keys}---\nBody`))
  expect([name, findings[0]?.said.code]).toEqual(['a', 'finding.longFrontMatter'])
})

const principled = fc
  .record({
    wordings: fc.uniqueArray(sentence, { minLength: 1, maxLength: 14 }),
    title: fc.constantFrom('## Principles', '##\u00a0Core\u00a0principles', '##核心原则', 'Principles\n---'),
    marker: fc.constantFrom('- ', '* ', '1. ', '2) ', '3、', '-\u00a0', '1.\u00a0'),
    gap: fc.constantFrom('\n', '\n\n'),
  })
  .map(({ wordings, title, marker, gap }) => ({
    wordings,
    text: `# Skill\n\n- Before\n\n${title}\n\n${wordings.map((each) => marker + each).join(gap)}\n\n## Steps\n\n- After\n`,
  }))
const wordingsIn = (text: string) => findPrinciples(text).map((principle) => principle.text)

test('principles read as written, and replacing or removing one leaves every other line', async () => {
  const replacement = fc.option(sentence)
  await fc.assert(
    fc.property(
      principled,
      fc.nat(),
      replacement,
      fc.constantFrom('\n', '\r\n'),
      (skill, pick, wording, ending) => {
        const text = skill.text.replaceAll('\n', ending)
        expect(wordingsIn(text)).toEqual(skill.wordings)
        const at = pick % skill.wordings.length
        const principle = findPrinciples(text)[at]
        if (!principle) throw new Error('There is no such principle.')
        const edited = replacePrinciple(text, principle, wording)
        expect(wordingsIn(edited)).toEqual(skill.wordings.toSpliced(at, 1, ...(wording ? [wording] : [])))
        expect(edited.split(ending).toSpliced(principle.first, wording ? 1 : 0)).toEqual(
          text.split(ending).toSpliced(principle.first, 1),
        )
      },
    ),
    SEEDED,
  )
})

test('a new principle comes last, is the only one dated, and is dated once', async () => {
  await fc.assert(
    fc.property(principled, sentence, ({ text, wordings }, start) => {
      const wording = `${start} anew`
      const dated = dateChange(text, withPrinciple(text, wording, null)?.text ?? '', '2026-12-31')
      expect(principlesOf(dated).map((each) => each.wording)).toEqual([...wordings, wording])
      expect(wordingsIn(dated).slice(0, -1)).toEqual(wordings)
      expect(wordingsIn(dated).at(-1)).toContain('2026-12-31')
      expect(dateChange(dated, dated, '2027-01-01')).toBe(dated)
    }),
    SEEDED,
  )
})

test('in any Markdown, principles are in order and never overlap', async () => {
  await fc.assert(
    fc.property(markdown, (soup) => {
      const text = `## Principles\n- ${soup}`
      let previous = -1
      for (const { first, paragraphEnd, last } of findPrinciples(text)) {
        expect(previous < first && first <= paragraphEnd && paragraphEnd <= last).toBe(true)
        expect(outline(text)[first]?.literal).toBe(false)
        previous = last
      }
    }),
    SEEDED,
  )
})
