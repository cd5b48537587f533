import { createCipheriv, randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { CARD, LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const FOO = `${LIBRARY}/foo`

async function startWith(files: Record<string, string | Buffer> = {}) {
  const started = startCore()
  const { home, call, addSkills, context } = started
  for (const [path, content] of Object.entries(files)) home.write(`source/foo/${path}`, content)
  await addSkills('foo')
  return {
    ...started,
    scan: () => call('app.scan', {}),
    stored: () => fs.statSync(context.paths.snapshots).size,
    iterations: async () => (await call('history.list', { id: 'foo' })).length,
    changed: async () => (await call('history.diff', { id: 'foo' })).map(({ path }) => path),
    gaps: async () =>
      (await call('doctor.check', {})).flatMap(({ check, severity, said }) =>
        check === 'history' && severity !== 'ok' ? [[said.code, said.params.paths]] : [],
      ),
  }
}

const line = (number: number) => Buffer.from(`line ${number}\n`)

test.each<[string, (bytes: Buffer, number: number) => Buffer[]]>([
  ['appended to', (bytes, number) => [bytes, line(number)]],
  ['written to at its start', (bytes, number) => [line(number), bytes]],
  ['edited in the middle', (bytes, n) => [bytes.subarray(0, n * 1e5), line(n), bytes.subarray(n * 1e5 + 3)]],
])('a large file that is %s costs what changed, and each version comes back', async (_, change) => {
  // The same noise each time, because the cost depends on where the content has its cuts.
  const versions = [
    createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(4e6)),
  ]
  const { home, scan, stored, act } = await startWith({ 'run.log': versions[0] })
  const before = stored()
  for (let number = 1; number <= 20; number++) {
    versions.push(Buffer.concat(change(versions.at(-1), number)))
    home.write(`${FOO}/run.log`, versions.at(-1))
    await scan()
  }
  expect(stored() - before).toBeLessThan(20 * 80_000)

  await act('history.rollback', { id: 'foo', iteration: 8 })
  expect(fs.readFileSync(home.path(FOO, 'run.log')).equals(versions[7])).toBe(true)
})

test('a file that is rewritten without end is kept daily, and costs the other files nothing', async () => {
  const { home, clock, scan, stored, iterations, changed, gaps } = await startWith({
    'state.db': '',
    'notes.md': 'one',
  })
  for (let round = 0; round < 12; round++) {
    home.write(`${FOO}/state.db`, randomBytes(8e6))
    await scan()
  }
  expect(stored()).toBeLessThan(30e6)
  expect(await gaps()).toEqual([['doctor.history.busy', 'state.db']])

  home.write(`${FOO}/notes.md`, 'two')
  await scan()
  expect(await changed()).toEqual(['notes.md'])

  const before = await iterations()
  clock.now += DAY_MS
  await scan()
  expect([await iterations(), await changed()]).toEqual([before + 1, ['state.db']])
})

test('a busy file that waits its turn is kept before a change of ours overwrites it', async () => {
  const { home, scan, act, iterations } = await startWith({ 'run.log': 'start' })
  for (let round = 0; round < 130; round++) {
    home.write(`${FOO}/run.log`, `round ${round}`)
    await scan()
  }
  const kept = await iterations()
  expect(kept).toBeLessThan(100)

  await act('history.rollback', { id: 'foo', iteration: 1 })
  expect(home.read(`${FOO}/run.log`)).toBe('start')
  await act('history.rollback', { id: 'foo', iteration: kept + 1 })
  expect(home.read(`${FOO}/run.log`)).toBe('round 129')
})

test('a folder that gains files without end is rationed, but SKILL.md and cards never are', async () => {
  const { home, scan, iterations } = await startWith()
  for (let round = 0; round < 110; round++) {
    home.write(`${FOO}/references/frame-${round}.txt`, 'frame')
    await scan()
  }
  const before = await iterations()
  expect(before).toBeLessThan(100)

  for (let round = 0; round < 110; round++) {
    home.write(`${FOO}/SKILL.md`, skillText('foo', `Version ${round}`))
    await scan()
  }
  home.write(`${FOO}/references/lesson-new.md`, '# New')
  await scan()
  expect(await iterations()).toBe(before + 111)
})

test('a skill that outgrows the limit on files keeps the history of all but its bulk', async () => {
  const { home, scan, act, call, changed, gaps } = await startWith({ 'data/crawl/first.txt': 'first' })
  for (let index = 0; index < 20_001; index++) fs.writeFileSync(home.path(FOO, `data/crawl/${index}`), '')
  home.write(`${FOO}/SKILL.md`, skillText('foo', 'Edited by hand.'))
  home.write(`${FOO}/data/about.md`, 'About')
  await scan()
  expect(await changed()).toEqual(['SKILL.md', 'data/about.md'])
  expect(await gaps()).toEqual([['doctor.history.bulk', 'data/crawl/']])

  await act('cards.add', { id: 'foo', card: CARD })
  expect(await changed()).toContain('references/lesson-drain-first.md')
  expect((await call('skills.show', { id: 'foo' })).files.map(({ path }) => path)).toContain('data/about.md')
  await act('history.rollback', { id: 'foo', iteration: 1 })
  expect(home.read(`${FOO}/SKILL.md`)).toBe(skillText('foo'))
  expect(home.list(`${FOO}/data/crawl`)).toHaveLength(20_002)
})

test('doctor names a file that is too large, and a SKILL.md that lies elsewhere', async () => {
  const { home, scan, gaps } = await startWith()
  expect(await gaps()).toEqual([])
  fs.truncateSync(home.write(`${FOO}/model.bin`, ''), 50_000_001)
  home.delete(`${FOO}/SKILL.md`)
  home.link(`${FOO}/SKILL.md`, home.path('source/foo/SKILL.md'))
  await scan()
  expect(await gaps()).toEqual([
    ['doctor.history.large', 'model.bin'],
    ['doctor.history.linked', 'SKILL.md'],
  ])
})

test('a clean-up frees the pieces of old versions, and keeps those that the live one shares', async () => {
  const [first, shared, last] = [randomBytes(2e6), randomBytes(2e6), randomBytes(2e6)]
  const { home, scan, call, act, stored } = await startWith()
  for (const part of [first, last]) {
    home.write(`${FOO}/data.bin`, Buffer.concat([shared, part]))
    await scan()
  }
  const before = stored()
  const input = { parts: ['snapshots'], olderThanDays: 0, confirm: true, forGood: true }
  const { bytes, losses } = await call('storage.clean', input)
  expect(bytes / 1e6).toBeCloseTo(2, 0)
  expect((before - stored()) / 1e6).toBeCloseTo(2, 0)
  expect(losses[0]).toEqual({ code: 'cleanUp.loses.snapshots', params: { count: 1 } })

  home.delete(`${FOO}/data.bin`)
  await act('history.rollback', { id: 'foo', iteration: 3 })
  expect(fs.readFileSync(home.path(FOO, 'data.bin')).equals(Buffer.concat([shared, last]))).toBe(true)
})
