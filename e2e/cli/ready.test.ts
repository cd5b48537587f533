import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { writeRunnable } from '#support/runnable.ts'

test('the distiller is ready only once it is trusted, and only within its quota', () => {
  const { run, ok, json } = cliFor(new Home())
  ok('new', 'gist', '--template', 'distiller')
  expect(run('ready', 'gist')).toMatchObject({
    code: 1,
    out: expect.stringMatching(/samples: NOT CHECKED[^]*in full: time, memory, samples/),
  })
  expect(ok('trust', 'gist', '--yes')).toMatch(/listed, [1-9]\d* loaded/)
  expect(json('ready', 'gist', '--max-seconds', '60', '--max-memory', '256').verdict).toBe('ready')
  const { code, out } = run('ready', 'gist', '--max-seconds', '30')
  expect(code).toBe(1)
  expect(out).toMatch(/manifest\.yaml:\d+: At worst 43\.4 s/)
  expect(run('ready', 'gist', '--max-memory', '1G').code).toBe(2)
})

test('the samples of a skill that writes need --confirm, from a person', () => {
  const home = new Home()
  const { run, ok } = cliFor(home)
  const handler = `require('fs').appendFileSync(process.env.HOME + '/written', input.text); return input`
  const files = { 'samples.yaml': 'samples: [{ input: { text: once }, points: [once] }]' }
  ok('add', writeRunnable(home, 'source/writer', { executor: { writes: true }, handler, files }), '--yes')
  ok('trust', 'writer', '--yes')
  expect(cliFor(home, { CLAUDECODE: '1' }).run('ready', 'writer', '--confirm').err).toContain('Only a person')
  expect([run('ready', 'writer').code, home.has('written')]).toEqual([1, false])
  expect(ok('ready', 'writer', '--confirm')).toContain('writer 1.0.0 is ready.')
  expect(home.read('written')).toBe('once')
})
