import { expect, test } from 'vitest'
import { skillText } from '#support/home.ts'
import { claudeCode } from './clients.ts'
import { connectedSession } from './session.ts'

const [LOCKED, LATER] = ['Locked method.', 'Later method.']

// Claude Code has a command of the second name itself.
test.each([
  ['invoice-ocr', '_invoice-ocr (invoice-ocr)', 'invoice-ocr'],
  ['release-notes', '_release-notes', '_release-notes'],
])(
  'Claude Code loads the locked %s in the project, and the global one elsewhere',
  async (name, listedElsewhere, calledElsewhere) => {
    const { home, cli, converse, options } = await connectedSession(claudeCode)
    cli.ok('disconnect', 'claude-code', '--yes')
    cli.ok('switch', 'on', name, '--tool', 'claude-code')
    const entry = `.skills-manager/skills/${name}/SKILL.md`
    home.write(entry, skillText(name, LOCKED, 'Locked description.'))
    cli.ok('approve', name, '--reason', 'Mine', '--yes')
    home.git('.', 'init', '--quiet', '--bare', 'remote.git')
    cli.ok('sync', '--all', '--remote', home.path('remote.git'), '--yes')
    home.git('project', 'init')
    cli.ok('switch', 'on', name, '--tool', 'claude-code', '--project', 'project')
    cli.ok('project', 'lock', 'project', '--yes')
    home.git('project', 'add', '.')
    home.git('project', 'commit', '-m', 'Lock')
    expect(home.git('project', 'ls-files').trim()).toBe('skills-manager.lock.json')
    home.git('project', 'worktree', 'add', home.path('branch'))
    cli.ok('scan')
    // No scan follows this edit.
    home.write(entry, skillText(name, LATER, 'Later description.'))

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
