import { globSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import en from '#resources/locales/en/ui.json' with { type: 'json' }
import zh from '#resources/locales/zh-CN/ui.json' with { type: 'json' }

const read = (...folders: string[]) =>
  globSync(folders.map((folder) => `${folder}/**/*.{ts,tsx}`))
    .filter((file) => !file.endsWith('.test.ts'))
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n')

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
  const app = read('renderer', 'electron/main')
  const written = new Set(app.match(/(?<=['"])\w+\.[\w.-]+(?=['"])/g))
  // A key may be put together, as in `tab.${tab}`. What fills the gap must then be a value in the code.
  const patterns = [...app.matchAll(/`(\w+\.[\w.]*\$\{[^`]+)`/g)].map(
    ([, template = '']) =>
      new RegExp(`^${template.replaceAll('.', '\\.').replaceAll(/\$\{[^}]+\}/g, '([\\w-]+)')}$`),
  )
  const values = new Set((app + read('shared')).match(/(?<=')[\w-]+(?=')|\w+(?=\??:)/g))
  const isUsed = (key: string) =>
    written.has(key) ||
    patterns.some((pattern) =>
      pattern
        .exec(key)
        ?.slice(1)
        .every((part) => values.has(part)),
    )
  expect(Object.keys(en).filter((key) => !isUsed(key.replace(/_one$/, '')))).toEqual([])
})
