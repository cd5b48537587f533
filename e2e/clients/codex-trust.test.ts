import { spawn } from 'node:child_process'
import fs from 'node:fs'
import { createInterface } from 'node:readline'
import { expect, test } from 'vitest'
import { codex, CODEX } from './clients.ts'
import { connectedSession } from './session.ts'

/** Codex's own list of the hooks that it has found, with the key and hash by which it would trust each. */
async function hooksKnownToCodex(options) {
  const server = spawn(CODEX[0], [CODEX[1], 'app-server'], options)
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    { id: 2, method: 'hooks/list', params: { cwds: [options.cwd] } },
  ]
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''))
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line)
    if (id !== 2) continue
    server.stdin.end()
    return result.data[0].hooks
  }
}

test('Codex skips the hooks until they are trusted, and we say so until then', async () => {
  const { home, cli, converse, options } = await connectedSession(codex)
  const command = codex.command('Good morning', home).filter((word) => !word.includes('bypass-hook-trust'))
  const state = () => cli.json('connections').find(({ tool }) => tool === 'codex').state
  expect(state()).toBe('untrusted')
  expect(cli.ok('doctor')).toContain('Codex runs hooks only once you trust them')
  expect((await converse('', [], command))[0]).not.toContain('- sql-migration:')

  for (const { key, currentHash } of await hooksKnownToCodex(options)) {
    fs.appendFileSync(
      home.path('.codex/config.toml'),
      `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`,
    )
  }

  expect(cli.json('connect', 'codex').status).toBe('unchanged')
  expect(state()).toBe('connected')
  expect((await converse('', [], command))[0]).toContain('- sql-migration:')
})
