import { execFile, execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { referencePath } from '#support/reference.ts'
import { claudeCode, codex, type Client } from './clients.ts'
import { startStandIn, type Move } from './stand-in.ts'

const BUILDER = referencePath('tools/lived-in-home')
const LIST =
  /available for use with the Skill tool:\n\n(.*?\n)(?:\n[A-Z]|<\/|$)|### Available skills\n(.*?)<\//s
const UNUSED = 'stripe-integration'

function* stringsIn(value: unknown): Generator<string> {
  if (typeof value === 'string') yield value
  else if (value && typeof value === 'object') for (const each of Object.values(value)) yield* stringsIn(each)
}

/** The entries of the list of skills in a request, each as one line. */
function listIn(request: string): string[] {
  const [, claude, list = claude] = LIST.exec([...stringsIn(JSON.parse(request))].join('\n</end>')) ?? []
  return list.split('\n').filter((line) => /^- [\w.:-]+( \(.*?\))?(:|$)/.test(line))
}

const nameIn = (line: string) => /^- (\S+?):?(?: |$)/.exec(line)?.[1]

test.skipIf(!existsSync(BUILDER))(
  'on a lived-in home, one tidy cuts both lists to a tenth and loses nothing, and one undo restores them',
  { timeout: 600_000 },
  async () => {
    const home = new Home()
    const truth = JSON.parse(execFileSync('node', [BUILDER, home.root], { env: home.env, encoding: 'utf8' }))
    const cli = cliFor(home)
    const { url, threads } = await startStandIn()
    codex.configure(home, url)

    async function converse(client: Client, prompt: string, moves: Move[] = [], more: string[] = []) {
      threads.main = { moves, requests: [] }
      const [program, ...args] = client.command(prompt, home)
      const running = promisify(execFile)(program, [...args, ...more], {
        cwd: home.path('code/site'),
        env: { ...home.env, ...client.env(url) },
      })
      running.child.stdin?.end()
      await running
      return threads.main.requests
    }
    const listOf = async (client: Client, more: string[] = []) =>
      listIn((await converse(client, 'Good morning', [], more))[0])

    const before = [await listOf(claudeCode), await listOf(codex)]
    const { operation, tidy } = cli.json('tidy', '--yes')
    const cursor = tidy.tools.find(({ tool }) => tool === 'cursor')
    expect(cursor.after.skills).toBeLessThanOrEqual(cursor.before.skills / 10)
    expect(cli.json('tidy', '--dry-run').plan.changes).toEqual([])
    const after = [await listOf(claudeCode), await listOf(codex)]
    console.info(
      before.map(
        (list, index) =>
          `${list.length} → ${after[index].length} entries, ${list.join('\n').length} → ${after[index].join('\n').length} characters`,
      ),
    )

    // A plugin's skill of this name must not replace the client's own.
    expect(after[0].map(nameIn)).toContain('claude-api')
    // What a client brings along is no part of the user's list, and nothing here can change it.
    const own = new Set(
      cli.json('list').flatMap(({ id, name, kind }) => (kind === 'builtin' ? [] : [id, name])),
    )
    for (const [index, list] of before.entries())
      expect(after[index].filter((line) => own.has(nameIn(line))).length).toBeLessThanOrEqual(
        list.length / 10,
      )
    expect(after[0].length).toBeLessThanOrEqual(before[0].length / 10)

    const descriptionOf = (folder: string, name: string) =>
      /^description: "?(.{60})/m.exec(home.read(`${folder}/${name}/SKILL.md`))?.[1] ?? 'no description'
    const inUse = Object.keys(truth.uses).map((name) => name.replace(/.*:/, ''))
    for (const list of [after[0], await listOf(claudeCode, ['--model', 'claude-haiku-4-5'])])
      for (const name of inUse)
        expect(list.join('\n')).toContain(`- ${name}: ${descriptionOf('.claude/skills', name)}`)
    const review = 'code-review-excellence'
    expect(after[1].join('\n')).toContain(`- ${review}: ${descriptionOf('.codex/skills', review)}`)
    for (const folder of truth.edited)
      expect(home.read(`${folder}/SKILL.md`), basename(folder)).toContain('Flag any TODO that has no ticket.')

    expect(after.flat().map(nameIn)).not.toContain(UNUSED)
    const [typed] = await converse(claudeCode, `/${UNUSED}`)
    expect(typed).toContain('# Stripe Integration')
    for (const client of [claudeCode, codex]) {
      const requests = await converse(client, 'Good morning', [
        client.mcp('search_skills', { query: 'handle the Stripe webhook for subscription payments' }),
        client.mcp('load_skill', { id: UNUSED }),
      ])
      expect(requests[1]).toContain(descriptionOf('.skills-manager/skills', UNUSED))
      expect(requests[2]).toContain('# Stripe Integration')
    }

    cli.ok('undo', String(operation), '--yes')
    // Claude Code gives the room for descriptions to what was used last, and the test has just used a skill.
    expect((await listOf(claudeCode)).map(nameIn)).toEqual(before[0].map(nameIn))
    expect(await listOf(codex)).toEqual(before[1])
  },
)
