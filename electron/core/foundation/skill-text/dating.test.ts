import { expect, test } from 'vitest'
import { dateChange } from './dating.ts'
import { encodeLike } from './line-endings.ts'

const BEFORE =
  '# Deploy\n\nIntro.\n\n## Principles\n\n1. Drain first\n2. Watch the graphs (revised 2026-01-01)\n'
const STAMP = ' (revised 2026-09-05)'
const COMMENT = '<!-- revised 2026-09-05 -->\n'
const dated = (after: string, before = BEFORE) => dateChange(before, after, '2026-09-05')

test('an added or changed principle ends in the date, and nothing else changes', () => {
  expect(dated(`${BEFORE}3. Roll back early\n`)).toBe(`${BEFORE}3. Roll back early${STAMP}\n`)
  expect(dated(BEFORE.replace('the graphs', 'the logs'))).toBe(
    BEFORE.replace('the graphs (revised 2026-01-01)', `the logs${STAMP}`),
  )
  expect(dated(`${BEFORE}3. Wrapped over\n   two lines\n   - detail\n`)).toBe(
    `${BEFORE}3. Wrapped over\n   two lines${STAMP}\n   - detail\n`,
  )
})

test('a principle inserted above renumbers the others without dating them', () => {
  const after = BEFORE.replace('2. Watch', '3. Watch').replace('1. Drain', '1. New\n2. Drain')
  expect(dated(after)).toBe(after.replace('1. New', `1. New${STAMP}`))
})

test('any other change sets the one comment on the last line', () => {
  const after = BEFORE.replace('Intro.', 'Preface.')
  expect(dated(after)).toBe(after + COMMENT)
  expect(dated(after.trimEnd())).toBe(after + COMMENT)
  expect(dated(BEFORE.replace('1. Drain first\n', ''))).toBe(BEFORE.replace('1. Drain first\n', '') + COMMENT)

  const old = `${BEFORE}<!-- revised 2020-02-02 -->\n`
  expect(dated(`${old}\nAppended.\n`, old)).toBe(`${BEFORE}\nAppended.\n${COMMENT}`)
  expect(dated(`${old}3. New\n`, old)).toBe(`${BEFORE}3. New${STAMP}\n<!-- revised 2020-02-02 -->\n`)
})

test('dates cannot be dropped or forged by editing them', () => {
  expect(dated(BEFORE.replace(' (revised 2026-01-01)', ''))).toBe(BEFORE)
  expect(dated(BEFORE.replace('2026-01-01', '1999-01-01'))).toBe(BEFORE)
  expect(dated(`${BEFORE}3. New (revised 1999-01-01)\n`)).toBe(`${BEFORE}3. New${STAMP}\n`)
})

test('a Chinese skill is dated in Chinese', () => {
  const before =
    '---\nname: code-review\n---\n## 元原则\n\n1. 先读测试\n\n```sh\nnpm run test -- --reporter verbose\n```\n'
  expect(dated(before.replace('先读测试', '先读测试，再读实现'), before)).toBe(
    before.replace('先读测试', '先读测试，再读实现（2026-09-05 修订）'),
  )
})

test('a file with mixed line endings keeps each unchanged line as it was', () => {
  const original = Buffer.from('one\r\ntwo\nthree\r\nfour\r\n')
  expect(encodeLike(original, 'one\ntwo\nnew\nfour\n').toString()).toBe('one\r\ntwo\nnew\r\nfour\r\n')
})

test('a principle that opens with a code fence is dated in the comment, so the fence still closes', () => {
  const before = '## Principles\n\n1. Ask\n'
  const after = `${before}2. \`\`\`sh\n   make check\n   \`\`\`\n`
  expect(dateChange(before, after, '2027-01-02')).toBe(`${after}<!-- revised 2027-01-02 -->\n`)
})
