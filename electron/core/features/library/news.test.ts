import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Job } from '#core/foundation/base/job.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { rescanLibrary } from '#core/kernel/reading/rescan.ts'
import { CARD, LIBRARY, startCore } from '#support/core.ts'
import { planAddProject } from './projects.ts'

function start() {
  const core = startCore()
  const entries = async () => {
    await core.call('app.scan', {})
    return core.call('news.list', {})
  }
  const news = async () =>
    Object.fromEntries((await entries()).map(({ key, skills }) => [key, skills.map(({ id }) => id)]))
  const markSeen = (shown: { key: string; at: number }[]) =>
    core.call('news.markSeen', { entries: shown.map(({ key, at }) => ({ key, at })) })
  return { ...core, entries, news, markSeen }
}

test('what the first scan finds is no news, and all that an installer adds later is one entry', async () => {
  const { home, act, entries, news } = start()
  home.skill('.claude/skills/old')
  expect(await news()).toEqual({})

  const ids = Array.from({ length: 200 }, (_, index) => `new-${index + 100}`)
  for (const id of ids.slice(1)) home.skill(`.claude/skills/${id}`)
  home.skill(`${LIBRARY}/new-100`)
  expect(await news()).toEqual({ added: ids })
  expect((await entries())[0]?.folders).toEqual([home.path('.claude/skills'), home.path(LIBRARY)])

  await act('skills.adopt', { ids: ids.slice(2) })
  expect(await news()).toEqual({ added: ['new-100', 'new-101'] })
})

test('our own operations and their undos are no news', async () => {
  const { home, act, addSkills, link, news } = start()
  home.skill('.claude/skills/found')
  home.skill('work/.claude/skills/local')
  await news()
  await addSkills('ours')
  await link(['ours'], ['claude-code'])
  for (const [name, input] of [
    ['skills.create', { name: 'made' }],
    ['cards.add', { id: 'ours', card: CARD }],
    ['skills.adopt', {}],
    ['skills.adopt', { project: home.path('work') }],
    ['skills.remove', { ids: ['ours'] }],
    ['skills.eject', {}],
  ] as const) {
    await act(name, input)
    expect(await news(), name).toEqual({})
    await act('log.undo')
    expect(await news(), `undoing ${name}`).toEqual({})
  }
})

test('an edit to one copy is a change to that copy alone, whichever it is', async () => {
  for (const tool of ['.claude', '.cursor']) {
    const { home, entries, list } = start()
    for (const each of ['.claude', '.cursor']) home.skill(`${each}/skills/twin`)
    await entries()
    const path = home.skill(`${tool}/skills/twin`, 'Edited.')
    const id = (await list()).find((skill) => skill.path === path)?.id
    expect(await entries()).toMatchObject([{ event: 'changed', skills: [{ id, adoptable: true }] }])
  }
})

test('a skill that vanishes is news, and changes that cancel out are not', async () => {
  const { home, news } = start()
  for (const name of ['lost', 'reinstalled', 'updated', 'restored']) home.skill(`.claude/skills/${name}`)
  await news()
  for (const name of ['lost', 'reinstalled', 'updated']) home.delete(`.claude/skills/${name}`)
  home.skill('.claude/skills/passing')
  home.skill('.claude/skills/restored', 'Edited.')
  expect(await news()).toEqual({
    changed: ['restored'],
    gone: ['lost', 'reinstalled', 'updated'],
    added: ['passing'],
  })

  for (const name of ['reinstalled', 'restored']) home.skill(`.claude/skills/${name}`)
  home.skill('.claude/skills/updated', 'Version 2.')
  home.delete('.claude/skills/passing')
  expect(await news()).toEqual({ changed: ['updated'], gone: ['lost'] })
})

test("a plugin's new version names only the skills that it changed", async () => {
  const { home, news } = start()
  const install = (version: string, skills: Record<string, string>) => {
    const folder = `.claude/plugins/cache/market/kit/${version}`
    for (const [name, body] of Object.entries(skills)) home.skill(`${folder}/skills/${name}`, body)
    const plugins = { 'kit@market': [{ installPath: home.path(folder) }] }
    home.write('.claude/plugins/installed_plugins.json', JSON.stringify({ version: 2, plugins }))
  }
  install('1.0', { same: 'Same.', better: 'Old.', dropped: 'Dropped.' })
  await news()
  install('2.0', { same: 'Same.', better: 'New.', extra: 'Extra.' })
  expect(await news()).toEqual({
    'gone kit': ['kit:dropped'],
    'added kit': ['kit:extra'],
    'updated kit': ['kit:better'],
  })
})

