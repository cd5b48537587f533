import fs from 'node:fs'
import { expect, test } from 'vitest'
import { writeClaudeTurn } from '#support/captures.ts'
import { CARD, codesOf, LIBRARY, NOW, startCore } from '#support/core.ts'
import { callHook } from '#support/hooks.ts'

const INSIDE = 'shop/.claude/worktrees/fix'
const DEPLOY = '.claude/skills/deploy'

async function withRepository() {
  const core = startCore()
  const { home } = core
  await core.addSkills('deploy')
  home.mkdir('.claude')
  home.skill('shop/.claude/skills/open-pr')
  home.git('shop', 'init')
  home.git('shop', 'add', '.')
  home.git('shop', 'commit', '-m', 'first')
  const addWorktree = (path: string) => home.git('shop', 'worktree', 'add', '--quiet', home.path(path))
  const projects = async () => (await core.call('projects.list', {})).map(({ name }) => name)
  return { ...core, addWorktree, projects, project: home.path('shop') }
}

test('uses in a worktree count for the repository, even after it is deleted', async () => {
  const { home, list, addWorktree, projects } = await withRepository()
  // With a namesake, the name alone does not say which skill was used.
  home.skill('.claude/skills/open-pr', 'Something else altogether.')
  const use = (tree: string) => {
    const input = { file_path: home.path(tree, '.claude/skills/open-pr/SKILL.md') }
    writeClaudeTurn(home, NOW - 1000, [{ tool: 'Read', input }], home.path(tree))
  }
  const uses = async () =>
    (await list()).filter(({ project }) => project).map(({ signals }) => signals.usage.raw)
  for (const tree of [INSIDE, 'outside', 'later']) addWorktree(tree)
  for (const tree of [INSIDE, 'outside', 'shop/.claude/worktrees/gone']) use(tree)
  expect(await uses()).toEqual([3])

  use('later')
  for (const tree of [INSIDE, 'outside', 'later']) home.git('shop', 'worktree', 'remove', home.path(tree))
  expect(await uses()).toEqual([4])
  expect(await projects()).toEqual(['shop'])
})

test('a worktree that was listed as a project gives way to its repository', async () => {
  const { home, context, list, addWorktree, projects } = await withRepository()
  addWorktree('outside')
  await list()
  context.db.run('INSERT INTO sm_projects VALUES (?, 0)', home.path('outside'))
  expect((await list()).map(({ id }) => id).sort()).toEqual(['deploy', 'open-pr'])
  expect(await projects()).toEqual(['shop'])
})

test('worktrees get the links on apply and by a scan, and lose them on undo', async () => {
  const { home, act, call, link, list, addWorktree, projects } = await withRepository()
  for (const tree of [INSIDE, 'own']) addWorktree(tree)
  home.skill(`own/${DEPLOY}`, 'What this branch has.')
  const { plan } = await link(['deploy'], ['claude-code'], { project: home.path(INSIDE) })
  expect(codesOf(plan.notices)).toContain('notice.worktreesFollow')
  expect(await projects()).toEqual(['shop'])

  addWorktree('outside')
  const lacking = async () =>
    (await call('doctor.check', {})).filter(({ said }) => said.code === 'doctor.worktreeLacks')
  expect(await lacking()).toMatchObject([
    { said: { params: { path: home.path('outside'), skills: 'deploy' } } },
  ])
  expect((await call('targets.status', {})).flatMap(({ worktreesLacking }) => worktreesLacking)).toEqual([
    { path: home.path('outside'), skills: ['deploy'] },
  ])
  await list()
  expect(await lacking()).toEqual([])
  for (const tree of ['shop', INSIDE, 'outside'])
    expect(fs.realpathSync(home.path(tree, DEPLOY))).toBe(home.path(LIBRARY, 'deploy'))
  expect(home.git('outside', 'status', '--porcelain')).toBe('')

  home.git('shop', 'worktree', 'remove', home.path('outside'))
  await act('log.undo')
  expect(home.list(`${INSIDE}/.claude/skills`)).toEqual(['open-pr'])
  expect(home.read(`own/${DEPLOY}/SKILL.md`)).toContain('What this branch has.')
})

test('where the project has copies, so do its worktrees, and an edited one is kept', async () => {
  const { home, act, link, addWorktree, project } = await withRepository()
  for (const tree of ['one', 'two']) addWorktree(tree)
  await link(['deploy'], ['claude-code'], { project, mode: 'copy' })
  expect([home.has(`one/${DEPLOY}/SKILL.md`), home.isLink(`one/${DEPLOY}`)]).toEqual([true, false])
  home.write(`two/${DEPLOY}/notes.md`, 'Mine')
  await act('targets.unapply', { tools: ['claude-code'], project })
  expect([home.has(`one/${DEPLOY}`), home.read(`two/${DEPLOY}/notes.md`)]).toEqual([false, 'Mine'])
})

