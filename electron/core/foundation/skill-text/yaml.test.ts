import { expect, test } from 'vitest'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { readSampleSet } from '#core/features/ready/sample-set.ts'
import { readBehaviorCases } from '#core/features/testing/behavior/cases.ts'
import { triggerCasesIn } from '#core/features/testing/trigger/cases.ts'
import { Home } from '#support/home.ts'

test.each<[string, (text: string) => string | Buffer]>([
  ['as written', (text) => text],
  ['with carriage returns alone', (text) => text.replaceAll('\n', '\r')],
  ['as UTF-16 with CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['from a web page', (text) => text.replaceAll(/(?<=^[ -]*|:) /gm, '\u00a0')],
])('YAML files read the same %s', (_, save) => {
  const home = new Home()
  home.write(
    'manifest.yaml',
    save('version: 1.10\nexecutor:\n  command: [node, a.js]\n  writes: false\n  timeout_s: 7\n'),
  )
  home.write(
    'samples.yaml',
    save('samples:\n  - input:\n      n: 1.50\n    points:\n      - 1.50\n      - text: [007]\n'),
  )
  home.write('tests/behavior/a.yaml', save('prompt: Ship\u00a0it\nchecks:\n  maxSeconds: 30\n'))

  expect(readManifest(home.root)?.manifest).toMatchObject({ version: '1.10', executor: { timeout_s: 7 } })
  expect(readSampleSet(home.root)).toMatchObject({
    samples: [{ input: { n: 1.5 }, points: [{ text: ['1.50'] }, { text: ['007'] }] }],
  })
  expect(readBehaviorCases({ path: home.root })).toMatchObject({
    cases: [{ prompt: 'Ship\u00a0it', checks: { maxSeconds: 30 } }],
    problems: [],
  })
})

test('a trigger case copied from a web page keeps the spaces in its prompt', () => {
  expect(
    triggerCasesIn('triggers.yaml', '-\u00a0prompt:\u00a0Ship\u00a0it\n\u00a0\u00a0expect:\u00a0no\n'),
  ).toEqual([{ query: 'Ship\u00a0it', shouldTrigger: false }])
})