test('edits to a library skill add up and can be reverted, and what waits for a decision is not repeated', async () => {
  const { home, act, call, addSkills, entries, news } = start()
  await addSkills('open', 'guarded', 'lost', 'scripted')
  await act('zones.protect', { id: 'open', protect: false, reason: 'A draft' })
  home.skill(`${LIBRARY}/open`, 'First edit.')
  home.skill(`${LIBRARY}/guarded`, 'Edited.')
  home.write(`${LIBRARY}/scripted/run.sh`, 'echo')
  home.delete(`${LIBRARY}/lost`)
  expect(await news()).toEqual({ changed: ['open', 'scripted'] })
  expect((await call('review.list', {})).map(({ skill }) => skill)).toEqual(['guarded', 'lost'])

  home.skill(`${LIBRARY}/open`, 'The second edit.')
  expect((await entries())[0]?.skills[0]).toMatchObject({ id: 'open', iterations: { from: 1, to: 3 } })
  await act('history.rollback', { id: 'open', iteration: 1 })
  expect(await news()).toEqual({ changed: ['scripted'] })
})

test('marking an entry as seen leaves the others, and what has joined it since it was shown', async () => {
  const { home, clock, entries, news, markSeen } = start()
  home.skill('.claude/skills/old')
  await news()
  home.delete('.claude/skills/old')
  home.skill('.claude/skills/first')
  const shown = await entries()
  clock.now += 1000
  home.skill('.claude/skills/second')
  await news()
  expect(await markSeen(shown.filter(({ event }) => event === 'added'))).toEqual({ seen: 1 })
  expect(await news()).toEqual({ gone: ['old'], added: ['second'] })
})

test('a changed script is news, in a skill of its own, in one of two copies and in a plugin', async () => {
  const { home, news } = start()
  const plugins = { 'kit@market': [{ installPath: home.path('kit') }] }
  home.write('.claude/plugins/installed_plugins.json', JSON.stringify({ version: 2, plugins }))
  const edited = ['.claude/skills/alone', '.cursor/skills/twin', 'kit/skills/tool']
  const unedited = ['.claude/skills/twin', '.claude/skills/rewritten']
  const write = (folders: string[], text: string) =>
    folders.map((folder) => home.write(`${folder}/run.sh`, text))
  for (const folder of [...edited, ...unedited]) home.skill(folder)
  write([...edited, ...unedited], 'echo one')
  await news()
  write(edited, 'echo two')
  write(unedited, 'echo one')
  expect(await news()).toEqual({ changed: ['alone', 'twin@cursor'], 'updated kit': ['kit:tool'] })
  write(['.claude/skills/alone', 'kit/skills/tool'], 'echo one')
  expect(await news()).toEqual({ changed: ['twin@cursor'] })
})

test('a scan that is interrupted at any step leaves its news to the next', async () => {
  for (let last = 0, isCut = true; isCut; last++) {
    const { home, context, news } = start()
    for (const name of ['lost', 'edited']) home.skill(`.claude/skills/${name}`)
    await news()
    home.delete('.claude/skills/lost')
    home.skill('.claude/skills/edited', 'Edited.')
    home.skill(`${LIBRARY}/new`)
    let steps = 0
    const job = new Job()
    job.step = async () => {
      if (steps++ === last) throw new Error('Interrupted')
    }
    isCut = await rescanLibrary({ ...context, job }, 'quick').then(
      () => false,
      () => true,
    )
    expect(await news(), `step ${last}`).toEqual({ gone: ['lost'], changed: ['edited'], added: ['new'] })
  }
})

test('what an operation did just before a crash is no news, and what happened after it is', async () => {
  const { home, context, news } = start()
  for (const folder of ['.claude/skills/lost', 'work/.claude/skills/local']) home.skill(folder)
  await news()
  const lifecycle = { ...(await context.loadLifecycle()), afterCommit: async () => {} }
  await runOperation({ ...context, loadLifecycle: async () => lifecycle }, {}, (draft) =>
    planAddProject(draft, { path: home.path('work') }),
  )
  // File times are coarser than the clock.
  await setTimeout(30)
  home.delete('.claude/skills/lost')
  home.skill('.claude/skills/later')
  expect(await news()).toEqual({ gone: ['lost'], added: ['later'] })
})
