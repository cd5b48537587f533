import { cpSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { Snapshots } from '#core/foundation/db/snapshots.ts'
import { startTeam, type Member } from '#support/team.ts'

const CACHE = '.skills-manager/state/cache'

async function restingPair() {
  const team = startTeam()
  const [a, b] = await team.pair()
  for (const each of [a, b]) each.clock.now = Date.now() + 3_600_000
  await a.install('lint', 'Lint it.')
  for (const each of [a, a, b, b]) await each.sync()
  return { team, a, b }
}

/** Syncs, after checking that the plan is the one that comes of remembering nothing. */
async function syncAsFromScratch({ home, sync }: Member) {
  cpSync(home.path(CACHE), home.path('kept'), { recursive: true })
  home.delete(CACHE)
  const { plan } = await sync({ dryRun: true })
  cpSync(home.path('kept'), home.path(CACHE), { recursive: true })
  expect((await sync()).plan).toEqual(plan)
}

test('a round reads the files of no skill that has changed on neither side', async () => {
  const { a, b } = await restingPair()
  const put = vi.spyOn(Snapshots.prototype, 'put')
  const wasRead = (text: string) => put.mock.calls.some(([bytes]) => bytes.includes(text))
  await a.addCard('Drain the node')
  expect((await a.call('sync.status', {})).unpushed).toEqual(['deploy'])
  for (const each of [a, a, b]) await each.sync()
  expect([wasRead('Drain the node'), wasRead('Lint it.')]).toEqual([true, false])
  expect(await b.call('cards.list', { id: 'deploy' })).toHaveLength(1)

  // What is remembered is not believed once it is damaged.
  b.home.write(`${CACHE}/sync-round`, b.home.read(`${CACHE}/sync-round`).replace('Drain', 'Brain'))
  await b.sync()
  expect(wasRead('Lint it.')).toBe(true)
})

test('a round plans what it would plan with nothing remembered', async () => {
  const { team, a, b } = await restingPair()
  const changes: (() => unknown)[] = [
    () => a.act('skills.annotate', { ids: ['lint'], addTags: ['style'] }),
    () => a.write('lint/deep/notes.md', 'One.'),
    () => b.act('log.undo'),
    () =>
      team.tamper(() => {
        const git = (...args: string[]) => team.server.git('clone', ...args)
        git('checkout', '--quiet', '-b', 'side', 'HEAD~1')
        team.server.write('clone/skills/deploy/more.md', 'From a branch.')
        git('add', '--all')
        git('commit', '--quiet', '-m', 'Add more')
        git('merge', '--quiet', '--no-edit', '@{-1}')
      }),
    () => team.git('update-ref', 'refs/heads/main', 'main~2'),
  ]
  for (const change of changes) {
    await change()
    for (const each of [a, b]) {
      await syncAsFromScratch(each)
      await each.sync()
    }
  }
  expect(b.read('lint/deep/notes.md')).toBe('One.')
})
