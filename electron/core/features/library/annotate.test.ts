import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'

test.each([
  ['nothing', 'one\n\ntwo', 'one\n\ntwo, mine'],
  ['another line', 'one, theirs\n\ntwo', 'one, theirs\n\ntwo, mine'],
  ['the same line', 'one\n\ntwo, theirs', 'one\n\ntwo, mine\ntwo, theirs'],
])('a note that was being typed while %s changed keeps both edits', async (_, meanwhile, expected) => {
  const { addSkills, act, call } = startCore()
  await addSkills('foo')
  await act('skills.annotate', { ids: ['foo'], note: meanwhile })
  await act('skills.annotate', { ids: ['foo'], note: 'one\n\ntwo, mine', noteBase: 'one\n\ntwo' })
  expect((await call('skills.show', { id: 'foo' })).note).toBe(expected)
})
