import { expect, test } from 'vitest'
import { skillText } from '#support/home.ts'
import { claudeCode, CLIENTS, codex, type Client } from './clients.ts'
import { connectedSession, SKILLS } from './session.ts'

const [CURRENT, CANDIDATE] = ['Method of', 'Candidate method for']

/** Proposes a change to the skill. `project` is where conversations start, until `moveTo` says otherwise. */
async function proposed(client: Client, skill: keyof typeof SKILLS) {
  const session = await connectedSession(client)
  const { home, cli, options } = session
  home.git('project', 'init')
  home.write(`.skills-manager/skills/${skill}/references/style.md`, 'House style.')
  cli.ok(
    'propose',
    skill,
    '--file',
    home.write('new.md', skillText(skill, `${CANDIDATE} ${skill}.`, SKILLS[skill])),
    '--reason',
    'Better',
  )
  return {
    ...session,
    start: () => cli.ok('trial', 'start', '1', '--project', home.path('project'), '--yes'),
    moveTo: (folder: string) => (options.cwd = home.mkdir(folder)),
    counts: () => {
      const [{ comparison, uncounted }] = cli.json('trial', 'list')
      return [comparison.candidate.uses, comparison.current.uses, uncounted.uses]
    },
  }
}

const versionsIn = (requests: string[]) =>
  [CURRENT, CANDIDATE].filter((text) => requests.at(-1)?.includes(text))
const load = (skill: string) => ({ tool: 'Skill', input: { skill } })

test.each([
  ['global', 'release-notes-trial'],
  ['project', 'release-notes'],
])(
  'Claude Code loads the candidate of a %s skill in the project alone, until it is withdrawn',
  async (where, name) => {
    const { home, cli, converse, start, moveTo, counts } = await proposed(claudeCode, 'release-notes')
    if (where === 'project') {
      cli.ok('unapply', '--tool', 'claude-code')
      for (const project of ['project', 'other'])
        cli.ok('apply', 'daily', '--tool', 'claude-code', '--project', home.mkdir(project))
    }
    start()
    const folder = home.path('project/.claude/skills', name)

    const requests = await converse('Good morning', [
      load(name),
      { tool: 'Read', input: { file_path: `${folder}/references/style.md` } },
      claudeCode.shell(`echo more >> ${folder}/SKILL.md`),
    ])
    expect(requests[0].match(/- release-notes[\w-]*:/g)).toEqual([`- ${name}:`])
    expect(versionsIn(requests)).toEqual([CANDIDATE])
    expect(requests[2]).toContain('House style.')
    expect(requests[3]).toContain('is protected by Skills Manager')
    moveTo('project/src')
    expect(versionsIn(await converse(`/${name}`))).toEqual([CANDIDATE])
    expect(
      versionsIn(await converse('Hello', [claudeCode.mcp('load_skill', { id: 'release-notes' })])),
    ).toEqual([CANDIDATE])
    expect(home.git('project', 'status', '--porcelain')).toBe('')

    moveTo('other')
    expect(versionsIn(await converse('Good morning', [load('release-notes')]))).toEqual([CURRENT])
    expect(counts()).toEqual([3, 1, 0])
    expect(cli.json('show', 'release-notes').signals.usage.raw).toBe(4)

    cli.ok('trial', 'withdraw', 'release-notes')
    moveTo('project')
    expect(versionsIn(await converse('Good morning', [load('release-notes')]))).toEqual([CURRENT])
    expect(counts()).toEqual([3, 1, 0])
  },
)

test.each(CLIENTS)(
  '$tool gets an unlinked candidate from the prompt hook and the MCP server',
  async (client) => {
    const { converse, start, moveTo, counts } = await proposed(client, 'invoice-ocr')
    start()
    const ask = () =>
      converse('Extract the totals and line items from these scanned invoices', [
        client.mcp('load_skill', { id: 'invoice-ocr' }),
      ])
    const requests = await ask()
    expect(requests[0]).toContain('trials/1/invoice-ocr/SKILL.md')
    expect(versionsIn(requests)).toEqual([CANDIDATE])
    moveTo('other')
    expect(versionsIn(await ask())).toEqual([CURRENT])
    expect(counts()).toEqual([1, 1, 0])
  },
)

test('Gemini CLI prefers the project’s candidate to the global skill', async () => {
  const { converse, start, counts } = await proposed(CLIENTS[2], 'release-notes')
  start()
  expect(
    versionsIn(await converse('Hello', [{ tool: 'activate_skill', input: { name: 'release-notes' } }])),
  ).toEqual([CANDIDATE])
  expect(counts()).toEqual([1, 0, 0])
})

test('Codex loads the candidate once the skill is linked in the project alone', async () => {
  const { home, cli, converse, start, counts } = await proposed(codex, 'release-notes')
  expect(start).toThrow(/Codex may still load the current version/)
  cli.ok('unapply', '--tool', 'codex')
  cli.ok('apply', 'daily', '--tool', 'codex', '--project', 'project')
  start()
  expect(versionsIn(await converse('Use $release-notes'))).toEqual([CANDIDATE])
  await converse('Hello', [codex.shell(`cat ${home.path('project/.agents/skills/release-notes/SKILL.md')}`)])
  expect(counts()).toEqual([2, 0, 0])
})
