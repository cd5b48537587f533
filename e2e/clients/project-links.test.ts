import { symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { BIN } from '#support/cli.ts'
import { claudeCode } from './clients.ts'
import { connectedSession, SKILLS } from './session.ts'

test('Claude Code reads a skill’s files through a project’s link, and through no link that leaves the library', async () => {
  const { home, cli, converse, options } = await connectedSession(claudeCode)
  home.git('project', 'init')
  home.write('.skills-manager/skills/release-notes/references/style.md', 'House style.')
  home.write('private/diary.md', 'Dear diary.')
  cli.ok('unapply', '--tool', 'claude-code')
  cli.ok('apply', 'daily', '--tool', 'claude-code', '--project', 'project')
  symlinkSync(home.path('private'), home.path('project/.claude/skills/other'))
  const read = (path: string) => ({
    tool: 'Read',
    input: { file_path: home.path('project/.claude/skills', path) },
  })

  for (const folder of ['project', 'project/src']) {
    options.cwd = home.mkdir(folder)
    const requests = await converse('Hello', [
      read('release-notes/references/style.md'),
      read('other/diary.md'),
    ])
    expect(['House style.', 'Dear diary.'].filter((text) => requests.at(-1)?.includes(text))).toEqual([
      'House style.',
    ])
  }
})

test('a new worktree has its project’s skills in the first conversation of Claude Code', async () => {
  const { home, cli, converse, options } = await connectedSession(claudeCode)
  home.write('project/README.md', 'A project.')
  home.git('project', 'init')
  home.git('project', 'add', '.')
  home.git('project', 'commit', '-m', 'Start')
  cli.ok('switch', 'on', 'invoice-ocr', '--tool', 'claude-code', '--project', 'project')
  home.git('project', 'worktree', 'add', home.path('elsewhere/second'))

  options.cwd = home.path('elsewhere/second')
  const requests = await converse('Hello', [{ tool: 'Skill', input: { skill: 'invoice-ocr' } }])
  expect(requests[0]).toContain(`- invoice-ocr: ${SKILLS['invoice-ocr']}`)
  expect(requests.at(-1)).toContain('Method of invoice-ocr.')
})

test('a card outlives the worktree of a subagent, which Claude Code removes by itself', async () => {
  const { home, cli, converse } = await connectedSession(claudeCode)
  home.git('project', 'init')
  home.git('project', 'commit', '--allow-empty', '-m', 'Start')
  // Claude Code would ask a person before it writes below `.claude`.
  cli.ok('apply', 'daily', '--tool', 'agents', '--project', 'project', '--copy')
  const [card, text] = ['release-notes/references/lesson-wait.md', '# Wait\n\n## Solution\n\nWait.\n']
  const subagent = { description: 'Work', prompt: 'Work', isolation: 'worktree', run_in_background: false }
  await converse('Hello', [
    { tool: 'Agent', input: subagent },
    claudeCode.shell(`node '${BIN}' scan`),
    claudeCode.create(`.agents/skills/${card}`, text),
  ])
  expect(home.list('project/.claude/worktrees')).toEqual([])
  cli.ok('scan')
  expect(home.read(`.skills-manager/skills/${card}`)).toBe(text)
})
