import { expect, test } from 'vitest'
import { skillText } from '#support/home.ts'
import { claudeCode, codex, openCode, type Client } from './clients.ts'
import { connectedSession } from './session.ts'

const [LOCKED, LATER] = ['Locked method.', 'Later method.']

/** The client is not connected. `project` and its worktree `branch` are locked, and the global skill has changed since. */
async function lockedSession(client: Client, name = 'invoice-ocr') {
  const session = await connectedSession(client)
  const { home, cli } = session
  cli.ok('disconnect', client.tool, '--yes')
  cli.ok('switch', 'on', name, '--tool', client.tool)
  const entry = `.skills-manager/skills/${name}/SKILL.md`
  home.write(entry, skillText(name, LOCKED, 'Locked description.'))
  cli.ok('approve', name, '--reason', 'Mine', '--yes')
  home.git('.', 'init', '--quiet', '--bare', 'remote.git')
  cli.ok('sync', '--all', '--remote', home.path('remote.git'), '--yes')
  home.git('project', 'init')
  cli.ok('switch', 'on', name, '--tool', client.tool, '--project', 'project')
  cli.ok('project', 'lock', 'project', '--yes')
  home.git('project', 'add', '.')
  home.git('project', 'commit', '-m', 'Lock')
  expect(home.git('project', 'ls-files').trim()).toBe('skills-manager.lock.json')
  home.git('project', 'worktree', 'add', home.path('branch'))
  cli.ok('scan')
  // No scan follows this edit.
  home.write(entry, skillText(name, LATER, 'Later description.'))
  return session
}

// Claude Code has a command of the second name itself.
test.each([
  ['invoice-ocr', '_invoice-ocr (invoice-ocr)', 'invoice-ocr'],
  ['release-notes', '_release-notes', '_release-notes'],
])(
  'Claude Code loads the locked %s in the project, and the global one elsewhere',
  async (name, listedElsewhere, calledElsewhere) => {
    const { home, cli, converse, options } = await lockedSession(claudeCode, name)
    const seenIn = async (folder: string, prompt: string, skill = name) => {
      options.cwd = home.mkdir(folder)
      const moves = prompt === 'Hello' ? [{ tool: 'Skill', input: { skill } }] : []
      const last = (await converse(prompt, moves)).at(-1) ?? ''
      return [
        last.match(new RegExp(`- _?${name}[^.]*\\.`, 'g')),
        [LOCKED, LATER].filter((text) => last.includes(text)),
      ]
    }
    const locked = [[`- ${name}: Locked description.`], [LOCKED]]
    expect(await seenIn('project', 'Hello')).toEqual(locked)
    expect(await seenIn('branch/src', `/${name}`)).toEqual(locked)
    for (const prompt of ['Hello', `/${name}`])
      expect(await seenIn('other', prompt, calledElsewhere)).toEqual([
        [`- ${listedElsewhere}: Later description.`],
        [LATER],
      ])

    cli.ok('project', 'unlock', 'project', '--yes')
    expect(cli.json('show', name).signals.usage.raw).toBe(4)
    expect(await seenIn('project', 'Hello')).toEqual([[`- ${name}: Later description.`], [LATER]])
  },
)

const methodsIn = (requests: string[]) => [LOCKED, LATER].filter((text) => requests.at(-1)?.includes(text))

test('Codex, which lists both skills, is told to use the locked one', async () => {
  const { home, converse, options } = await lockedSession(codex)
  for (const folder of ['project', 'branch/src']) {
    options.cwd = home.mkdir(folder)
    const [request] = await converse('Use $invoice-ocr')
    const copies = home.path(folder.split('/')[0], '.agents/skills')
    for (const text of ['the skills that it names are locked', copies]) expect(request).toContain(text)
    expect(request).not.toContain(LATER)
  }
  options.cwd = home.mkdir('other')
  expect(methodsIn(await converse('Use $invoice-ocr'))).toEqual([LATER])
})

test('OpenCode lists and loads the locked skill in the project, and the global one elsewhere', async () => {
  const { home, cli, converse, options } = await lockedSession(openCode)
  // Of two namesakes it takes either. With the copy in a folder that it does not read, it cannot be right by luck.
  cli.ok('switch', 'on', 'invoice-ocr', '--tool', 'gemini-cli', '--project', 'project')
  cli.ok('switch', 'off', 'invoice-ocr', '--tool', 'opencode', '--project', 'project', '--yes')
  expect(home.has('project/.opencode/skills/invoice-ocr')).toBe(false)

  const seenIn = async (folder: string, command?: string[]) => {
    options.cwd = home.mkdir(folder)
    const moves = command ? [] : [{ tool: 'skill', input: { name: 'invoice-ocr' } }]
    const requests = await converse('Hello', moves, command)
    return [requests.at(-1)?.match(/L\w+ description\./g), methodsIn(requests)]
  }
  const locked = [['Locked description.'], [LOCKED]]
  expect(await seenIn('project')).toEqual(locked)
  expect(
    await seenIn('branch/src', [...openCode.command('March', home), '--command', 'invoice-ocr']),
  ).toEqual(locked)
  expect(await seenIn('other')).toEqual([['Later description.'], [LATER]])
})

test('a connected Claude Code is sent to the locked skill from a global one that is not ours', async () => {
  const { home, cli, converse } = await lockedSession(claudeCode)
  cli.ok('switch', 'off', 'invoice-ocr', '--tool', 'claude-code')
  home.skill('.claude/skills/invoice-ocr', 'Another method.')
  cli.ok('connect', 'claude-code', '--yes')
  expect(cli.ok('project', 'install', 'project', '--yes')).toMatch(
    /locked invoice-ocr\. Adopt the global one/,
  )
  const requests = await converse('Hello', [{ tool: 'Skill', input: { skill: 'invoice-ocr' } }])
  expect(requests.at(-1)).toContain(
    `read and follow ${home.path('project/.claude/skills/invoice-ocr/SKILL.md')}`,
  )
})
