import { expect, test } from 'vitest'
import { skillText } from '#support/home.ts'
import { claudeCode } from './clients.ts'
import { connectedSession } from './session.ts'

const NAME = 'release-notes'
const [LOCKED, LATER] = ['Locked method.', 'Later method.']

test('Claude Code loads the locked version in the project, and the global one elsewhere', async () => {
  const { home, cli, converse, options } = await connectedSession(claudeCode)
  cli.ok('disconnect', 'claude-code', '--yes')
  const entry = `.skills-manager/skills/${NAME}/SKILL.md`
  home.write(entry, skillText(NAME, LOCKED, 'Locked description.'))
  cli.ok('approve', NAME, '--reason', 'Mine', '--yes')
  home.git('.', 'init', '--quiet', '--bare', 'remote.git')
  cli.ok('sync', '--all', '--remote', home.path('remote.git'), '--yes')
  home.git('project', 'init')
  cli.ok('apply', 'daily', '--tool', 'claude-code', '--project', 'project')
  cli.ok('project', 'lock', 'project', '--yes')
  home.git('project', 'add', '.')
  home.git('project', 'commit', '-m', 'Lock')
  expect(home.git('project', 'ls-files').trim()).toBe('skills-manager.lock.json')
  home.git('project', 'worktree', 'add', home.path('branch'))
  cli.ok('scan')
  // No scan follows this edit.
  home.write(entry, skillText(NAME, LATER, 'Later description.'))

  const seenIn = async (folder: string, prompt: string) => {
    options.cwd = home.mkdir(folder)
    const moves = prompt === 'Hello' ? [{ tool: 'Skill', input: { skill: NAME } }] : []
    const last = (await converse(prompt, moves)).at(-1) ?? ''
    return [last.match(/- _?release-notes[^.]*\./g), [LOCKED, LATER].filter((text) => last.includes(text))]
  }
  const locked = [[`- ${NAME}: Locked description.`], [LOCKED]]
  expect(await seenIn('project', 'Hello')).toEqual(locked)
  expect(await seenIn('branch/src', `/${NAME}`)).toEqual(locked)
  for (const prompt of ['Hello', `/${NAME}`])
    expect(await seenIn('other', prompt)).toEqual([[`- _${NAME} (${NAME}): Later description.`], [LATER]])

  cli.ok('project', 'unlock', 'project', '--yes')
  expect(cli.json('show', NAME).signals.usage.raw).toBe(4)
  expect(await seenIn('project', 'Hello')).toEqual([[`- ${NAME}: Later description.`], [LATER]])
})
