import { expect, test } from 'vitest'
import { SettingsText } from './settings-text.ts'

function setFeature(text: string, value: boolean | undefined): string {
  const file = new SettingsText('config.toml', text)
  file.change(['features'], [{ file: 'config.toml', kind: 'property', path: ['features', 'omit'], value }])
  return file.text
}

test.each([
  ['', '[features]\nomit = false\n'],
  ['a = 1 # Mine\n', 'a = 1 # Mine\n\n[features]\nomit = false\n'],
  ['features.x = 1\n\n[b]\n', 'features.omit = false\nfeatures.x = 1\n\n[b]\n'],
  ['[features] # Mine\r\nx = 1\r\n', '[features] # Mine\r\nomit = false\r\nx = 1\r\n'],
  ['[b]\nomit = true\n', '[b]\nomit = true\n\n[features]\nomit = false\n'],
])('a property is added to %j, and taking it out restores the text', (before, after) => {
  expect(setFeature(before, false)).toBe(after)
  expect(setFeature(after, undefined)).toBe(before)
})

test('a value is replaced where it stands, and an inline table is refused', () => {
  expect(setFeature('[features]\n"omit"=true # Why\n', false)).toBe('[features]\n"omit"=false # Why\n')
  expect(() => setFeature('features = { x = 1 }\n', false)).toThrow('features')
})

test('indentation does not grow with each edit of JSON that was written on one line', () => {
  const file = new SettingsText('settings.json', '// Mine\n{ "skills": { "disabled": ["a"] } }\n')
  for (const value of ['b', 'c', 'd']) file.add({ kind: 'item', path: ['skills', 'disabled'], value })
  expect(file.text).toMatch(/^ {2,6}"d"/m)
})
