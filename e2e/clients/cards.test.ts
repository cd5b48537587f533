import { describe, expect, test } from 'vitest'
import { claudeCode, CLIENTS, codex, type Client } from './clients.ts'
import { connectedSession } from './session.ts'

const ERROR = 'fatal: the changelog has no heading for this version'
const SOLUTION = 'Run bump-heading before the notes'
const timesIn = (request: string): number => request.split(SOLUTION).length - 1

async function withCard(client: Client) {
  const session = await connectedSession(client)
  const card = [
    '--title',
    'Heading first',
    '--problem',
    `It failed with \`${ERROR}\``,
    '--solution',
    SOLUTION,
  ]
  session.cli.ok('card', 'add', 'release-notes', ...card)
  const delivered = (): number => session.cli.json('card', 'list', 'release-notes')[0].delivered
  return { ...session, delivered }
}

test.each(CLIENTS)('$tool: a card comes once with the skill that the model loads', async (client) => {
  const { home, converse, delivered } = await withCard(client)
  const load =
    {
      'claude-code': { tool: 'Skill', input: { skill: 'release-notes' } },
      'gemini-cli': { tool: 'activate_skill', input: { name: 'release-notes' } },
    }[client.tool] ?? client.shell(`cat ${home.path(client.skillsDir, 'release-notes/SKILL.md')}`)
  expect((await converse('Good morning', [load, load])).map(timesIn)).toEqual([0, 1, 1])
  expect(delivered()).toBe(1)

  const served = await converse('Good morning', [client.mcp('load_skill', { id: 'release-notes' }), load])
  expect(served.map(timesIn)).toEqual([0, client.tool === 'gemini-cli' ? 0 : 1, 1])
  expect(delivered()).toBe(2)
})

describe.each([claudeCode, codex])('$tool', (client) => {
  test('a card comes with a typed skill, and once with its own error', async () => {
    const { home, converse, delivered } = await withCard(client)
    const typed = `${client === codex ? '$' : '/'}release-notes for May`
    expect((await converse(typed)).map(timesIn)).toEqual([1])

    const failing = (name: string, message: string) =>
      client.shell(`sh ${home.write(name, `echo '${message}' >&2; exit 1`)}`)
    const [known, other] = [failing('a.sh', ERROR), failing('b.sh', 'fatal: the tag is not signed')]
    expect((await converse('Good morning', [other, known, known])).map(timesIn)).toEqual([0, 0, 1, 1])
    expect(delivered()).toBe(2)
  })
})

test('claude-code: a card comes with a skill that is typed through its command file', async () => {
  const { home, cli, converse } = await withCard(claudeCode)
  home.mkdir('.cursor')
  cli.ok('tidy', 'release-notes', '--yes')
  expect(home.has('.claude/commands/release-notes.md')).toBe(true)
  expect((await converse('/release-notes')).map(timesIn)).toEqual([1])
})
