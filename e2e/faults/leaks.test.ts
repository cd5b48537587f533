import fs from 'node:fs'
import { unzipSync } from 'fflate'
import { expect, onTestFinished, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { LIBRARY } from '#support/core.ts'
import { Home, skillText } from '#support/home.ts'
import { mcpClient } from '#support/mcp.ts'
import { startModel, type ModelRequest } from '#support/models.ts'
import { scriptedOptimizer } from '#support/optimizer.ts'
import {
  filesIn,
  HARMLESS,
  leaksIn,
  leaksUnder,
  METHOD,
  PASSWORD,
  plant,
  PLANTED,
  STEM,
  TOKEN,
} from '#support/planted-secrets.ts'
import { startWeb } from '#support/web.ts'

test('no secret is pushed, exported, pinned or searched for', async () => {
  const web = await startWeb()
  onTestFinished(web.close)
  const { home, cli, run } = plant(web.env)
  home.write(`${LIBRARY}/shop/.gitignore`, 'profile/\n')
  home.write(`${LIBRARY}/shop/profile/state`, STEM)
  home.git('team.git', 'init', '--quiet', '--bare')
  home.mkdir('project/.claude')
  cli.ok('set', 'shop', '--tag', 'web', TOKEN)
  cli.ok('preset', 'create', 'daily', 'shop', 'deploy')
  cli.ok('preset', 'create', TOKEN, 'shop')
  home.write('new.md', skillText('shop', 'Sell more.'))
  cli.ok('revise', 'shop', '--file', 'new.md', '--reason', `Now ${PASSWORD}`, '--yes')

  const said = [
    await run('sync', '--remote', home.path('team.git'), '--all', '--yes'),
    await run('sync', '--json'),
  ]
  expect(home.git('team.git', 'ls-tree', '-r', '--name-only', 'HEAD').trim().split('\n')).toEqual([
    'meta/shop.json',
    'presets/daily.json',
    'skills-manager.json',
    'skills/shop/.gitignore',
    'skills/shop/SKILL.md',
    'skills/shop/config/sample.json',
  ])
  expect(leaksIn(home.git('team.git', 'cat-file', '--batch-all-objects', '--batch'))).toEqual([])

  for (const to of ['out/folder', 'out/all.zip'])
    said.push(await run('export', '--preset', 'daily', '--to', to))
  said.push(
    await run('export', 'shop', '--to', 'out/shop.skill'),
    await run('export', 'deploy', '--to', 'out/no.zip'),
  )
  expect(home.list('out')).toEqual(['all.zip', 'folder', 'shop.skill'])
  const kept = ['shop/.gitignore', 'shop/SKILL.md', 'shop/config/sample.json']
  expect(filesIn(home.path('out/folder/skills'))).toEqual(kept)
  expect(leaksUnder(home.path('out/folder'))).toEqual([])
  for (const name of ['all.zip', 'shop.skill']) {
    const files = unzipSync(fs.readFileSync(home.path('out', name)))
    expect(Object.keys(files).filter((path) => !path.endsWith('/'))).toEqual(kept)
    expect(Object.values(files).flatMap(leaksIn)).toEqual([])
  }

  said.push(await run('discover', `why does ${TOKEN} fail`), await run('secrets', '--json'))
  await run('discover', 'deploy')
  expect(web.requests.map(({ url }) => url)).toEqual(['/api/search?q=deploy&limit=50'])
  expect(leaksIn(said)).toEqual([])
})

/** Plays every part. As an agent it reads each planted file, and answers with all that it saw. */
function nosyModel({ system, prompt, tools, messages }: ModelRequest) {
  if (system.includes('skill router'))
    return { skill: prompt.includes('"request":"deploy') ? 'deploy' : null }
  if (system.includes('numbered assertions'))
    return { grades: [{ number: 1, evidence: prompt, passed: true }] }
  if (!tools.includes('Read')) return { reasoning: prompt.slice(0, 300), winner: 'tie' }
  const seen = messages.filter(({ role }) => role === 'tool').map(({ content }) => content)
  if (!tools.includes('Skill')) return { text: 'I have no skill.' }
  if (seen.length === 0) return { toolCall: { name: 'Skill', input: { skill: 'deploy' } } }
  const path = Object.keys({ ...HARMLESS, ...PLANTED })[seen.length - 1]
  const folder = /\S*\/deploy\b/.exec(seen[0])?.[0]
  return path
    ? { toolCall: { name: 'Read', input: { file_path: `${folder}/${path}` } } }
    : { text: seen.join('\n') }
}

test('no secret reaches a model or a report, and an optimised skill keeps its own', async () => {
  const { env, requests } = await startModel(scriptedOptimizer({ otherwise: nosyModel }))
  const { home, cli, run } = plant(env)
  const prompts = [`deploy with ${TOKEN}`, `cook with password=${PASSWORD}`]
  const cases = prompts.map((query, index) => ({ query, should_trigger: index === 0 }))
  home.write(`${LIBRARY}/deploy/evals/trigger_cases.json`, JSON.stringify(cases))
  home.write(`${LIBRARY}/shop/evals/trigger_cases.json`, '[{"query":"sell","should_trigger":true}]')
  const task = {
    prompt: prompts[0],
    files: ['config/db.yaml', '.pgpass'],
    assertions: [`It uses ${PASSWORD}`],
  }
  home.write(`${LIBRARY}/deploy/evals/evals.json`, JSON.stringify({ evals: [task] }))
  cli.ok('note', 'deploy', `It failed with ${TOKEN}, and then with ${PASSWORD}`)
  home.write('new.md', home.read(`${LIBRARY}/deploy/SKILL.md`).replace('Deploys the', 'Ships the'))

  const simulated = ['--simulated', '--max-turns', '40', '--yes']
  const said = []
  for (const command of [
    ['test', 'trigger', 'deploy', '--junit', 'reports/trigger.xml'],
    ['test', 'trigger', 'shop', '--json'],
    ['test', 'behavior', 'deploy', ...simulated, '--json', '--junit', 'reports/behavior.xml'],
    ['test', 'benchmark', 'deploy', ...simulated, '--repeats', '1', '--json'],
    ['test', 'all', 'deploy', ...simulated, '--repeats', '1', '--junit', 'reports/all.xml'],
    ['test', 'gen', 'deploy', '--json'],
    ['check', 'deploy', '--file', 'new.md', '--json', '--yes'],
    ['release', 'deploy', 'v1', '--test', '--yes'],
    ['distill', 'deploy', '--yes'],
    ['optimize', 'deploy', '--json', '--yes'],
  ]) {
    const before = requests.length
    said.push(await run(...command, '--model', 'claude-haiku-4-5'))
    expect(requests.length, said.at(-1)).toBeGreaterThan(before)
    expect(leaksIn(requests.slice(before).map(({ body }) => body)), command.join(' ')).toEqual([])
  }
  expect(JSON.stringify(requests)).toMatch(/SMTP_PASSWORD=SECRET_\d+_HIDDEN/)

  said.push(await run('optimize', 'list', '--json'), await run('test', 'history', 'deploy', '--json'))
  said.push(await run('lint', 'deploy', '--json'))
  expect(leaksIn(said)).toEqual([])
  expect(filesIn(home.path('reports'))).toHaveLength(3)
  expect(leaksUnder(home.path('reports'))).toEqual([])
  const reports = home.path('.skills-manager/state/tests')
  expect(filesIn(reports).join()).toMatch(/^(?=.*benchmark\.json)(?=.*report\.md)(?=.*optimize\.md)/)
  expect(leaksUnder(reports)).toEqual([])

  const proposal = cli.json('review').find(({ kind }) => kind === 'proposal')
  expect(proposal.diff.after).toContain(METHOD)
}, 300_000)

test('the MCP server serves no secret, and puts it back in a proposal', async () => {
  const { home, cli } = plant()
  const server = cli.start('mcp')
  onTestFinished(() => void server.kill())
  const { initialize, tool } = mcpClient(server)
  await initialize()

  const loaded = await tool('load_skill', { id: 'deploy' })
  const replies = [loaded, await tool('search_skills', { query: 'deploy the shop' })]
  for (const file of Object.keys(PLANTED)) replies.push(await tool('load_skill', { id: 'deploy', file }))
  expect(leaksIn(replies)).toEqual([])
  expect(JSON.stringify(replies)).toContain('SMTP_PASSWORD=[hidden]')

  const [served] = /^---[^]*Restart\./m.exec(loaded.content[0].text)
  await tool('propose_change', { id: 'deploy', reason: 'Shorter', text: `${served} Then rest.\n` })
  const [line] = /Log in as .*/.exec(served)
  await tool('propose_change', {
    id: 'deploy',
    reason: 'Kinder',
    old_text: line,
    new_text: `${line} Please.`,
  })
  const live = home.read(`${LIBRARY}/deploy/SKILL.md`)
  const proposals = cli.json('review').filter(({ kind }) => kind === 'proposal')
  expect(proposals.map(({ diff }) => diff.after.replace(/ Then rest\.| Please\./, ''))).toEqual([live, live])
})

test('a false alarm is cleared for one value, and can be revoked', () => {
  const home = new Home()
  const { ok, json, run } = cliFor(home)
  home.skill('source/shop')
  home.write('source/shop/db.json', '{"password":"demo-shop","secret":"Kq7-real-91"}')
  home.write('source/shop/.npmrc', 'fund=false\n')
  ok('add', 'source', '--yes')
  const exported = (to: string) => (ok('export', 'shop', '--to', to), filesIn(home.path(to, 'skills/shop')))

  expect(ok('secrets')).toMatch(
    /shop\/\.npmrc +the whole file\nshop\/db\.json:1:14 +de…\nshop\/db\.json:1:35 +Kq…/,
  )
  expect(run('secrets', 'allow', 'shop/db.json:1')).toMatchObject({
    code: 1,
    err: expect.stringContaining('Several'),
  })
  expect(run('secrets', 'allow', 'shop/SKILL.md:1').code).toBe(1)
  expect(run('secrets', 'allow', 'shop').code).toBe(2)
  ok('secrets', 'allow', 'shop/db.json:1:14')
  ok('secrets', 'allow', 'shop/.npmrc')
  expect(exported('one')).toEqual(['.npmrc', 'SKILL.md'])

  home.write(`${LIBRARY}/shop/db.json`, '{\n"password":"demo-shop"}')
  home.write(`${LIBRARY}/shop/.npmrc`, '_authToken=abc\n')
  expect(exported('two')).toEqual(['SKILL.md', 'db.json'])

  const { id } = json('secrets', 'allowed').find(({ place }) => place === 'shop/db.json:1')
  const { operation } = json('secrets', 'revoke', id)
  expect(exported('three')).toEqual(['SKILL.md'])
  ok('undo', String(operation))
  expect(exported('four')).toEqual(['SKILL.md', 'db.json'])
})
