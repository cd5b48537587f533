import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { strToU8, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { CLEANABLE_PARTS } from '#shared/model/storage.ts'
import { DAY_MS } from '#shared/score.ts'
import { attemptsInScript } from '#core/features/agents/attempts.ts'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const STATE = '.skills-manager/state'
const everything = { parts: [...CLEANABLE_PARTS] }
const agreed = { confirm: true, forGood: true }

test('a clean-up frees what is old, keeps what is needed, and says what can no longer be undone', async () => {
  const { home, call, act, addSkills, clock } = startCore()
  const save = async (text: string) => {
    const base = home.has(`${LIBRARY}/kept/data.txt`) ? home.read(`${LIBRARY}/kept/data.txt`) : null
    await act('files.save', { id: 'kept', path: 'data.txt', text, base })
  }
  const sizes = async () =>
    Object.fromEntries((await call('storage.usage', {})).parts.map(({ part, bytes }) => [part, bytes]))
  await addSkills('kept', 'old', 'recent')
  await save('released')
  await act('releases.create', { id: 'kept', tag: 'v1.0.0' })
  await save(randomBytes(200_000).toString('hex'))
  await act('zones.revise', { id: 'kept', text: skillText('kept', 'Revised.'), reason: 'Clearer' })
  await save('until today')
  await act('skills.remove', { ids: ['old'] })
  clock.now += 60 * DAY_MS
  await save('live')
  await act('skills.remove', { ids: ['recent'] })
  for (const run of ['2026-01-01', '2026-02-01'])
    home.write(`${STATE}/tests/kept/${run}/report.html`, 'report')
  home.write(`${STATE}/downloads/999999999-left/file`, 'of a dead process')
  home.write(`${STATE}/downloads/${process.pid}-busy/file`, 'of a live one')
  home.write(`${STATE}/data/0123/state.json`, "a handler's own")
  const [before, files] = [await sizes(), home.tree()]

  const plan = await call('storage.clean', { ...everything, confirm: true })
  expect(plan.status).toBe('needs-consent')
  expect(codesOf(plan.losses)).toEqual(
    ['trash', 'tests', 'snapshots', 'rollback'].map((each) => `cleanUp.loses.${each}`),
  )
  expect(plan.endsUndo.map(({ operation }) => operation)).toEqual([4, 6, 7])
  expect(await sizes()).toMatchObject({ snapshots: before.snapshots, trash: before.trash })

  await call('storage.clean', { ...everything, ...agreed, expectedPlan: plan.digest })
  expect(before.snapshots - (await sizes()).snapshots).toBeGreaterThan(350_000)
  expect(home.tree()).toEqual(files)
  expect(home.list(`${STATE}/tests/kept`)).toEqual(['2026-02-01'])
  expect(home.list(`${STATE}/downloads`)).toEqual([`${process.pid}-busy`])
  expect(home.has(`${STATE}/data/0123/state.json`)).toBe(true)
  expect(await call('trash.list', {})).toMatchObject([{ skill: 'recent' }])
  expect((await call('storage.clean', everything)).status).toBe('unchanged')

  expect((await call('log.list', {}))[0]).toMatchObject({ summary: { code: 'op.cleanUp' }, canUndo: false })
  await expect(call('log.undo', { operation: 7 })).rejects.toMatchObject(refusal('error.undoBeforeMove'))
  for (const operation of [9, 8]) await act('log.undo', { operation })
  expect(home.read(`${LIBRARY}/kept/data.txt`)).toBe('until today')
  expect((await call('history.diff', { id: 'kept', to: 5 }))[0]?.after).toContain('Revised.')
  await expect(call('history.rollback', { id: 'kept', iteration: 4, confirm: true })).rejects.toMatchObject(
    refusal('error.snapshotMissing'),
  )
  await act('releases.rollback', { id: 'kept', tag: 'v1.0.0' })
  expect(home.read(`${LIBRARY}/kept/data.txt`)).toBe('released')
})

test('a plan that has grown since it was shown is not carried out, and a link in the trash is not followed', async () => {
  const { home, call, act, addSkills } = startCore()
  const trash = { parts: ['trash' as const], olderThanDays: 0 }
  await addSkills('one', 'two')
  home.link(`${LIBRARY}/one/elsewhere`, home.path('source'))
  await act('skills.remove', { ids: ['one'] })
  const { digest } = await call('storage.clean', { ...trash, dryRun: true })
  await act('skills.remove', { ids: ['two'] })
  await expect(call('storage.clean', { ...trash, ...agreed, expectedPlan: digest })).rejects.toMatchObject(
    refusal('error.planChanged'),
  )
  await call('storage.clean', { ...trash, ...agreed })
  expect(home.list(`${STATE}/trash`)).toEqual([])
  expect(home.list('source')).toEqual(['one', 'two'])
})

test('an agent may see the plan, and no more', async () => {
  const { home, call } = startCore(undefined, { CLAUDECODE: '1' })
  await call('storage.clean', { dryRun: true })
  await expect(call('storage.clean', agreed)).rejects.toMatchObject(refusal('error.personOnly'))
  const place = { cwd: home.root, home: home.root }
  expect(attemptsInScript('skills-manager storage clean trash --yes --for-good', place)).toMatchObject([
    { kind: 'approve' },
  ])
})

test('what was dropped on a browser is kept only while it is new, or the source of a skill', async () => {
  const { home, call, act, clock } = startCore()
  for (const [folder, name] of Object.entries({
    aaaa0001: 'added',
    aaaa0002: 'removed',
    aaaa0003: 'declined',
  })) {
    const source = home.write(`${STATE}/dropped/${folder}/${name}.zip`, '')
    writeFileSync(source, zipSync({ [`${name}/SKILL.md`]: strToU8(skillText(name)) }))
    if (name !== 'declined') await act('skills.add', { source })
  }
  await act('skills.remove', { ids: ['removed'] })
  const keptAt = async (now: number) => {
    clock.now = now
    await call('storage.clean', { parts: ['clones'], confirm: true })
    return home.list(`${STATE}/dropped`)
  }
  expect(await keptAt(Date.now())).toHaveLength(3)
  expect(await keptAt(Date.now() + DAY_MS)).toEqual(['aaaa0001', 'aaaa0002'])
  const { parts } = await call('storage.usage', {})
  expect(parts.find(({ part }) => part === 'clones')?.bytes).toBeGreaterThan(0)
})
