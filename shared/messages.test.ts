import { expect, test } from 'vitest'
import en from '#resources/locales/en/core.json' with { type: 'json' }
import zh from '#resources/locales/zh-CN/core.json' with { type: 'json' }
import { unusedKeys } from '#support/source-text.ts'
import { describe, describeForTerminal, message } from './messages.ts'

const placeholders = (text: string) => [...new Set(text.match(/\{\{\w+\}\}/g))].sort()

test('every message has a Chinese text with the same placeholders', () => {
  const shared = Object.entries(en).filter(([code]) => !/_(one|cli)$/.test(code))
  expect(Object.entries(zh).map(([code, text]) => [code, placeholders(text)])).toEqual(
    shared.map(([code, text]) => [code, placeholders(text)]),
  )
})

test('every message is used', () => {
  expect(unusedKeys(en, 'electron', 'renderer', 'shared')).toEqual([])
})

test('messages nest, count and keep a user’s text as text', () => {
  const inner = message('op.add', { count: 1, skill: '$& {{count}}' })
  expect(describe(message('op.undo', { what: inner }))).toBe('Undo: Add $& {{count}}')
  expect(describe(message('op.undo', { what: inner }), zh)).toBe('撤销：添加 $& {{count}}')
  expect(describeForTerminal(message('error.noSuchSkill', { skill: 'x' }))).toMatch(
    /See: skills-manager list$/,
  )
})
