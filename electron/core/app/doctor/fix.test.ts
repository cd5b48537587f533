import { renameSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'

test('the links of a project whose disk is away are still ours when it is back', async () => {
  const { home, act, call } = startCore()
  const project = home.mkdir('disk/shop')
  await act('skills.add', { source: home.skill('source/foo') })
  await act('presets.create', { name: 'p', ids: ['foo'] })
  await act('targets.apply', { presets: ['p'], tools: ['cursor'], project })

  renameSync(home.path('disk'), home.path('away'))
  const problems = (await call('doctor.check', {})).filter(({ severity }) => severity !== 'ok')
  expect(problems).toMatchObject([{ said: { code: 'doctor.projectGone' } }])
  expect(await call('doctor.fix', {})).toMatchObject({ status: 'unchanged' })

  renameSync(home.path('away'), home.path('disk'))
  await act('targets.unapply', { tools: ['cursor'], project })
  expect(home.list('disk/shop/.cursor/skills')).toEqual([])
})
