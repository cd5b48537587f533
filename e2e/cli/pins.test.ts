import { expect, onTestFinished } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { callHook } from '#support/hooks.ts'
import { mcpClient } from '#support/mcp.ts'
import { posixTest } from '#support/systems.ts'
import { startTeam } from '#support/team.ts'

posixTest(
  'a load of the global skill in a locked project is sent to the copy, and an alias serves as an id',
  async () => {
    const { home, act, install, sync, link, revise } = startTeam().member('first')
    home.mkdir('.claude')
    await install('deploy')
    await sync()
    const path = home.mkdir('app')
    await link(['deploy'], ['claude-code'])
    await link(['deploy'], ['claude-code'], { project: path })
    await act('projects.pin', { path })
    await act('connections.connect', { tool: 'opencode' })
    const toldOnLoading = (folder: string, cwd = path) =>
      callHook(home, 'opencode', {
        hook_event_name: 'PostToolUse',
        cwd,
        tool_name: 'skill',
        tool_input: { name: 'deploy' },
        skill_folder: home.path(folder),
      }).reply?.hookSpecificOutput.additionalContext
    expect(toldOnLoading('.claude/skills/deploy')).toBeUndefined()

    await revise('Restart.', 'Reboot.')
    for (const name of ['deploy', '_deploy'])
      expect(toldOnLoading(`.claude/skills/${name}`)).toContain(
        home.path('app/.claude/skills/deploy/SKILL.md'),
      )
    expect(toldOnLoading('app/.claude/skills/deploy')).toBeUndefined()
    expect(toldOnLoading('.claude/skills/deploy', home.mkdir('other'))).toBeUndefined()

    const server = cliFor(home).start('mcp')
    onTestFinished(() => void server.kill())
    const { initialize, tool } = mcpClient(server)
    await initialize()
    await tool('add_card', { id: '_deploy', title: 'Wait', solution: 'Wait a minute.' })
    expect(home.has('.skills-manager/skills/deploy/references/lesson-wait.md')).toBe(true)
    expect(await tool('load_skill', { id: '_other' })).toMatchObject({ isError: true })
  },
)
