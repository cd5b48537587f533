import { expect, onTestFinished, test, vi } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'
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
