import fs from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { remove } from '#core/foundation/disk/remove.ts'
import { CARD, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { runOperation } from './run-operation.ts'

test('the log says who, when and why, and undo walks back through it', async () => {
  const { home, act, call, addSkills, link } = startCore(new Home(), { USER: 'sam' })
  home.skill('source/foo')
  const before = home.tree()
  await addSkills('foo')
  await link(['foo'], ['claude-code'], { reason: 'For the release' })
  expect(await call('log.list', { limit: 1 })).toMatchObject([
    { author: 'sam', via: 'cli', at: '2026-12-31T12:00:00.000Z', reason: 'For the release', canUndo: true },
  ])

  for (let left = 3; left > 0; left--) await act('log.undo')
  expect(home.tree()).toEqual(before)
  expect(await call('skills.list', {})).toEqual([])
  await expect(call('log.undo', {})).rejects.toMatchObject(refusal('error.nothingToUndo'))
  await expect(call('log.undo', { operation: 3 })).rejects.toMatchObject(refusal('error.notInEffect'))
  await expect(call('log.undo', { operation: 4 })).rejects.toMatchObject(refusal('error.undoOfUndo'))
})

test('a plan still stands after a change to some other skill has moved its overlap', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo')
  const input = { source: home.skill('new/ship', 'Build the image and push it.') }
  const { plan } = await call('skills.add', { ...input, dryRun: true })
  await act('skills.add', { source: home.skill('new/deploy', 'Build the image, push it and watch.') })
  const applied = await act('skills.add', { ...input, expectedPlan: plan.digest })
  expect(applied.looks[0].overlap).not.toEqual(plan.looks[0].overlap)
})

test('an earlier operation can be undone only while nothing builds on it', async () => {
  const { home, act, call, addSkills, link } = startCore()
  await addSkills('foo')
  await addSkills('bar')
  await link(['foo'], ['claude-code'])
  expect((await call('log.list', {})).map(({ canUndo }) => canUndo)).toEqual([true, false, true, false])

  await expect(call('log.undo', { operation: 1 })).rejects.toMatchObject(
    refusal('error.undoLaterFirst', { later: 4 }),
  )
  await act('log.undo', { operation: 2 })
  expect(home.list(LIBRARY)).toEqual(['foo'])
})

test('undo never overwrites later work, and an added skill goes to the trash with whatever it gained', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo')
  await act('cards.add', { id: 'foo', card: CARD })
  home.write(`${LIBRARY}/foo/references/lesson-drain-first.md`, 'Rewritten by hand')
  const before = home.tree()
  await expect(call('log.undo', { confirm: true })).rejects.toMatchObject(refusal('error.undoBlocked'))
  expect(home.tree()).toEqual(before)

  await addSkills('bar')
  home.write(`${LIBRARY}/bar/mine.md`, 'Added by hand')
  await act('log.undo')
  await act('trash.restore', { id: 'bar' })
  expect(home.read(`${LIBRARY}/bar/mine.md`)).toBe('Added by hand')
})

test('a step that meets a surprise takes the whole operation back, and leaves the surprise alone', async () => {
  const { home, context, call } = startCore()
  home.write('a/file', 'mine')
  const before = home.tree()
  const running = runOperation(context, {}, (draft) => {
    draft.move(home.path('a'), home.path('new/b'))
    draft.write(home.path('new/written'), 'x')
    draft.link(home.path('link'), home.path('new/b'))
    home.link('link', home.path('new/b'))
  })

  await expect(running).rejects.toMatchObject(refusal('error.changedMeanwhile', { path: home.path('link') }))
  expect(home.tree()).toEqual({ ...before, link: `link ${home.path('new/b')}` })
  expect(await call('log.list', {})).toMatchObject([{ state: 'reversed' }])
})

test('a surprise among many unlinks brings back the links already removed, and only those', async () => {
  const { home, context } = startCore()
  const target = home.mkdir('target')
  const names = Array.from({ length: 40 }, (_, index) => `links/${index}`)
  for (const name of names) home.link(name, target)
  const { 'links/20': _gone, ...others } = home.tree()
  const running = runOperation(context, {}, (draft) => {
    for (const name of names) draft.unlink(home.path(name))
    fs.unlinkSync(home.path('links/20'))
  })

  await expect(running).rejects.toMatchObject(
    refusal('error.changedMeanwhile', { path: home.path('links/20') }),
  )
  expect(home.tree()).toEqual(others)
})

test('cancelling long work leaves nothing behind', async () => {
  const { home, call } = startCore()
  for (let n = 0; n < 1500; n++) home.skill(`source/skill-${n}`)
  const cancel = new AbortController()
  const onProgress = ({ stage }) => stage !== 'skills' && cancel.abort()

  const adding = call(
    'skills.add',
    { source: home.path('source'), confirm: true },
    { signal: cancel.signal, onProgress },
  )

  await expect(adding).rejects.toMatchObject(refusal('error.cancelled'))
  expect([home.list(LIBRARY), home.list('.skills-manager/state/staging')]).toEqual([[], []])
})

const OTHER_FILE_SYSTEM = '/dev/shm'

test.skipIf(!fs.existsSync(OTHER_FILE_SYSTEM))(
  'a library on another file system adopts and undoes whole',
  async () => {
    const library = fs.mkdtempSync(`${OTHER_FILE_SYSTEM}/skills-manager-test-`)
    onTestFinished(() => remove(library))
    const { home, act } = startCore(new Home(), { SKILLS_MANAGER_HOME: library })
    home.skill('.claude/skills/foo')
    fs.chmodSync(home.write('.claude/skills/foo/run.sh', 'x'), 0o700)
    home.link('.claude/skills/foo/alias', 'run.sh')
    const before = home.tree()

    await act('skills.adopt')
    expect(home.tree('.claude/skills')).toEqual({ foo: `link ${library}/skills/foo` })
    await act('log.undo')
    expect(home.tree()).toEqual(before)
  },
)
