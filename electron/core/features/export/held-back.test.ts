import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal } from '#support/core.ts'
import { writeRunnable } from '#support/runnable.ts'
import { startTeam } from '#support/team.ts'

const CARD = 'deploy/references/lesson-merger-talks.md'
const INDEX = 'deploy/references/LESSONS.md'

async function withCards() {
  const team = startTeam()
  const a = team.member('first')
  await a.addSkills('deploy')
  for (const title of ['Drain first', 'Merger talks']) await a.addCard(title)
  return { team, a }
}

test.each([
  ['ignored', 'deploy/.gitignore', 'lesson-merger-*\n'],
  ['held back', CARD, '# Merger talks\n\nDB_PASSWORD=Tundra-41xQzk\n'],
  ['retitled by hand', CARD, '# Talks\n'],
])('the title of a card that is %s is neither exported nor pushed', async (_, path, text) => {
  const { team, a } = await withCards()
  a.write(path, text)
  await a.act('skills.export', { ids: ['deploy'], to: a.home.path('out'), format: 'folder' })
  await a.sync()
  for (const list of [a.home.read(`out/skills/${INDEX}`), team.show(`skills/${INDEX}`)]) {
    expect(list).toContain('Drain first')
    expect(list).not.toContain('Merger talks')
  }
})

test('an ignored list of cards is not pushed', async () => {
  const { team, a } = await withCards()
  a.write('deploy/.gitignore', 'LESSONS.md\n')
  await a.sync()
  await a.addCard('Later')
  await a.sync()
  expect(team.files()).toContain(`skills/${CARD}`)
  expect(team.files()).not.toContain(`skills/${INDEX}`)
})

test('a canary that is running or withdrawn is neither exported nor pinned', async () => {
  const a = startTeam().member('first')
  const id = 'deploy'
  const write = (path: string, version: string) =>
    writeRunnable(a.home, path, { handler: `return { msg: '${version}' }`, manifest: { version } })
  const release = async (version: string, canary: boolean) => {
    write(`${LIBRARY}/deploy`, version)
    await a.act('runnables.trust', { id })
    await a.act('releases.create', { id, tag: `v${version}`, canary })
  }
  const project = a.home.mkdir('project')
  const exporting = () => a.act('skills.export', { ids: [id], to: a.home.path('out'), format: 'folder' })
  const pinning = async () =>
    codesOf((await a.call('projects.pin', { path: project, confirm: true })).plan.failures)
  await a.act('skills.add', { source: write('source/deploy', '1.0.0') })
  await release('1.0.0', false)
  await a.sync()
  await a.link([id], ['claude-code'], { project })

  await release('1.1.0', true)
  await expect(exporting()).rejects.toMatchObject(refusal('canary.holdRunning'))
  expect(await pinning()).toEqual(['canary.holdRunning'])
  await a.act('trials.withdraw', { id })
  await expect(exporting()).rejects.toMatchObject(refusal('canary.holdWithdrawn'))
  expect(await pinning()).toEqual(['canary.holdWithdrawn'])

  await release('1.2.0', true)
  await a.act('trials.promote', { id })
  await a.sync()
  expect([(await exporting()).failures, await pinning()]).toEqual([[], []])
})
