import { statSync, utimesSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'
import { secretLabelTest } from './labels.ts'
import { SkillSecrets } from './skill.ts'

const PASSWORD = 'Tr0ub4dor-and-3'

async function startLibrary() {
  const core = startCore()
  await core.addSkills('shop', 'notes')
  core.clock.now = Date.now() + 3_600_000
  const read = vi.spyOn(SkillSecrets.prototype, 'values')
  /** The places with an alarm, and how many skills had to be read. */
  const list = async () => {
    read.mockClear()
    const places = await core.call('secrets.find', {})
    return [places.map(({ skill, path }) => `${skill}/${path}`), read.mock.calls.length]
  }
  return { ...core, read, list }
}

test('listing secrets reads only the skills that changed or have some', async () => {
  const { home, act, call, list, clock } = await startLibrary()
  const file = home.write(`${LIBRARY}/shop/deep/db.json`, `{ "greeting": "${PASSWORD}" }`)
  expect(await list()).toEqual([[], 2])
  expect(await list()).toEqual([[], 0])

  const { atime, mtime } = statSync(file)
  home.write(`${LIBRARY}/shop/deep/db.json`, `{ "password": "${PASSWORD}" }`)
  utimesSync(file, atime, mtime)
  expect(await list()).toEqual([['shop/deep/db.json'], 1])

  await act('secrets.allow', { id: 'shop', path: 'deep/db.json', line: 1 })
  expect(await list()).toEqual([[], 1])
  await act('secrets.revoke', { id: (await call('secrets.allowed', {}))[0].id })
  expect(await list()).toEqual([['shop/deep/db.json'], 1])

  // A file that has only just changed could change again without a new stamp.
  home.write(`${LIBRARY}/shop/deep/db.json`, '{}')
  clock.now = statSync(file).ctimeMs + 1000
  expect([await list(), await list()]).toEqual([
    [[], 1],
    [[], 1],
  ])
})

test('a key that this process holds is looked for in skills that were free without it', async () => {
  const { home, context, list } = await startLibrary()
  home.write(`${LIBRARY}/notes/more.txt`, PASSWORD)
  expect(await list()).toEqual([[], 2])
  context.env.SHOP_API_KEY = PASSWORD
  expect(await list()).toEqual([['notes/more.txt'], 2])
})

test('testing a label against a few skills does not forget the others', async () => {
  const { home, context, read } = await startLibrary()
  const isSecret = (...ids: string[]) => {
    read.mockClear()
    const skills = ids.map((id) => ({ path: home.path(LIBRARY, id) }))
    return [secretLabelTest(context, () => skills)('marmalade'), read.mock.calls.length]
  }
  expect([isSecret('shop'), isSecret('notes'), isSecret('shop', 'notes')]).toEqual([
    [false, 1],
    [false, 1],
    [false, 0],
  ])
  home.write(`${LIBRARY}/notes/.env`, 'DB_PASSWORD=marmalade')
  expect(isSecret('shop', 'notes')).toEqual([true, 1])
})
