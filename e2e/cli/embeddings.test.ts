import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { startCore } from '#support/core.ts'
import { WITH_MODEL } from '#support/embedding-model.ts'
import { Home } from '#support/home.ts'
import { startHub } from '#support/hub.ts'
import { mcpClient } from '#support/mcp.ts'

const SLOWLY = { timeout: 90_000, interval: 200 }

test('connect downloads the model after it has done its own work, and vectors follow', async () => {
  const [home, hub] = [new Home(), await startHub()]
  onTestFinished(hub.close)
  const { call, addSkills } = startCore(home)
  await addSkills('alpha')
  const { start } = cliFor(home, hub.env)
  const connect = async (...flags: string[]) => {
    const child = start('connect', 'claude-code', ...flags)
    const [out, err, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ])
    return { code, out, err }
  }

  expect((await connect('--dry-run', '--yes')).out).toContain(`(24 MB) from ${hub.host}`)
  expect(hub.sent).toEqual([])

  hub.fault = 'cut'
  expect(await connect('--yes')).toMatchObject({ code: 0, err: expect.stringContaining('broke off') })
  expect(await call('connections.list', {})).toContainEqual(expect.objectContaining({ state: 'connected' }))

  hub.fault = 'stalled'
  hub.sent.length = 0
  const killed = start('embeddings', 'download')
  await vi.waitUntil(() => hub.sent.length === 3, SLOWLY)
  killed.kill('SIGKILL')
  await once(killed, 'exit')
  expect((await call('embeddings.status', {})).state).toBe('absent')

  hub.fault = undefined
  expect(await connect('--yes', '--no-download')).toMatchObject({ code: 0, err: '' })
  expect(await connect('--yes')).toMatchObject({ code: 0, err: '' })
  expect(hub.sent).toHaveLength(3)

  await call('embeddings.choose', { wanted: true })
  expect((await connect('--yes')).err).toContain('by words and by meaning')
  expect(home.list('.skills-manager/state/downloads')).toEqual([])
  await vi.waitUntil(async () => (await call('embeddings.status', {})).skills.ready === 1, SLOWLY)
  await call('log.undo', { confirm: true })
  expect((await call('embeddings.status', {})).state).toBe('ready')
}, 180_000)

test('the MCP server makes vectors, ends when its client does, and leaves the rest to the next', async () => {
  const { home, call, addSkills } = startCore(new Home(), WITH_MODEL)
  await addSkills(...Array.from({ length: 200 }, (_, index) => `skill-${index}`))
  const ready = async () => (await call('embeddings.status', {})).skills.ready
  const server = cliFor(home, WITH_MODEL).start('mcp')
  await mcpClient(server).initialize()
  await vi.waitUntil(ready, { ...SLOWLY, interval: 20 })
  server.stdin.end()
  expect(await once(server, 'exit')).toEqual([0, null])

  const [made, cancel] = [await ready(), new AbortController()]
  const totals: number[] = []
  const onProgress = ({ total }) => totals.push(total) && cancel.abort()
  await expect(
    call('embeddings.fill', { pace: 'background' }, { signal: cancel.signal, onProgress }),
  ).rejects.toThrow(/cancelled/i)
  expect(totals).toEqual([200 - made])
}, 180_000)
