import { symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { hasRunnables, storedRunnables } from '#core/kernel/manifests/stored.ts'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { writeRunnable, type RunnableSkill } from '#support/runnable.ts'
import { HOUR_MS, versionFor } from './canary.ts'

const id = 'lookup'
const FAILS = "throw new Error('broken')"
const HOST = { name: 'host', type: 'string', required: true }

/** v1.0.0 is released and trusted. Each version answers with its number, from a file beside its handler. */
async function released(first: RunnableSkill = {}) {
  const core = startCore()
  const { home, act, call, context } = core
  const write = (path: string, version: string, skill: RunnableSkill) =>
    writeRunnable(home, path, {
      handler: "return { msg: require('./version.cjs') }",
      ...skill,
      manifest: { version, ...skill.manifest },
      files: { 'version.cjs': `module.exports = '${version}'`, ...skill.files },
    })
  await act('skills.add', { source: write(`source/${id}`, '1.0.0', first) })
  await act('runnables.trust', { id })
  await act('releases.create', { id, tag: 'v1.0.0' })

  const edit = async (version: string, skill: RunnableSkill = {}, { trusted = true } = {}) => {
    write(`${LIBRARY}/${id}`, version, skill)
    await call('app.scan', {})
    if (trusted) await act('runnables.trust', { id })
  }
  const startCanary = async (skill: RunnableSkill = {}) => {
    await edit('1.1.0', skill)
    return act('releases.create', { id, tag: 'v1.1.0', canary: true })
  }
  const run = (input = {}, more = {}) => call('runnables.run', { id, input, ...more })
  const answers = async (count: number, input = {}) =>
    (await Promise.all(Array.from({ length: count }, () => run(input)))).map(
      ({ output, status }) => (output as { msg?: string } | null)?.msg ?? status,
    )
  const trial = async () => (await call('trials.list', { id }))[0]
  const dealt = (count: number) =>
    storedRunnables(context).flatMap((skill) =>
      Array.from({ length: count }, () => versionFor(context, skill).side),
    )
  return { ...core, edit, startCanary, run, answers, trial, dealt }
}

const countOf = (items: unknown[], wanted: unknown) => items.filter((item) => item === wanted).length

test('a canary takes 5% for 24 hours, and is then too little used to judge', async () => {
  const { startCanary, answers, dealt, clock, call, trial } = await released()
  await startCanary()
  const first = await answers(20)
  expect([countOf(first, '1.1.0'), countOf(first, '1.0.0')]).toEqual([1, 19])

  clock.now += 24 * HOUR_MS - 1
  expect(Math.abs(countOf(dealt(1000), 'candidate') - 50)).toBeLessThanOrEqual(1)
  await call('app.scan', {})
  expect(await call('review.list', {})).toEqual([])

  clock.now += 1
  expect(countOf(dealt(100), 'candidate')).toBe(0)
  expect(await trial())?.toMatchObject({ state: 'running', canary: { verdict: 'too-few' } })
  expect(await call('review.list', {})).toMatchObject([{ kind: 'canary', skill: id }])
})

test('a sound canary is offered for promotion, on the terms of the settings', async () => {
  const { startCanary, answers, clock, call, act, trial, home } = await released()
  await call('settings.update', { canaryPercent: 50, canaryHours: 2 })
  await startCanary()
  await answers(22)
  clock.now += 2 * HOUR_MS
  await call('app.scan', {})
  expect((await trial())?.canary?.verdict).toBe('passed')
  expect(await call('review.count', {})).toBe(1)

  expect((await call('trials.promote', { id })).status).toBe('needs-consent')
  await act('trials.promote', { id })
  expect(await answers(2)).toEqual(['1.1.0', '1.1.0'])
  expect(home.list('.skills-manager/state/trials')).toEqual([])
  await act('log.undo')
  expect(await answers(1)).toEqual(['1.0.0'])
})

test.each([
  [400, 'passed'],
  [3000, 'worse'],
])('a canary whose calls take %i ms instead of 100 ends as %s', async (time, verdict) => {
  const { startCanary, answers, clock, call, trial, context } = await released()
  await call('settings.update', { canaryPercent: 50 })
  await startCanary()
  await answers(22)
  context.db.run("UPDATE sm_calls SET milliseconds = iif(side = 'candidate', ?, 100)", time)
  clock.now += 24 * HOUR_MS
  await call('app.scan', {})
  const { canary } = await trial()
  expect([canary.verdict, codesOf(canary.said).includes('canary.slower')]).toEqual([
    verdict,
    verdict === 'worse',
  ])
})

test('a clearly worse canary is withdrawn early, and the folder stays as written', async () => {
  const { startCanary, edit, answers, call, act, trial, home } = await released()
  await call('settings.update', { canaryPercent: 25 })
  await startCanary({ handler: FAILS })
  await answers(16)
  expect(await trial())?.toMatchObject({ state: 'withdrawn', canary: { verdict: 'worse' } })
  expect(new Set(await answers(6))).toEqual(new Set(['1.0.0']))
  expect(home.read(`${LIBRARY}/${id}/handler.cjs`)).toContain(FAILS)
  expect((await call('insights.get', {})).healthAlerts).toMatchObject([{ skill: id, kind: 'withdrawn' }])

  await act('log.undo')
  await call('app.scan', {})
  expect(await call('review.list', {})).toMatchObject([{ kind: 'canary' }])
  await act('trials.withdraw', { id })

  await edit('1.1.1')
  await act('releases.create', { id, tag: 'v1.1.1', canary: true })
  expect((await trial())?.canary?.tags).toEqual({ candidate: 'v1.1.1', current: 'v1.0.0' })
  await act('releases.rollback', { id, tag: 'v1.0.0' })
  expect((await trial())?.state).toBe('withdrawn')
  expect(await answers(1)).toEqual(['1.0.0'])
})

test('a canary that is only somewhat worse is withdrawn at the end, by a scan', async () => {
  const { startCanary, answers, clock, call, trial } = await released()
  await call('settings.update', { canaryPercent: 50 })
  await startCanary({ handler: `if (input.text) ${FAILS}\nreturn {}` })
  await answers(12)
  await answers(10, { text: 'odd' })
  clock.now += 23 * HOUR_MS
  await call('app.scan', {})
  expect((await trial())?.state).toBe('running')
  clock.now += HOUR_MS
  await call('app.scan', {})
  expect((await trial())?.state).toBe('withdrawn')
})

test('a pending write is confirmed on the version that it was shown for', async () => {
  const executor = { writes: true }
  const { startCanary, run, call, act } = await released({ executor })
  await call('settings.update', { canaryPercent: 50 })
  await startCanary({ executor })
  const pending = []
  for (let count = 0; count < 5; count++) {
    const { requestId } = await run()
    pending.push({ requestId, version: (await call('health.call', { requestId })).version })
  }
  const late = pending.findLast(({ version }) => version === '1.1.0')
  for (const { requestId, version } of pending.filter((each) => each !== late).reverse())
    expect((await run({}, { requestId, confirm: true })).output).toEqual({ msg: version })

  await act('trials.withdraw', { id })
  expect((await run({}, { requestId: late?.requestId, confirm: true })).status).toBe('rejected')
})

test('both versions must be trusted, and later edits reach neither', async () => {
  const files = { 'node_modules/dep/index.js': "module.exports = 'installed'" }
  const { edit, call, act, answers, home, trial } = await released()
  const release = { id, tag: 'v1.1.0', canary: true }
  await edit('1.1.0', { files, handler: "return { msg: require('dep') }" }, { trusted: false })
  await expect(call('releases.create', release)).rejects.toMatchObject(
    refusal('error.noCanary', { cause: { code: 'canary.trustFirst' } }),
  )
  await act('runnables.trust', { id })
  await call('settings.update', { canaryPercent: 50 })
  await act('releases.create', release)
  home.write(`${LIBRARY}/${id}/node_modules/dep/index.js`, FAILS)
  await edit('1.2.0', {}, { trusted: false })
  expect((await answers(2)).sort()).toEqual(['1.0.0', 'installed'])
  expect(codesOf((await trial())?.canary?.said ?? [])).toContain('canary.edited')

  await act('runnables.trust', { id, trusted: false })
  expect(await answers(2)).toEqual(['rejected', 'rejected'])
  await act('trials.withdraw', { id })
  await act('releases.create', { id, tag: 'v1.2.0' })
  await edit('1.3.0')
  await expect(call('releases.create', { ...release, tag: 'v1.3.0' })).rejects.toMatchObject(
    refusal('error.noCanary', { cause: { code: 'canary.untrusted', params: { version: 'v1.2.0' } } }),
  )
})

test('a changed interface needs a new schema_version, and calls go where they fit', async () => {
  const { edit, call, act, answers, home } = await released()
  home.skill('source/reader', 'Run the `lookup` skill first.')
  await act('skills.add', { source: home.path('source/reader') })
  const release = { id, tag: 'v2.0.0' }

  await edit('2.0.0', { manifest: { inputs: [{ name: 'text', type: 'string', description: 'Reworded' }] } })
  const { plan } = await call('releases.create', { ...release, dryRun: true })
  expect(codesOf(plan.notices)).toContain('canary.offer')
  expect(codesOf(plan.notices)).not.toContain('contract.interface')

  for (const manifest of [
    { inputs: [HOST] },
    { outputs: { properties: { description: { type: 'string' } } } },
  ]) {
    await edit('2.0.0', { manifest })
    await expect(call('releases.create', release)).rejects.toMatchObject(
      refusal('error.schemaVersion', { old: 'v1.0.0', next: 2 }),
    )
  }
  await edit('2.0.0', { manifest: { inputs: [HOST], schema_version: 2 } })
  const { notices } = await act('releases.create', { ...release, canary: true })
  expect(codesOf(notices)).toEqual(expect.arrayContaining(['contract.interface', 'canary.byFit']))
  expect(await answers(2, { host: 'web-1' })).toEqual(['2.0.0', '2.0.0'])
  expect(await answers(2, { text: 'old' })).toEqual(['1.0.0', '1.0.0'])
})

test('a version that cannot be copied whole starts no canary', async () => {
  const { edit, call, home } = await released()
  home.write('.skills-manager/outside/index.js', '')
  symlinkSync('../../../outside', `${home.mkdir(`${LIBRARY}/${id}/node_modules`)}/linked`)
  await edit('1.1.0')
  await expect(call('releases.create', { id, tag: 'v1.1.0', canary: true })).rejects.toMatchObject(
    refusal('error.noCanary', { cause: { code: 'canary.notCopied' } }),
  )
  expect(await call('releases.list', { id })).toHaveLength(1)
})

test('undoing the release takes its canary and its calls out of the next one', async () => {
  const { startCanary, answers, act, trial, home } = await released()
  await startCanary()
  await answers(1)
  await act('log.undo')
  expect(await answers(1)).toEqual(['1.1.0'])
  await act('releases.create', { id, tag: 'v1.1.0', canary: true })
  expect((await trial())?.comparison.current.uses).toBe(0)
  expect(home.read(`${LIBRARY}/${id}/version.cjs`)).toContain('1.1.0')
})

test('callers are shown the version that answers them, whatever becomes of the manifest', async () => {
  const about = (word: string) => ({ trigger: { keywords: [word] } })
  const { edit, call, act, answers, home, context } = await released({ manifest: about('older') })
  const manifest = { ...about('newer'), inputs: [{ name: 'host' }], schema_version: 2 }
  await edit('2.0.0', { manifest })
  await act('releases.create', { id, tag: 'v2.0.0', canary: true })
  const served = async () => (await call('runnables.list', {}))[0]?.served
  const asked = async (text: string) => (await call('runnables.ask', { text })).result?.message

  home.write(`${LIBRARY}/${id}/manifest.yaml`, 'executor: { command: [')
  await call('app.scan', {})
  expect(await served()).toMatchObject({ manifest: { version: '2.0.0' }, trusted: true })
  expect(await answers(1, { host: 'web-1' })).toEqual(['2.0.0'])

  await act('trials.withdraw', { id })
  home.delete(`${LIBRARY}/${id}/manifest.yaml`)
  await call('app.scan', {})
  expect(await served()).toMatchObject({ manifest: { inputs: [{ name: 'text' }] }, trusted: true })
  expect([await asked('older'), await asked('newer')]).toEqual(['1.0.0', undefined])
  expect(hasRunnables(context)).toBe(true)
})

test('each version of a Python skill imports its own modules in a canary', async () => {
  const python = (word: string) => ({
    executor: { command: undefined },
    files: {
      'handler.py': 'import words\ndef handler(args):\n    return {"msg": words.WORD}\n',
      'words.py': `WORD = "${word}"\n`,
    },
  })
  const { startCanary, answers, call } = await released(python('old'))
  await call('settings.update', { canaryPercent: 50 })
  await startCanary(python('new'))
  for (let round = 0; round < 2; round++) expect((await answers(2)).sort()).toEqual(['new', 'old'])
})

test('a change is said not to reach the calls, but a removal does reach them', async () => {
  const { startCanary, call } = await released()
  await startCanary()
  const rollback = await call('history.rollback', { id, iteration: 1, dryRun: true })
  expect(codesOf(rollback.plan.notices)).toContain('canary.unserved')
  const removal = await call('skills.remove', { ids: [id], dryRun: true })
  expect(codesOf(removal.plan.notices)).not.toContain('canary.unserved')
})

test('each version still reaches the skill beside it, however its code spells the path', async () => {
  const handler = "return { msg: require(require('node:path').join(__dirname, '..', 'common', 'word.cjs')) }"
  const { startCanary, answers, act, call, home } = await released({ handler })
  const files = { 'word.cjs': "module.exports = 'shared'" }
  await act('skills.add', { source: writeRunnable(home, 'source/common', { files }) })
  await call('settings.update', { canaryPercent: 50 })
  await startCanary()
  expect(new Set(await answers(4))).toEqual(new Set(['shared', '1.1.0']))
})

test.each([
  ['far.cjs', "require('path').join(__dirname, '..', '..', 'note')"],
  [
    '../helper/run.cjs',
    "spawn(process.execPath, [require('path').join(__dirname, '..', 'helper', 'run.cjs')])",
  ],
])('no canary starts from a copy in which %s would not work', async (file, text) => {
  const { home, addSkills, startCanary } = await released()
  await addSkills('helper')
  home.write(`${LIBRARY}/helper/run.cjs`, "if (process.argv[1] === __filename) console.log('ran')")
  await expect(startCanary({ files: { 'far.cjs': text } })).rejects.toMatchObject(
    refusal('error.noCanary', { cause: { code: 'canary.needsOwnFolder', params: { file } } }),
  )
})
