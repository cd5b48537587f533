import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect } from 'vitest'
import { LIBRARY, startCore } from './core.ts'

export const ODD_SKILLS = fileURLToPath(new URL('./fixtures/odd-skills', import.meta.url))

/** The words of expected.tsv, and the finding that each stands for. */
const FINDINGS = {
  'not strict YAML': 'finding.notStrictYaml',
  'no space after the colon': 'finding.noSpace',
  'full-width colon': 'finding.wideColon',
  'byte order mark': 'finding.byteOrderMark',
  'front matter does not start on line 1': 'finding.notOnFirstLine',
  'no front matter': 'finding.noFrontMatter',
  'file is skill.md': 'finding.entryCase',
  'front matter is not closed': 'finding.notClosed',
  'front matter is not YAML': 'finding.notYaml',
  'not UTF-8': 'finding.notUtf8',
}

/** Where expected.tsv allows several descriptions, the one that this reader gives. */
const DESCRIPTIONS = { 'script-tag': 'Notes', utf16: 'Saved from Notepad' }

export async function checkOddSkills(folder: string) {
  const { home, act, call } = startCore()
  await act('skills.add', { source: folder })
  const rows = readFileSync(join(folder, 'expected.tsv'), 'utf8').trim().split('\n').slice(1)
  expect(await call('skills.list', {})).toHaveLength(rows.length)

  for (const [id, name, description, finding] of rows.map((row) => row.split('\t'))) {
    const skill = await call('skills.show', { id })
    const code = Object.entries(FINDINGS).find(([words]) => finding.startsWith(words))?.[1]
    const line = Number(/, line (\d+)/.exec(finding)?.[1] ?? 1)
    expect(skill).toMatchObject({ name, description: DESCRIPTIONS[id] ?? description })
    expect(skill.findings).toMatchObject(finding.startsWith('none') ? [] : [{ line, said: { code } }])
    expect(readFileSync(home.path(LIBRARY, id, skill.entryFile))).toEqual(
      readFileSync(join(folder, id, skill.entryFile)),
    )
  }
  expect(await call('skills.show', { id: '007' })).toMatchObject({ version: '1.10' })
  expect(await call('skills.show', { id: '代码审查' })).toMatchObject({
    principles: { length: 2 },
    cardCount: 1,
  })
}
