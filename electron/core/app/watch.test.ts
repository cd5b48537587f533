import fs from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Job } from '#core/foundation/base/job.ts'
import { readGrowth } from '#core/services/usage/ingest.ts'
import { recordHookUse } from '#core/services/usage/live.ts'
import { MAX_WATCHED_FOLDERS, TranscriptWatch } from '#core/services/usage/transcript-watch.ts'
import { capturedRecords, jsonLines, writeClaudeTurn } from '#support/captures.ts'
import { LIBRARY, NOW, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { watchLibrary } from './watch.ts'

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 10_000, interval: 50 })

test('outside edits, new folders and other processes all reach an open app', async () => {
  const { home, core, call, addSkills, link } = startCore()
  await addSkills('foo')
  await link(['foo'], ['claude-code'])
  const onChange = vi.fn()
  const watching = watchLibrary(core, onChange)
  onTestFinished(watching.stop)

  // The watcher takes a moment to start, so the first edit is repeated until it is seen.
  await eventually(async () => {
    home.write('.claude/skills/foo/SKILL.md', skillText('foo', 'Edited by an agent.'))
    expect(await call('skills.list', {})).toMatchObject([{ protection: 'changed' }])
  })

  home.write(`${LIBRARY}/foo/references/lesson-new.md`, '# New')
  await eventually(async () =>
    expect(await call('history.diff', { id: 'foo' })).toMatchObject([{ path: 'references/lesson-new.md' }]),
  )

  home.mkdir('.claude/skills/slow')
  home.skill(`${LIBRARY}/dropped`)
  await eventually(async () => expect(await call('skills.list', {})).toHaveLength(2))
  home.skill('.claude/skills/slow')
  await eventually(async () => expect(await call('skills.list', {})).toHaveLength(3))

  onChange.mockClear()
  await startCore(home).act('skills.rate', { id: 'foo', rating: 'good' })
  await eventually(() => expect(onChange).toHaveBeenCalled())
})

const LOAD = { tool: 'Skill', input: { skill: 'alpha' } }

/** An open app whose scans do nothing, so that only the live paths can bring a use in. */
async function openApp() {
  const { home, core, call, addSkills } = startCore()
  await addSkills('alpha')
  const scans = vi.fn()
  const watching = watchLibrary({ ...core, call: scans }, () => {})
  onTestFinished(watching.stop)
  await eventually(() => expect(scans).toHaveBeenCalled())
  const expectUses = (uses: number) =>
    eventually(async () =>
      expect(await call('skills.list', {})).toMatchObject([{ signals: { usage: { raw: uses } } }]),
    )
  return { home, expectUses }
}

test("a client's first session, a new project and a grown transcript reach an open app", async () => {
  const { home, expectUses } = await openApp()
  const first = writeClaudeTurn(home, NOW, [LOAD])
  await expectUses(1)

  const elsewhere = startCore().home
  const turn = () => fs.readFileSync(writeClaudeTurn(elsewhere, NOW, [LOAD]))
  fs.appendFileSync(first, turn())
  await expectUses(2)
  home.write('.claude/projects/new/session/subagents/agent.jsonl', turn())
  await expectUses(3)

  home.delete('.claude/projects/new')
  home.write('.claude/projects/new/again.jsonl', turn())
  await expectUses(4)
})

test("a hook's use is ranked in an open app", async () => {
  const { home, expectUses } = await openApp()
  const hook = startCore(home).context
  for (const uses of [1, 2]) {
    for (const payload of capturedRecords(home, 'hooks/claude-code-skill-tool.jsonl'))
      recordHookUse(hook, 'claude-code', {
        ...payload,
        prompt_id: `turn-${uses}`,
        tool_use_id: `call-${uses}`,
      })
    await expectUses(uses)
  }
})

test('growth that holds no event writes nothing', async () => {
  const { home, context, call } = startCore()
  const path = writeClaudeTurn(home, NOW, [LOAD])
  await call('app.scan', {})
  const version = context.db.version()
  fs.appendFileSync(
    path,
    jsonLines([{ type: 'user', uuid: 'u', timestamp: new Date(NOW), message: { content: 'Go on' } }]),
  )
  expect(await readGrowth(context, [path])).toBe(false)
  expect(context.db.version()).toBe(version)
})

test('only the latest folders are watched, and a full scan brings back one that is busy again', async () => {
  const { home, context, call } = startCore()
  const files = Array.from({ length: 2 * MAX_WATCHED_FOLDERS }, (_, index) => {
    const file = home.write(`.claude/projects/${index}/session.jsonl`, '')
    fs.utimesSync(home.path(`.claude/projects/${index}`), index, index)
    return file
  })
  const watch = new TranscriptWatch(context)
  onTestFinished(() => watch.close())
  watch.poll()
  watch.takeGrown()
  const grow = async (...paths: string[]) => {
    for (const path of paths) fs.appendFileSync(path, '{}\n')
    await eventually(() => expect(watch.poll()).toBe(true))
    return watch.takeGrown()
  }

  const [oldest, newest] = [files[0], files[files.length - 1]]
  expect(await grow(oldest, newest)).toEqual([newest])
  await call('app.scan', {})
  watch.followLatest()
  expect(await grow(oldest)).toEqual([oldest])
})

test('a sweep gives way to a change, which would otherwise wait for all of it', async () => {
  const { core, act, addSkills } = startCore()
  await addSkills('alpha')
  const outcomes: string[] = []
  // Stands for a scan of a library that is too large to finish.
  const endlessScan = (_name, { quick }, options) =>
    quick ||
    core.context.lock.hold(new Job(), async () => {
      outcomes.push('sweeping')
      for (const job = new Job(options); ;) await job.step('skills', 0, 1)
    })
  const watching = watchLibrary({ ...core, call: endlessScan }, () => {})
  onTestFinished(watching.stop)
  watching.sweep()
  await eventually(() => expect(outcomes).toEqual(['sweeping']))
  await act('skills.rate', { id: 'alpha', rating: 'good' })
})
