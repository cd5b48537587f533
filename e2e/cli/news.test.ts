import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

test('review tells what happened until it is marked as seen', () => {
  const home = new Home()
  const { ok, json } = cliFor(home)
  home.skill('.claude/skills/old')
  expect(ok('review').trim()).toBe('Nothing waits on you.')
  home.skill('.claude/skills/fresh')
  ok('list')

  expect(ok('review')).toMatch(/1 skill added .*\n +fresh\n +Next: adopt fresh/)
  expect(json('review')).toEqual([])
  expect(json('review', '--news')).toMatchObject([{ event: 'added', skills: [{ id: 'fresh' }] }])
  expect(ok('review', '--seen')).toContain('fresh')
  expect(ok('review').trim()).toBe('Nothing waits on you.')
})
