import { spawnSync } from 'node:child_process'
import { once } from 'node:events'

import { expect, test } from 'vitest'
import { BIN, cliEnvironment, cliFor } from '#support/cli.ts'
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

/** Loaded before the command line, it kills the process just before its nth change to a name on disk. */
const KILLER = `
  const fs = require('node:fs')
  let left = Number(process.env.KILL_AT)
  for (const name of ['renameSync', 'symlinkSync', 'unlinkSync']) {
    const real = fs[name]
    fs[name] = (...args) => (--left === 0 ? process.kill(process.pid, 'SIGKILL') : real(...args))
  }
  require(${JSON.stringify(BIN)})`

test.each([
  ['adopt', ['adopt', '--yes']],
  ['apply', ['apply', 'p', '--tool', 'claude-code', '--copy', '--set-aside-conflicts', '--yes']],
])('killed at any step of %s, the next start takes it back whole', (_, command) => {
  const home = new Home()
  const { ok, json } = cliFor(home)
  for (const dir of ['.claude', '.cursor']) home.skill(`${dir}/skills/same`)
  home.skill('.claude/skills/foo', 'Mine.')
  ok('add', home.skill('source/foo'))
  ok('preset', 'create', 'p', 'foo')
  const killer = home.write('killer.cjs', KILLER)
  const before = home.tree()

  let kills = 0
  for (;;) {
    const env = cliEnvironment(home, { KILL_AT: String(kills + 1) })
    if (spawnSync(process.execPath, [killer, ...command], { env }).signal !== 'SIGKILL') break
    kills++
    expect(json('log')[0].state).toBe('reversed')
    expect(home.tree()).toEqual(before)
  }
  expect(kills).toBeGreaterThan(1)
  expect(json('log')[0].state).toBe('done')
})
