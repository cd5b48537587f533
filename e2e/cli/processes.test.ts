import { once } from 'node:events'
import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

test('eight writers at once, on a library that does not exist yet, lose nothing', async () => {
  const home = new Home()
  const { start, json } = cliFor(home)
  const names = Array.from({ length: 8 }, (_, n) => `skill-${n}`)

  const exits = await Promise.all(
    names.map((name) => once(start('add', home.skill(`source/${name}`)), 'exit')),
  )

  expect(exits.map(([code]) => code)).toEqual(Array(8).fill(0))
  expect(
    json('list')
      .map(({ id }) => id)
      .sort(),
  ).toEqual(names)
  expect(json('log')).toHaveLength(8)
})
