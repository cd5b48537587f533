import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'

const proseOf = (file: string) => readFileSync(file, 'utf8').replaceAll(/```[^]*?```/g, '')

const anchorsOf = (file: string) =>
  Array.from(proseOf(file).matchAll(/^#+ (.+)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  )

test('every relative link in the manual leads to a file, and to a heading there', () => {
  const links = globSync(['*.md', 'docs/*.md']).flatMap((file) =>
    Array.from(proseOf(file).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g), ([, path, anchor]) => ({
      file,
      to: path ? join(dirname(file), path) : file,
      anchor,
    })),
  )
  expect(links.length).toBeGreaterThan(100)
  expect(
    links.filter(({ to, anchor }) => !existsSync(to) || (anchor && !anchorsOf(to).includes(anchor))),
  ).toEqual([])
})

test('NOTICE names exactly the libraries that the build bundles', () => {
  const bundled = ['main', 'renderer'].flatMap((part) =>
    readFileSync(`out/${part}/LICENSES.md`, 'utf8').match(/(?<=^## )\S+(?= - \d)/gm),
  )
  const named = /^Bundled libraries:\n\n([^]+?)\n\n/m
    .exec(readFileSync('NOTICE', 'utf8'))[1]
    .trim()
    .split(/,\s+/)
  expect(named).toEqual([...new Set<string>(bundled)].toSorted())
})
