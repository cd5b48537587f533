import { expect } from 'vitest'
import { LIBRARY } from '#support/core.ts'
import { callHook } from '#support/hooks.ts'
import { writeRunnable } from '#support/runnable.ts'
import { posixTest } from '#support/systems.ts'
import { startTeam } from '#support/team.ts'

/** A locked look-up that answers "where is order N", with files that stay on this machine. */
async function lockedLookUp() {
  const a = startTeam().member('first')
  const write = (folder: string, description: string, pattern: string) => {
    const inputs = [{ name: 'id', type: 'integer', required: true }]
    const manifest = { description, trigger: { patterns: [`${pattern} (?<id>\\d+)`] }, inputs }
    writeRunnable(a.home, folder, { manifest, handler: `return { msg: '${description}' }` })
    return a.home.skill(folder, 'Method.', description)
  }
  await a.act('skills.add', { source: write('source/order', 'Tracks parcels.', 'where is order') })
  await a.sync()
  a.write('order/.env', 'KEY=1\n')
  a.write('order/__pycache__/tool.pyc', 'Compiled')
  await a.act('runnables.trust', { id: 'order' })
  const cwd = a.home.mkdir('app')
  await a.link(['order'], ['cursor'], { project: cwd })
  await a.act('projects.pin', { path: cwd, confirm: true })
  const change = async () => {
    write(`${LIBRARY}/order`, 'Tracks parcels by lorry.', 'find lorry')
    await a.call('app.scan', {})
    const text = `${a.read('order/SKILL.md')}More.\n`
    await a.act('zones.revise', { id: 'order', text, reason: 'Why' })
  }
  return { a, cwd, change }
}

posixTest('requests go by the locked manifest, whose code was trusted before the lock', async () => {
  const { a, cwd, change } = await lockedLookUp()
  await change()
  const routed = async (text: string, where: string) => [
    (await a.call('runnables.route', { text, cwd: where })).decision,
    (await a.call('agents.route', { text, cwd: where })).decision,
  ]
  expect(await routed('find lorry 7', a.home.mkdir('other'))).toEqual(['run', 'run'])
  expect(await routed('find lorry 7', cwd)).toEqual(['none', 'none'])
  const check = async () => {
    expect(await routed('where is order 7', cwd)).toEqual(['run', 'run'])
    const locked = { output: { msg: 'Tracks parcels.' } }
    expect((await a.call('runnables.ask', { text: 'where is order 7', cwd })).result).toMatchObject(locked)
    expect(await a.call('runnables.run', { id: 'order', input: { id: 7 }, cwd })).toMatchObject(locked)
    const described = { description: 'Tracks parcels.' }
    expect((await a.call('agents.runnables', { cwd })).runnables).toMatchObject([{ manifest: described }])
    expect(await a.call('agents.search', { text: 'tracks parcels', limit: 5, cwd })).toMatchObject([
      described,
    ])
    expect((await a.call('agents.top', { cwd })).skills).toMatchObject([described])
  }
  await check()
  a.home.delete(`${LIBRARY}/order/manifest.yaml`)
  a.write(
    'order/SKILL.md',
    a.read('order/SKILL.md').replace('---\n', '---\ndisable-model-invocation: true\n'),
  )
  await a.call('app.scan', {})
  await check()

  const guard = 'app/.cursor/skills/order/.gitignore'
  a.home.write(guard, `${a.home.read(guard)}anything else\n`)
  expect(await a.call('runnables.run', { id: 'order', input: { id: 7 }, cwd })).toMatchObject({
    error: 'untrusted',
  })
})

posixTest('the prompt hook suggests, offers and runs the locked version', async () => {
  const { a, cwd, change } = await lockedLookUp()
  await a.act('connections.connect', { tool: 'claude-code' })
  await a.act('runnables.onPrompt', { id: 'order', allowed: true })
  await change()
  const told = (prompt: string) =>
    JSON.stringify(
      callHook(a.home, 'claude-code', { hook_event_name: 'UserPromptSubmit', prompt, cwd }).reply ?? '',
    )
  expect(told('Track my order parcels')).toContain(
    `order: Tracks parcels. (${a.home.path('app/.cursor/skills/order')}`,
  )
  expect(told('find lorry 7')).not.toMatch(/run_order|skill_result/)
  a.home.delete(`${LIBRARY}/order/manifest.yaml`)
  await a.call('app.scan', {})
  expect(told('where is order 7')).toMatch(/<skill_result>.*Tracks parcels\./)
})
