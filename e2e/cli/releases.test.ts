import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { doneIfSkillSays, startModel } from '#support/models.ts'

const ENTRY = `${LIBRARY}/foo/SKILL.md`

test('a proposal is approved by hunk or edited, released, traced and rolled back', async () => {
  const { home, act, call } = startCore()
  const { ok, run, json } = cliFor(home)
  const method = (intro: string, more = '') =>
    skillText('foo', `${intro}\n\n## Principles\n\n- Be brief.${more}`)
  home.write('foo/SKILL.md', method('Intro.'))
  await act('skills.add', { source: home.path('foo') })
  await call('proposals.add', {
    id: 'foo',
    text: method('Other.', '\n- Cite sources.'),
    reason: 'Made-up facts',
  })

  const [, second] = [...ok('review').matchAll(/^@@ hunk (\w+)/gm)].map(([, key]) => key)
  expect(run('approve', 'foo', '--hunk', second, '--yes').code).toBe(2)
  ok('approve', 'foo', '--proposal', '1', '--hunk', second, '--yes')
  ok('release', 'foo', 'v1.0.0', '--notes', 'Cites')
  const released = home.read(ENTRY)
  expect(released).toMatch(/version: 1\.0\.0[^]*Intro\.[^]*Cite sources\. \(revised/)

  await call('proposals.add', { id: 'foo', replace: { from: 'Intro.', to: 'Theirs.' }, reason: 'Tone' })
  home.write('edit.md', ok('review', '--proposed', '2').replace('Theirs.', 'Mine.'))
  ok('approve', 'foo', '--proposal', '2', '--file', 'edit.md', '--yes')
  expect(home.read(ENTRY)).toContain('Mine.')

  expect(ok('history', 'foo')).toMatch(
    /iteration-3 \[v1\.0\.0\][^]*2\. Cite.*\n +added .* proposed by .*: Made-up facts/,
  )
  expect(ok('diff', 'foo', '1.0', '4')).toContain('-Intro.\n+Mine.')
  expect(run('diff', 'foo', 'v9').code).toBe(1)
  ok('rollback', 'foo', 'v1.0.0', '--yes')
  expect(home.read(ENTRY)).toBe(released)
  expect(json('releases', 'foo')).toMatchObject([{ tag: 'v1.0.0', iteration: 3, notes: 'Cites' }])
})

test('a check says its cost first, and a release that fails one is refused', async () => {
  const { home, act, call } = startCore()
  const { env, requests } = await startModel(doneIfSkillSays('foo', 'Say that it is done.'))
  const run = async (...args: string[]) => {
    const child = cliFor(home, env).start(...args)
    const [out, err, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    return { code, out, err }
  }
  await call('settings.update', { testModel: 'claude-haiku-4-5' })
  const evals = [{ id: 'finishes', prompt: 'Do it', checks: { outputMatches: 'Done' } }]
  home.write('foo/evals/evals.json', JSON.stringify({ evals }))
  await act('skills.add', { source: home.skill('foo', 'Say that it is done.') })
  const bad = skillText('foo', 'Say nothing.')
  home.write('bad.md', bad)

  expect((await run('check', 'foo', '--file', 'bad.md', '--dry-run')).out).toContain('Model calls:')
  expect(requests).toEqual([])
  expect(await run('check', 'foo', '--file', 'bad.md', '--yes')).toMatchObject({
    code: 1,
    out: expect.stringContaining('100% -> 0%  finishes (worse)'),
  })
  expect(await run('release', 'foo', 'v1', '--test', '--yes')).toMatchObject({ code: 0 })

  await act('zones.revise', { id: 'foo', text: bad, reason: 'Trying' })
  expect(await run('release', 'foo', 'v2', '--test', '--yes')).toMatchObject({
    code: 1,
    err: expect.stringContaining('failed its check'),
  })
  expect(await call('releases.list', { id: 'foo' })).toMatchObject([{ tag: 'v1' }])
})
