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

test('the switches pass to the worktree that stands for a bare repository next', async () => {
  const { home, act, list, install, age, use, tidy } = start()
  install('.claude/skills', 'global')
  install('origin/.claude/skills', 'idle', 'mine')
  install('origin/.agents/skills', 'spare')
  home.mkdir('.codex')
  home.git('origin', 'init', '--initial-branch', 'trunk')
  home.git('origin', 'add', '--force', '.')
  home.git('origin', 'commit', '-m', 'Skills')
  home.git('.', 'clone', '--quiet', '--bare', 'origin', 'shop.git')
  const git = (verb: string, tree: string) =>
    home.git('shop.git', 'worktree', ...verb.split(' '), home.path(tree))
  const overrides = (tree: string) =>
    JSON.parse(home.read(`${tree}/.claude/settings.local.json`)).skillOverrides
  git('add --quiet', 'fix')
  for (const skill of ['.claude/skills/idle', '.claude/skills/mine', '.agents/skills/spare'])
    age(`fix/${skill}`, 200)
  use('global')
  await act('projects.add', { path: home.path('fix') })
  await tidy()

  git('add --quiet', 'spike')
  home.write('spike/.claude/settings.local.json', '{"skillOverrides":{"mine":"on"}}')
  git('remove', 'fix')
  await list()
  expect(overrides('spike')).toEqual({ idle: 'user-invocable-only', mine: 'on' })
  expect(home.read('.codex/config.toml').match(/\w+(?=.\.agents)/g)).toEqual(['spike'])

  git('add --quiet', 'trunk')
  await list()
  expect([overrides('spike'), overrides('trunk')]).toEqual([{ mine: 'on' }, { idle: 'user-invocable-only' }])
  expect(home.git('trunk', 'status', '--porcelain')).toBe('')
  await act('skills.eject')
  expect(home.has('trunk/.claude/settings.local.json')).toBe(false)
})
