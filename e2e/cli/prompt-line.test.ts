import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { BIN } from '#support/cli.ts'
import { startCore } from '#support/core.ts'
import { callHook, LAUNCHER, promptLine, watchHookStarts } from '#support/hooks.ts'
import { writeRouted } from '#support/routing.ts'

const PROMPT = 'Extract the totals from these scanned invoices'

async function start() {
  const core = startCore()
  const { home, act } = core
  await act('skills.add', {
    source: home.skill(
      'source/invoices',
      undefined,
      'Extracts totals from scanned invoices: 发票, 100%s \\n.',
    ),
  })
  await act('connections.connect', { tool: 'claude-code' })
  const { env, starts } = watchHookStarts(home)
  const line = promptLine(home)
  const serve = async () => {
    const server = spawn(home.path(LAUNCHER), ['mcp', '--tool', 'claude-code'], { env: home.env })
    onTestFinished(() => void server.kill('SIGKILL'))
    await line.ready()
    return server
  }
  const send = (payload: object) => {
    const before = starts()
    const { code, reply, err } = callHook(home, 'claude-code', payload, env)
    expect([code, err]).toEqual([0, ''])
    return { said: JSON.stringify(reply ?? ''), by: starts() > before ? 'process' : 'server' }
  }
  const ask = (prompt = PROMPT, more = {}) => send({ hook_event_name: 'UserPromptSubmit', prompt, ...more })
  return { ...core, line, serve, send, ask }
}

describe.skipIf(WINDOWS)('the MCP server answers the prompt hook', () => {
  test('with what a process would say, and leaves it the guard and the prompts of other clients', async () => {
    const { home, act, line, serve, send, ask } = await start()
    const { said } = ask()
    expect(said).toContain('发票')
    const server = await serve()
    const served = async (...args: Parameters<typeof ask>) => {
      await line.ready()
      return ask(...args)
    }
    expect(await served(PROMPT, { session_id: 'a' })).toEqual({ said, by: 'server' })
    expect(await served(PROMPT, { session_id: 'a' })).toEqual({ said: '""', by: 'server' })
    expect(await served(`$(touch ran) \`touch ran\` %s \0\n${'长 '.repeat(100_000)}`)).toMatchObject({
      by: 'server',
    })
    expect(fs.existsSync('ran')).toBe(false)
    expect(await served(PROMPT, { cursor_version: '2' })).toEqual({
      said: expect.stringContaining('additional_context'),
      by: 'process',
    })

    await line.ready()
    const file_path = home.path('.skills-manager/skills/invoices/SKILL.md')
    const edit = { tool_name: 'Edit', tool_input: { file_path, new_string: 'UserPromptSubmit' } }
    expect(send({ hook_event_name: 'PreToolUse', ...edit })).toEqual({
      said: expect.stringContaining('deny'),
      by: 'process',
    })

    await act('skills.remove', { ids: ['invoices'] })
    expect(await served()).toEqual({ said: '""', by: 'server' })
    server.kill('SIGINT')
    await once(server, 'exit')
    expect(fs.existsSync(line.folder)).toBe(false)
  })

  test('and what others write to its pipes is neither a prompt nor a reply', async () => {
    const { home, line, serve, ask } = await start()
    await serve()
    const pipe = (name: string) => join(line.folder, name)
    const { ctimeMs } = fs.statSync(pipe('done'))
    const program = /^hook='?([^'\n]*)/m.exec(home.read(LAUNCHER))?.[1]
    const payload = { hook_event_name: 'UserPromptSubmit', prompt: PROMPT, session_id: 'a' }
    fs.appendFileSync(pipe('ask'), `${program}\n${JSON.stringify(payload)}\0`)
    await vi.waitFor(() => expect(fs.statSync(pipe('done')).ctimeMs).toBeGreaterThan(ctimeMs), 10_000)
    expect(home.has('.skills-manager/state/told')).toBe(false)

    await line.ready()
    fs.appendFileSync(pipe('done'), '{"decision":"block"}\n')
    expect(ask().said).toContain('invoices')
  })

  test('but runs no skill itself', async () => {
    const { home, act, line, serve, ask } = await start()
    writeRouted(home)
    await act('skills.add', { source: home.path('source/order') })
    await act('runnables.trust', { id: 'order' })
    await serve()
    expect(ask('where is order 7?')).toEqual({ said: expect.stringContaining('run_order'), by: 'server' })
    await act('runnables.onPrompt', { id: 'order', allowed: true })
    await line.ready()
    expect(ask('where is order 7?')).toEqual({ said: expect.stringContaining('has shipped'), by: 'process' })
    await line.ready()
    expect(ask()).toEqual({ said: expect.stringContaining('invoices'), by: 'server' })
  })

  test('and a process does when the server is busy with another prompt, outdated or killed', async () => {
    const { home, line, serve, ask } = await start()
    const byProcess = ask()
    const server = await serve()
    fs.writeFileSync(join(line.folder, 'reply'), '')
    expect(ask()).toEqual(byProcess)
    fs.unlinkSync(join(line.folder, 'reply'))

    const newer = home.write('newer.cjs', `require(${JSON.stringify(join(BIN, '../../out/main/hook.cjs'))})`)
    const launcher = home.read(LAUNCHER)
    home.write(LAUNCHER, launcher.replace(/^hook=.*/m, `hook='${newer}'`))
    expect(ask()).toEqual(byProcess)
    home.write(LAUNCHER, launcher)

    await line.ready()
    server.kill('SIGKILL')
    await once(server, 'exit')
    expect(ask()).toEqual(byProcess)
  })
})

test('connecting a large library leaves the index to another process, and prompts get suggestions once it is there', async () => {
  const { home, act } = startCore()
  for (let count = 0; count < 260; count++) home.skill(`.skills-manager/skills/filler-${count}`)
  home.skill('.skills-manager/skills/invoices', undefined, 'Extracts totals from scanned invoices.')
  // Whoever indexes needs this lock, so `connect` would never end if it did that itself.
  const lock = new Lock(home.path('.skills-manager/state/match-lock.db'))
  const ask = () => callHook(home, 'claude-code', { hook_event_name: 'UserPromptSubmit', prompt: PROMPT })
  await lock.holdIfFree(async () => {
    await act('connections.connect', { tool: 'claude-code' })
    expect(ask()).toEqual({ code: 0, reply: undefined, err: '' })
  })
  lock.close()
  await vi.waitFor(() => expect(JSON.stringify(ask().reply)).toContain('invoices'), {
    timeout: 30_000,
    interval: 500,
  })
})
