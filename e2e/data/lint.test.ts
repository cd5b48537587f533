import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { validate } from 'skills-ref'
import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'
import { Home, skillText } from '#support/home.ts'
import { referencePath } from '#support/reference.ts'

const RULES_OF_REFERENCE: [RegExp, string][] = [
  [/^Unexpected fields/, 'unknown-field'],
  [/^Directory name/, 'name-folder'],
  [/^Skill name .* exceeds/, 'name-length'],
  [/^Skill name/, 'name-format'],
  [/^Description exceeds/, 'description-length'],
  [/^Compatibility exceeds/, 'compatibility-length'],
  [/^Invalid YAML/, 'yaml'],
]
/** Errors about what skills-ref does not look at. */
const BEYOND_REFERENCE = new Set(['missing-file', 'file-case'])

const distinct = (rules: string[]) => [...new Set(rules)].sort()
const referenceRules = async (folder: string) =>
  distinct(
    (await validate(folder)).map((said) => RULES_OF_REFERENCE.find(([form]) => form.test(said))?.[1] ?? said),
  )

test('on all 887 public skills, lint and skills-ref find the same faults', async () => {
  const root = fs.realpathSync(referencePath('data/skills'))
  const folders = fs
    .readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => basename(file) === 'SKILL.md')
    .map((file) => join(root, dirname(file)))
  expect(folders).toHaveLength(887)
  const findings = Map.groupBy(await startCore().call('lint.run', { targets: [root] }), ({ path }) => path)

  for (const folder of folders) {
    // Every tested client loads a skill with fields of its own, so those are an error only with --strict.
    const ours = (findings.get(join(folder, 'SKILL.md')) ?? [])
      .filter(
        ({ severity, rule }) =>
          (severity === 'error' && !BEYOND_REFERENCE.has(rule)) || rule === 'unknown-field',
      )
      .map(({ rule }) => rule)
    expect(distinct(ours), folder).toEqual(await referenceRules(folder))
  }
}, 120_000)

test.for([
  { why: 'a name in kana', name: 'ひらがな', description: 'a', weAccept: true },
  { why: 'characters beyond UTF-16', name: 'a', description: '𠮷'.repeat(600), weAccept: true },
  { why: 'three hyphens in a value', name: 'a', description: '"a --- b"', weAccept: true },
  { why: 'a list as description', name: 'a', description: '[a, b]', weAccept: false },
  { why: 'an empty description', name: 'a', description: '', weAccept: false },
])('they differ on $why', async ({ name, description, weAccept }) => {
  const home = new Home()
  const folder = dirname(home.write(`${name}/SKILL.md`, skillText(name, 'Steps.', description)))
  const findings = await startCore(home).call('lint.run', { targets: [folder] })
  expect(findings.every(({ severity }) => severity !== 'error')).toBe(weAccept)
  expect((await validate(folder)).length === 0).toBe(!weAccept)
})
