import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { describe, expect, test } from 'vitest'
import type { TargetStatus } from '#shared/model/targets.ts'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { claudeCode, codex, type Client } from './clients.ts'
import { startStandIn } from './stand-in.ts'

const LIVED_IN = fileURLToPath(new URL('../../../shared/tools/lived-in-home', import.meta.url))

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn)

const LIST =
  /available for use with the Skill tool:\n\n(.*?\n)(?:\n[A-Z]|<\/)|### Available skills\n(.*?)<\//s

async function startOn(home: Home, client: Client) {
  const { url, threads } = await startStandIn()
  // Claude Code needs no settings for the stand-in, and the home may have its own.
  if (client === codex) client.configure(home, url)
  const cli = cliFor(home)
  const cwd = home.mkdir('elsewhere')
  const status = (): TargetStatus =>
    cli.json('status').find(({ tool, project }: TargetStatus) => tool === client.tool && !project)

  /** Checks our figure against a real conversation, and returns the list that the model got. */
  async function compare(...options: string[]): Promise<string> {
    const { characters } = status().list
    threads.main = { moves: [], requests: [] }
    const [command, ...rest] = client.command('Hello', home)
    const env = { ...home.env, ...client.env(url) }
    await once(spawn(command, [...rest, ...options], { cwd, env, stdio: 'ignore', timeout: 90_000 }), 'close')
    const found = textsIn(JSON.parse(threads.main.requests[0])).flatMap(
      (text) => LIST.exec(text)?.slice(1) ?? [],
    )
    const sent = found.find(Boolean) ?? ''
    const figures = `ours ${characters}, sent ${sent.length}`
    expect(Math.abs(characters / sent.length - 1), figures).toBeLessThan(0.05)
    expect(Math.abs((status().list.measured?.characters ?? 0) - sent.length)).toBeLessThan(5)
    return sent
  }
  return { cli, status, compare }
}

describe.each([claudeCode, codex])(
  'our figure for the list of $tool is within 5% of what it sends',
  (client) => {
    test('on a small home, with and without switches', async () => {
      const home = new Home()
      const names = Array.from({ length: 12 }, (_, index) => `chore-${index}`)
      const folders = client === codex ? ['.agents/skills', '.codex/skills'] : ['.claude/skills']
      for (const [index, name] of names.entries())
        home.skill(
          `${folders[index % folders.length]}/${name}`,
          undefined,
          `Does ${name}. ${'Word '.repeat(100)}`,
        )
      for (const name of client === claudeCode ? names : [])
        home.write(`.claude/commands/do/${name}.md`, `---\ndescription: ${'Word '.repeat(40)}\n---\nDo it.`)
      const { cli, compare } = await startOn(home, client)
      expect(await compare()).toContain('- chore-1:')

      cli.ok('switch', 'off', ...names.slice(0, 8), '--tool', client.tool)
      expect((await compare()).match(/^- chore-\d+/gm)).toHaveLength(4)
      cli.ok('adopt', '--yes')
      cli.ok('switch', 'on', 'chore-1', '--tool', client.tool)
      expect((await compare()).match(/^- chore-\d+/gm)).toHaveLength(5)
    })

    test.skipIf(!existsSync(LIVED_IN))('on a lived-in home, with and without switches', async () => {
      const home = new Home()
      execFileSync(LIVED_IN, [home.root], { env: home.env })
      const { cli, status, compare } = await startOn(home, client)
      await compare()

      const { skills } = status().list
      const own = [...skills.described, ...skills.crowded, ...skills['name-only']].filter(
        (id) => !id.includes(':'),
      )
      cli.ok('switch', 'off', ...own.slice(10), '--tool', client.tool, '--yes')
      await compare()
      expect(status().list.skills.crowded).toEqual([])
    })
  },
)
