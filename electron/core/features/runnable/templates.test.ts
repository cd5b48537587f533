import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { LIBRARY, startCore } from '../../../../test-support/core.ts'

async function start(template, language = 'en') {
  const started = startCore()
  await started.act('skills.create', { name: 'mine', template, language })
  await started.act('runnables.trust', { id: 'mine' })
  const run = (input, confirm = true) => started.call('runnables.run', { id: 'mine', input, confirm })
  return { ...started, run }
}

test.each([
  ['guarded-write', 'en', 'add buy milk to todo.md'],
  ['guarded-write', 'zh-CN', '把买牛奶添加到 todo.md'],
  ['distiller', 'en', 'distil: Who signs? We ship on 3 May.'],
  ['distiller', 'zh-CN', '提炼：由谁签署？五月三日上线。'],
])('the %s template in %s passes lint, is ready, and is routed to', async (template, language, text) => {
  const { call, home, run } = await start(template, language)
  const findings = await call('lint.run', { targets: ['mine'], strict: true })
  expect(findings).toEqual([])
  const first = await call('ready.check', { id: 'mine' })
  const readiness = first.pending
    ? await call('ready.check', { id: 'mine', confirm: first.pending.digest })
    : first
  expect(readiness.verdict, JSON.stringify(readiness.checks)).toBe('ready')
  expect(readiness.samples?.hits).toBe(readiness.samples?.points)
  expect((await call('runnables.route', { text })).decision).toBe('run')
  const [, example] = /run mine --input '(.*)'/.exec(home.read(`${LIBRARY}/mine/SKILL.md`))
  expect((await run(JSON.parse(example))).status).toBe('success')
})

test('the guarded write waits to be confirmed, and keeps what was there', async () => {
  const { home, run } = await start('guarded-write')
  home.write('agent-notes/todo.md', 'one\r\ntwo')
  expect((await run({ file: 'todo.md', text: '三' }, false)).status).toBe('pending')
  const added = await run({ file: 'todo.md', text: '三' })
  const replaced = await run({ file: 'todo.md', text: 'new', mode: 'replace' })
  expect([added, replaced].map(({ output }) => readFileSync(output.backup, 'utf8'))).toEqual([
    'one\r\ntwo',
    'one\r\ntwo\r\n三\r\n',
  ])
  expect(home.read('agent-notes/todo.md')).toBe('new\r\n')
})

test('the guarded write stays in its folder, even when it is started by hand', async () => {
  const { home, run } = await start('guarded-write')
  home.link('agent-notes/notes.md', home.write('other.md', 'Mine'))
  const before = home.tree()
  const escape = { file: '../other.md', text: 'x' }
  expect((await run(escape)).status).toBe('rejected')
  expect(await run({ file: 'notes.md', text: 'x' })).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('is a link'),
  })
  const byHand = spawnSync(process.execPath, [home.path(LIBRARY, 'mine/handler.mjs')], {
    env: { ...home.env, ELECTRON_RUN_AS_NODE: '1' },
    input: JSON.stringify(escape),
  })
  expect([byHand.status, home.tree()]).toEqual([1, before])
})

test('the distiller finds a point in every chunk and across their edges, once each', async () => {
  const { run } = await start('distiller')
  const points = [
    'We agreed to spend 5 days on the audit.',
    'The board approved 2 new hires for support.',
    '会议决定在 6 月发布新版本。',
  ]
  const filler = (length) => 'It was fine. '.repeat(400).slice(0, length - 2) + '\n\n'
  // The second point lies across character 4,000, and the question in the next overlap.
  let text = `${points[0]}\n\n`
  text += `${filler(3980 - text.length)}${points[1]}\n\n`
  text += `${filler(7500 - text.length)}Who pays?\n\n${filler(2000)}${points[2]}\n\n${points[0].toUpperCase()}`
  expect((await run({ text })).output).toMatchObject({
    key_points: points,
    open_issues: ['Who pays?'],
    chunks: 3,
  })
  expect((await run({ text: 'a'.repeat(4000) })).output.chunks).toBe(1)
  expect(await run({ text: '# Only a title' })).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('no sentences'),
  })
})
