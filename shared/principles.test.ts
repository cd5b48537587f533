import { expect, test } from 'vitest'
import { findPrinciples, replacePrinciple } from './principles.ts'

const textsOf = (markdown: string) => findPrinciples(markdown).map(({ text }) => text)

test.each([
  '## Principles',
  '# Core principles',
  '### Meta-principles',
  '## 2. 🎯 **Guiding Principles**:',
  '## Core Principles (at most 15)',
  '## 元原则',
  '##核心原则',
  '## 三、核心原则（不超过 15 条）',
  '## 核心原则 / Core principles',
  'Principles\n----------',
])('%s heads a list of principles', (heading) => {
  expect(textsOf(`Intro\n\n${heading}\n\n- one\n- two\n`)).toEqual(['one', 'two'])
})

test.each([
  '## Steps',
  '## Principles of this format are explained elsewhere',
  '## Principal components',
  '**Principles**',
])('a list under %s does not count', (heading) => expect(textsOf(`${heading}\n\n- one\n`)).toEqual([]))

test('only top-level items count, in any list style', () => {
  const text = [
    '## Principles',
    '1. numbered',
    '   - nested detail',
    '2) wrapped over',
    '   two lines',
    '',
    '   a second paragraph',
    '* starred',
    '3、顿号',
    '```',
    '- in code',
    '## Principles',
    '```',
    '<!--',
    '- commented out',
    '-->',
    '- - -',
    '### Examples',
    '- not a principle',
  ].join('\r\n')
  expect(textsOf(text)).toEqual(['numbered', 'wrapped over two lines', 'starred', '顿号'])
})

test('a heading inside front matter or an unclosed fence hides nothing', () => {
  expect(textsOf('---\n# Principles\ntags:\n- a\n---\n```\n## Principles\n- real\n')).toEqual(['real'])
})

test('replacing or removing one principle keeps every other byte', () => {
  const text = '## Principles\r\n1. one\r\n   more\r\n2. two\r\n\r\nEnd'
  const [first, second] = findPrinciples(text)
  expect(replacePrinciple(text, first, 'merged')).toBe('## Principles\r\n1. merged\r\n2. two\r\n\r\nEnd')
  expect(replacePrinciple(text, second, null)).toBe('## Principles\r\n1. one\r\n   more\r\n\r\nEnd')
})

test.each(['\t', '\u00a0', '\u3000'])('a list spaced with %j has the same principles', (space) => {
  const text = '## Principles\n1. one\n   1. detail\n2. two\n   - detail\n'
  expect(textsOf(text.replaceAll(' ', space))).toEqual(['one', 'two'])
})
