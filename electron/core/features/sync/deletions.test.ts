import { renameSync, truncateSync } from 'node:fs'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY } from '#support/core.ts'
import { writeRunnable } from '#support/runnable.ts'
import { startTeam, type Member } from '#support/team.ts'

const CARD = 'deploy/references/lesson-drain-first.md'
const GUIDE = 'deploy/references/guide.md'

/** Two homes whose `deploy` has a guide, and a card by the second. */
async function withFiles() {
  const team = startTeam()
  const [a, b] = await team.pair()
  b.write(GUIDE, 'Precious.\n')
  await b.addCard('Drain first')
  for (const each of [b, a]) await each.sync()
  return { team, a, b }
}

test.each([CARD, GUIDE])('the deletion of %s waits in Review, and holds up nothing else', async (path) => {
  const { team, a, b } = await withFiles()
  await a.act('files.delete', { id: 'deploy', path: path.replace('deploy/', '') })
  a.write('deploy/ports.md', '80\n')
  expect(codesOf((await a.sync()).plan.notices)).toContain('notice.syncPushDeletion')
  await b.revise('Keep logs.', 'Keep logs for a week.')
  for (let time = 0; time < 2; time++)
    expect(codesOf((await b.sync()).plan.notices)).toContain('notice.syncRemovalWaits')
  expect([b.has(path), b.has('deploy/ports.md')]).toEqual([true, true])
  expect(team.show('skills/deploy/SKILL.md')).toContain('a week')
  expect(team.files()).not.toContain(`skills/${path}`)
  expect(await b.waiting()).toMatchObject([{ author: 'first', diffs: [{ status: 'removed' }] }])

  await b.reject()
  expect([(await b.sync()).status, b.has(path)]).toEqual(['unchanged', true])
  await b.act('log.undo')
  expect(codesOf((await b.accept()).consents)).toContain('consent.syncRemoveFiles')
  expect([b.has(path), (await b.sync()).status]).toEqual([false, 'unchanged'])
})

test('removing a skill says so if the removal will reach the team', async () => {
  const { a, b } = await withFiles()
  await a.install('diary')
  await b.sync({ share: { presets: [] } })
  const noticesOf = async (member: Member, id: string) =>
    codesOf((await member.call('skills.remove', { ids: [id] })).plan.notices)
  expect(await noticesOf(a, 'deploy')).toEqual(['notice.removesShared'])
  expect([await noticesOf(a, 'diary'), await noticesOf(b, 'deploy')]).toEqual([[], []])
})

test('a Git LFS pointer in place of a real file waits in Review', async () => {
  const { team, a } = await withFiles()
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'7'.repeat(64)}\nsize 10\n`
  team.tamper(() => team.server.write(`clone/skills/${GUIDE}`, pointer))
  await a.sync()
  expect([a.read(GUIDE), (await a.waiting()).length]).toEqual(['Precious.\n', 1])
})

test('retiring a card and moving a file ask nothing', async () => {
  const { a, b } = await withFiles()
  await a.act('cards.edit', { id: 'deploy', slug: 'drain-first', card: { problem: 'No longer' } })
  await a.act('cards.retire', { id: 'deploy', slug: 'drain-first' })
  renameSync(a.home.path(LIBRARY, GUIDE), a.home.path(LIBRARY, 'deploy/manual.md'))
  for (const each of [a, b]) await each.sync({ confirm: false })
  expect([await b.waiting(), b.home.tree(LIBRARY)]).toEqual([[], a.home.tree(LIBRARY)])
})

const OUT_OF_REACH: Record<string, (member: Member) => void> = {
  'has grown too large': ({ home }) => truncateSync(home.path(LIBRARY, GUIDE), 51_000_000),
  'is in a folder that became a link to another disk': ({ home }) => {
    renameSync(home.path(LIBRARY, 'deploy/references'), home.path('disk'))
    home.link(`${LIBRARY}/deploy/references`, home.path('disk'))
  },
  'is in a folder that became a Python environment': ({ write }) => write('deploy/references/pyvenv.cfg', ''),
  'was moved, and is held back': ({ home, write }) => {
    home.delete(`${LIBRARY}/${GUIDE}`)
    write('deploy/guide.md', `Precious.\n${home.path('notes')}\n`)
  },
  'is in a skill whose folder is away': ({ home }) =>
    renameSync(home.path(LIBRARY, 'deploy'), home.path('away')),
}

test.each(Object.keys(OUT_OF_REACH))('a file that %s is not pushed as a deletion', async (how) => {
  const { team, a } = await withFiles()
  OUT_OF_REACH[how]?.(a)
  await a.call('app.scan', {})
  await a.sync()
  expect(team.show(`skills/${GUIDE}`)).toBe('Precious.\n')
  expect(team.files()).toContain(`skills/${CARD}`)
})

test("a rollback keeps later cards, and asks before it takes back a teammate's work", async () => {
  const { team, a, b } = await withFiles()
  const rollback = (input = {}) => a.call('history.rollback', { id: 'deploy', iteration: 1, ...input })
  expect((await rollback()).plan.consents).toEqual([
    { code: 'rollback.othersWork', params: { authors: 'second', files: 'references/guide.md' } },
  ])
  await rollback({ confirm: true })
  for (const each of [a, b]) await each.sync()
  expect([a.has(CARD), a.has(GUIDE), b.has(CARD), b.has(GUIDE)]).toEqual([true, false, true, true])
  expect(team.files()).toContain(`skills/${CARD}`)

  expect(codesOf((await rollback({ exact: true })).plan.consents)).toContain('release.cardsGoBack')
  await rollback({ exact: true, confirm: true })
  for (const each of [a, b]) await each.sync()
  expect([a.has(CARD), b.has(CARD)]).toEqual([false, true])
})

test('a canary reaches the team only once it is promoted, while its cards do', async () => {
  const team = startTeam()
  const a = team.member('first')
  const id = 'deploy'
  const write = (path: string, version: string) =>
    writeRunnable(a.home, path, { handler: `return { msg: 'code ${version}' }`, manifest: { version } })
  const release = async (version: string, canary = false) => {
    await a.act('runnables.trust', { id })
    await a.act('releases.create', { id, tag: `v${version}`, canary })
  }
  await a.act('skills.add', { source: write('source/deploy', '1.0.0') })
  await release('1.0.0')
  await a.sync()

  write(`${LIBRARY}/deploy`, '1.1.0')
  await release('1.1.0', true)
  await a.addCard('Drain first')
  expect(codesOf((await a.sync()).plan.notices)).toContain('notice.syncCanary')
  await a.act('trials.withdraw', { id })
  await a.sync()
  expect(team.files()).toContain(`skills/${CARD}`)
  expect(team.git('log', '-p', 'main')).not.toContain('code 1.1.0')
  const other = startTeam()
  await a.sync({ remote: other.url, share: { all: true } })
  expect(other.git('for-each-ref')).toBe('')

  write(`${LIBRARY}/deploy`, '1.2.0')
  await release('1.2.0', true)
  await a.act('trials.promote', { id })
  await a.sync({ share: { all: true } })
  expect(team.git('log', '-p', 'main')).toContain('code 1.2.0')

  write(`${LIBRARY}/deploy`, '1.3.0')
  await a.sync()
  await release('1.3.0', true)
  await a.act('trials.withdraw', { id })
  expect(codesOf((await a.sync()).plan.notices)).toEqual(['notice.syncCanaryShipped'])
})