const cardText = (title: string) => `# ${title}\n\n## Solution\n\n${title}.\n`

async function withCopies() {
  const core = await withRepository()
  const { home, act, link, addWorktree, project } = core
  for (const tree of ['one', 'two']) addWorktree(tree)
  await link(['deploy'], ['claude-code'], { project, mode: 'copy' })
  await act('cards.add', { id: 'deploy', card: { ...CARD, title: 'Old' } })
  const write = (tree: string, slug: string, title = slug) =>
    home.write(`${tree}/${DEPLOY}/references/lesson-${slug}.md`, cardText(title))
  const cardsIn = (folder: string) =>
    home.list(`${folder}/references`).filter((name) => name !== 'LESSONS.md')
  return { ...core, write, cardsIn }
}

test('cards written in copies reach the library, and every copy follows it still', async () => {
  const { home, act, call, write, cardsIn } = await withCopies()
  write('one', 'wait')
  write('two', 'wait', 'Another')
  for (const tree of ['one', 'two']) write(tree, 'same')
  const index = `one/${DEPLOY}/references/LESSONS.md`
  home.write(index, `${home.read(index)}\n- [Wait](lesson-wait.md)\n`)
  // The copies are refreshed before any scan.
  await act('cards.retire', { id: 'deploy', slug: 'old' })
  await call('app.scan', {})
  write('shop', 'main')
  await call('app.scan', {})
  const cards = ['main', 'same', 'wait-2', 'wait'].map((slug) => `lesson-${slug}.md`)
  for (const folder of [`${LIBRARY}/deploy`, ...['shop', 'one', 'two'].map((tree) => `${tree}/${DEPLOY}`)])
    expect(cardsIn(folder), folder).toEqual([...cards, 'retired'])
  expect(home.read(`${LIBRARY}/deploy/references/LESSONS.md`)).toContain('lesson-wait-2.md')
  expect(home.list('.skills-manager/state/saved-cards')).toEqual([])

  write('one', 'same', 'Amended')
  await call('app.scan', {})
  expect(home.read(`${LIBRARY}/deploy/references/lesson-same-2.md`)).toBe(cardText('Amended'))
})

test.each([
  { hook_event_name: 'Stop' },
  { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'git worktree remove ../one' } },
])('a card outlives a worktree that is removed before any scan, after $hook_event_name', async (event) => {
  const { home, act, call, write, cardsIn } = await withCopies()
  await act('connections.connect', { tool: 'claude-code' })
  write('one', 'wait')
  callHook(home, 'claude-code', { ...event, cwd: home.path('one') })
  home.git('shop', 'worktree', 'remove', home.path('one'))
  await call('app.scan', {})
  expect(cardsIn(`${LIBRARY}/deploy`)).toEqual(['lesson-old.md', 'lesson-wait.md'])
})

const after = (hook_event_name: string, tool_name: string, tool_input: object) => ({
  hook_event_name,
  tool_name,
  tool_input,
})

test('each client saves a card as it is written, so that its worktree may be deleted by any means', async () => {
  const { home, act, call, write, cardsIn } = await withCopies()
  await act('connections.connect', { tool: 'claude-code' })
  const patch = (path: string) => `*** Begin Patch\n*** Add File: ${path}\n+# Wait\n*** End Patch`
  const events: Record<string, (path: string) => object> = {
    'claude-code': (file_path) => after('PostToolUse', 'Write', { file_path }),
    codex: (path) => after('PostToolUse', 'apply_patch', { command: patch(path) }),
    cursor: (file_path) => ({ hook_event_name: 'afterFileEdit', file_path }),
    'gemini-cli': (file_path) => after('AfterTool', 'write_file', { file_path }),
    'github-copilot': (path) => after('PostToolUse', 'Write', { path }),
    opencode: (filePath) => after('PostToolUse', 'write', { filePath }),
  }
  for (const [tool, event] of Object.entries(events)) {
    const card = write('one', tool)
    expect(callHook(home, tool, event(card))).toEqual({ code: 0, reply: undefined, err: '' })
    fs.unlinkSync(card)
  }
  home.delete('one')
  await call('app.scan', {})
  expect(cardsIn(`${LIBRARY}/deploy`)).toEqual(
    [...Object.keys(events), 'old'].map((slug) => `lesson-${slug}.md`).sort(),
  )
})

