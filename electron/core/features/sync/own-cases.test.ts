import { expect, test } from 'vitest'
import { startTeam, type Member } from '#support/team.ts'

const EVALS = 'deploy/evals/evals.json'
const CHECKS = { outputMatches: 'ok' }

const writeEvals = (member: Member, ...prompts: string[]) =>
  member.write(EVALS, JSON.stringify({ evals: prompts.map((prompt) => ({ prompt, checks: CHECKS })) }))

async function askedAbout({ call }: Member) {
  const options = { target: 'deploy', layer: 'behavior', agent: 'claude-code' } as const
  return (await call('tests.plan', options)).unseen?.cases.map(({ prompt }) => prompt) ?? []
}

test('cases stay their author’s after a sync, and what a teammate changes is theirs', async () => {
  const [a, b] = await startTeam().pair()
  writeEvals(a, 'One', 'Two')
  a.write('deploy/in.txt', 'Mine')
  a.write('deploy/tests/behavior/file.yaml', 'prompt: Read\nfiles: [in.txt]\nchecks: { outputMatches: ok }\n')
  for (const each of [a, b]) await each.sync()
  expect([await askedAbout(a), await askedAbout(b)]).toEqual([[], ['One', 'Two', 'Read']])

  writeEvals(b, 'One', 'Changed')
  for (const each of [b, a]) await each.sync()
  expect(await askedAbout(a)).toEqual(['Changed'])
  b.write('deploy/in.txt', 'Theirs')
  for (const each of [b, a]) await each.sync()
  writeEvals(a, 'One', 'Moved here', 'Changed', 'New')
  await a.act('sync.stop')
  expect(await askedAbout(a)).toEqual(['Moved here', 'Changed', 'Read'])
})

test('a case from a teammate’s release is theirs too', async () => {
  const [a, b] = await startTeam().pair()
  writeEvals(b, 'Released')
  await b.act('releases.create', { id: 'deploy', tag: 'v1.0.0' })
  await b.act('files.delete', { id: 'deploy', path: 'evals/evals.json' })
  for (const each of [b, a]) await each.sync()
  await a.act('releases.rollback', { id: 'deploy', tag: 'v1.0.0' })
  expect(await askedAbout(a)).toEqual(['Released'])
})
