import { expect, test } from 'vitest'
import { CARD, LIBRARY, startCore } from '#support/core.ts'
import { isKnownAlready } from './hints.ts'

test("our own writes call for no scan, and anyone else's do", async () => {
  const { home, context, call, act, addSkills, link } = startCore()
  await addSkills('alpha', 'beta')
  await link(['beta'], ['claude-code'])
  await call('app.scan', {})
  const isKnown = (path: string) =>
    isKnownAlready(context, home.path(path), [home.path(LIBRARY), home.path('.claude/skills')])

  await act('cards.add', { id: 'alpha', card: CARD })
  expect(isKnown(`${LIBRARY}/alpha/references`)).toBe(true)
  await act('targets.switch', { tools: ['claude-code'], ids: ['alpha'], to: 'on' })
  expect(isKnown('.claude/skills/alpha')).toBe(true)

  home.write(`${LIBRARY}/alpha/references/notes.md`, 'By hand')
  expect(isKnown(`${LIBRARY}/alpha/references/notes.md`)).toBe(false)
  home.delete('.claude/skills/beta')
  expect(isKnown('.claude/skills/beta')).toBe(false)
  home.mkdir(`${LIBRARY}/slow`)
  await call('app.scan', {})
  home.skill(`${LIBRARY}/slow`)
  expect(isKnown(`${LIBRARY}/slow/SKILL.md`)).toBe(false)
})
