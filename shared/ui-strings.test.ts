import { expect, test } from 'vitest'
import en from '#resources/locales/en/ui.json' with { type: 'json' }
import zh from '#resources/locales/zh-CN/ui.json' with { type: 'json' }
import { unusedKeys } from '#support/source-text.ts'

const blanks = (catalogue: Record<string, string>) =>
  Object.entries(catalogue)
    .filter(([key]) => !key.endsWith('_one'))
    .map(([key, text]) => [key, text.match(/\{\{\w+\}\}/g)?.sort()])

test('the Chinese catalogue has every string, with the same blanks', () => {
  expect(blanks(zh)).toEqual(blanks(en))
  const untranslated = Object.values(zh).filter((text) => !/\p{sc=Han}/u.test(text))
  expect(untranslated).toEqual(['Skills Manager', '#', 'Token', 'SKILL.md'])
})

test('every string is used', () => {
  expect(unusedKeys(en, 'renderer', 'electron/main')).toEqual([])
})
