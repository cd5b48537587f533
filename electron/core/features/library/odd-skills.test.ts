import { expect, test } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'
import { checkOddSkills, ODD_SKILLS } from '#support/odd-skills.ts'

test('skills as people type and save them all import, and read as they were meant', () =>
  checkOddSkills(ODD_SKILLS))

test.each([
  ['crlf', /^(?:.*\r\n)+$/],
  ['folded', /\n# keep this comment\n/],
  ['bom', /^\uFEFF---\n/],
  ['007', /\nversion: 1\.10\n/],
  ['no-space', /\nname:no-space\n/],
])('an edit to %s keeps its other bytes', async (id, kept) => {
  const { home, act, call } = startCore()
  await act('skills.add', { source: ODD_SKILLS, skills: [id] })
  const before = home.read(`${LIBRARY}/${id}/SKILL.md`)
  const { text } = await call('files.read', { id, path: 'SKILL.md' })

  await act('zones.revise', {
    id,
    text: text.replaceAll('\r\n', '\n').replace('answer', 'reply'),
    reason: 'Wording',
  })

  const after = home.read(`${LIBRARY}/${id}/SKILL.md`)
  expect(after).toMatch(kept)
  expect(after.replace(/<!-- .*2026-12-31.* -->\r?\n$/, '')).toBe(before.replace('answer', 'reply'))
})
