import { expect, test } from 'vitest'
import { LIBRARY } from '#support/core.ts'
import { start } from '#support/tidy.ts'

const COMMANDS = '.claude/commands'

test('a skill that works fully only from the folder stays there, with the skills that it refers to', async () => {
  const { home, install, age, use, tidy, typedOnly } = start()
  install('.claude/skills', 'idle', 'part', 'simplify', 'used')
  home.write(
    '.claude/skills/fork/SKILL.md',
    '---\nname: fork\ndescription: Forks.\ncontext: fork\n---\nSee ../part/SKILL.md',
  )
  home.skill('.claude/skills/script', 'Run ~/.claude/skills/script/run.sh')
  for (const name of ['fork', 'script']) age(`.claude/skills/${name}`, 200)
  home.mkdir('.cursor')
  use('used')
  await tidy()
  expect([home.list(COMMANDS), typedOnly()]).toEqual([['idle.md'], ['fork', 'part', 'script', 'simplify']])
  expect(home.read(`${COMMANDS}/idle.md`)).toContain(`@"~/${LIBRARY}/idle/SKILL.md"`)
})

test('a command goes when its skill is listed again, switched off, removed or ejected, unless it was edited', async () => {
  const { home, act, call, install, use, tidy } = start()
  install('.claude/skills', 'edited', 'idle', 'later', 'off', 'on', 'removed', 'used')
  use('used')
  await tidy()
  // Cursor comes after the first tidy, which left every skill in the folder.
  home.mkdir('.cursor')
  expect((await tidy()).of('cursor').after.skills).toBe(1)
  home.write(`${COMMANDS}/edited.md`, `${home.read(`${COMMANDS}/edited.md`)}Mine.`)

  for (const to of ['on', 'off'] as const)
    await act('targets.switch', { to, ids: [to], tools: ['claude-code'] })
  await act('skills.remove', { ids: ['edited', 'removed'] })
  expect(home.list(COMMANDS)).toEqual(['edited.md', 'idle.md', 'later.md'])
  await act('log.undo')
  expect(home.list(COMMANDS)).toContain('removed.md')

  await call('agents.load', { tool: 'claude-code', id: 'later' })
  expect((await tidy()).of('claude-code').restored).toEqual(['later'])
  expect(home.list(COMMANDS)).toEqual(['edited.md', 'idle.md', 'removed.md'])

  await act('skills.eject')
  expect([home.list(COMMANDS), home.list('.claude/skills')]).toEqual([
    ['edited.md'],
    ['idle', 'later', 'on', 'removed', 'used'],
  ])
})