test("so is a card in an edited copy, or in one that an editor made, but not in a branch's own skill", async () => {
  const { home, act, call, write, cardsIn, addWorktree } = await withCopies()
  await act('connections.connect', { tool: 'claude-code' })
  home.write(`one/${DEPLOY}/notes.md`, 'Mine')
  await call('app.scan', {})
  for (const tree of ['editor', 'own']) addWorktree(tree)
  fs.cpSync(home.path('shop', DEPLOY), home.path('editor', DEPLOY), { recursive: true })
  home.skill(`own/${DEPLOY}`, 'What this branch has.')
  for (const tree of ['one', 'editor', 'own']) {
    callHook(home, 'claude-code', after('PostToolUse', 'Write', { file_path: write(tree, tree) }))
    home.delete(tree)
  }
  await call('app.scan', {})
  expect(cardsIn(`${LIBRARY}/deploy`)).toEqual(['lesson-editor.md', 'lesson-old.md', 'lesson-one.md'])
})

test('a conversation that starts in a new worktree has the links at once', async () => {
  const { home, act, link, addWorktree, project } = await withRepository()
  await link(['deploy'], ['claude-code'], { project })
  await act('connections.connect', { tool: 'claude-code' })
  addWorktree('outside')
  const start = () =>
    callHook(home, 'claude-code', { hook_event_name: 'SessionStart', cwd: home.path('outside') }).reply
  expect(start()).toMatchObject({ hookSpecificOutput: { hookEventName: 'SessionStart', reloadSkills: true } })
  expect(home.has(`outside/${DEPLOY}/SKILL.md`)).toBe(true)
  expect(start()?.hookSpecificOutput.reloadSkills).toBeUndefined()
})

test('the worktrees of a bare repository are one project, with the same links', async () => {
  const { home, act, link, list, projects } = await withRepository()
  home.git('shop', 'branch', '--move', 'trunk')
  home.git('.', 'clone', '--quiet', '--bare', 'shop', 'shop.git')
  for (const tree of ['fix', 'trunk', 'spike']) {
    home.git('shop.git', 'worktree', 'add', '--quiet', home.path(tree))
    writeClaudeTurn(home, NOW - 1000, [{ tool: 'Skill', input: { skill: 'deploy' } }], home.path(tree))
  }
  expect((await list()).map(({ id }) => id).sort()).toEqual(['deploy', 'open-pr'])
  await link(['deploy'], ['claude-code'], { project: home.path('fix') })
  expect(await projects()).toEqual(['trunk'])
  for (const tree of ['fix', 'trunk', 'spike']) {
    expect(home.list(`${tree}/${DEPLOY}`)).toEqual(['SKILL.md'])
    expect(home.git(tree, 'status', '--short')).toBe('')
  }
  await act('log.undo')
  expect(home.list('spike/.claude/skills')).toEqual(['open-pr'])
})

test("a bare repository's links and choices pass to the worktree that stands for it next", async () => {
  const { home, act, call, list, projects } = await withRepository()
  home.git('shop', 'branch', '--move', 'trunk')
  home.git('.', 'clone', '--quiet', '--bare', 'shop', 'shop.git')
  const git = (verb: string, ...trees: string[]) =>
    trees.forEach((tree) => home.git('shop.git', 'worktree', ...verb.split(' '), home.path(tree)))
  const expectLinks = async (leader: string, ...others: string[]) => {
    await list()
    expect(await projects()).toEqual([leader])
    expect(await call('presets.list', {})).toMatchObject([{ appliedTo: [{ project: home.path(leader) }] }])
    for (const tree of [leader, ...others]) {
      expect(home.list(`${tree}/${DEPLOY}`)).toEqual(['SKILL.md'])
      expect(home.git(tree, 'status', '--short')).toBe('')
    }
    expect((await call('doctor.check', {})).filter(({ fixable }) => fixable)).toEqual([])
  }
  git('add --quiet', 'fix', 'spike', 'third')
  await act('presets.create', { name: 'web', ids: ['deploy'] })
  await act('targets.apply', { presets: ['web'], tools: ['claude-code'], project: home.path('fix') })
  git('remove', 'fix')
  await expectLinks('spike', 'third')
  git('add --quiet', 'trunk')
  await expectLinks('trunk', 'spike', 'third')
  git('remove', 'trunk', 'spike', 'third')
  await list()
  git('add --quiet', 'fresh')
  await expectLinks('fresh')
})
