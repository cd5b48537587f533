import { expect, test } from 'vitest'
import { codesOf } from '#support/core.ts'
import { INVOICES, start } from '#support/tidy.ts'

const LOCAL = 'shop/.claude/settings.local.json'

async function withProject(files: Record<string, string> = {}) {
  const started = start()
  const { home, act, install, use } = started
  install('.claude/skills', 'global')
  install('shop/.claude/skills', 'invoices', 'later', 'used')
  install('shop/.agents/skills', 'spare')
  home.skill('shop/.claude/skills/new')
  for (const [path, text] of Object.entries(files)) home.write(path, text)
  for (const folder of ['.codex', '.cursor']) home.mkdir(folder)
  home.git('shop', 'init')
  home.git('shop', 'add', '--force', '.')
  home.git('shop', 'commit', '-m', 'Skills')
  use('global', 'used')
  await act('projects.add', { path: home.path('shop') })
  return started
}

test("a project's unused skills are hidden by personal switches, stay in reach, and come back", async () => {
  const { home, act, call, use, tidy } = await withProject()
  const before = home.tree()
  const hidden = () => Object.keys(JSON.parse(home.read(LOCAL)).skillOverrides)

  const { of } = await tidy()
  expect(hidden()).toEqual(['invoices', 'later'])
  expect(home.read('.codex/config.toml')).toContain('spare')
  expect(codesOf(of('cursor').lines)).toContain('tidy.project.stays')
  expect(home.git('shop', 'status', '--porcelain')).toBe('')
  const search = { tool: 'claude-code', cwd: home.path('shop'), text: INVOICES, limit: 5 }
  expect(await call('agents.search', search)).toMatchObject([{ id: 'invoices' }])
  expect((await tidy()).status).toBe('unchanged')
  await act('log.undo')
  expect(home.tree()).toEqual(before)

  await tidy()
  use('later')
  await tidy()
  expect(hidden()).toEqual(['invoices'])
})

test('a file of personal settings that git tracks is left as it is', async () => {
  const { home, tidy } = await withProject({ [LOCAL]: '{}' })
  expect(codesOf((await tidy()).of('claude-code').lines)).toContain('tidy.project.stays')
  expect(home.git('shop', 'status', '--porcelain')).toBe('')
})
