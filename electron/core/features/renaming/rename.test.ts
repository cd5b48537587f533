import { expect, test } from 'vitest'
import { person, skill, writeConversation } from '#support/conversations.ts'
import { CARD, codesOf, LIBRARY, NOW, refusal, startCore } from '#support/core.ts'
import { Home, skillText } from '#support/home.ts'
import { writeRunnable } from '#support/runnable.ts'
import { posixTest } from '#support/systems.ts'

const CALLER = `---
name: caller
description: Calls the other one when a release is due.
requires: [db-sync, other] # db-sync first
---
Run /db-sync, then read ../db-sync/references/notes.md.
Use the \`db-sync\` skill. See https://example.com/skills/db-sync/SKILL.md.
Try \`db-sync --all\` and the db-sync-two skill.
`

async function library() {
  const started = startCore()
  const { home, act } = started
  home.write(
    'source/db-sync/SKILL.md',
    '\uFEFF---\r\nname: "db-sync" # id\r\ndescription: Syncs a database.\r\n---\r\nRun `db-sync`, or ~/.claude/skills/db-sync/go.sh.\r\n',
  )
  home.write('source/db-sync/references/notes.md', 'Notes.\n')
  home.write('source/caller/SKILL.md', CALLER)
  home.write('source/caller/scripts/go.sh', 'cat ../../db-sync/references/notes.md\n')
  await act('skills.add', { source: home.path('source') })
  const rename = (name = 'copy-db', id = 'db-sync') => act('skills.rename', { id, name })
  return { ...started, rename, read: (path: string) => home.read(`${LIBRARY}/${path}`) }
}

posixTest(
  'the name, folder, links, copies, presets and references change together, and undo is exact',
  async () => {
    const { home, call, act, link, rename, read } = await library()
    home.git('app', 'init', '-q')
    home.git('app', 'commit', '-q', '--allow-empty', '-m', 'Start')
    home.git('app', 'worktree', 'add', '-q', '../branch')
    await link(['db-sync'], ['claude-code'], { project: home.path('app') })
    await link(['db-sync', 'caller'], ['claude-code'])
    await link(['db-sync', 'caller'], ['cursor'], { project: home.path('app'), mode: 'copy' })
    home.write('.claude/skills/theirs/SKILL.md', skillText('theirs', 'Run /db-sync first.'))
    await call('app.scan', {})
    const before = read('db-sync/SKILL.md')

    const shown = await call('skills.rename', { id: 'db-sync', name: 'copy-db', dryRun: true })
    expect(shown.plan.diffs.map(({ path }) => path)).toEqual([
      'db-sync/SKILL.md',
      'caller/SKILL.md',
      'caller/scripts/go.sh',
    ])
    expect(shown.plan.notices).toMatchObject([
      { code: 'rename.doubtful', params: { places: 'caller/SKILL.md:4,8' } },
      { code: 'rename.notOurs', params: { skills: 'theirs' } },
      { code: 'notice.worktreesFollow' },
    ])
    await rename()
    expect(read('copy-db/SKILL.md')).toBe(
      before.replace('"db-sync"', '"copy-db"').replace('/db-sync/', '/copy-db/'),
    )
    expect(read('caller/SKILL.md')).toBe(
      CALLER.replace('[db-sync', '[copy-db')
        .replace(' /db-sync', ' /copy-db')
        .replace('../db-sync', '../copy-db')
        .replace('`db-sync` skill', '`copy-db` skill'),
    )
    expect(home.list('.claude/skills')).toEqual(['caller', 'copy-db', 'theirs'])
    expect(home.read('app/.cursor/skills/copy-db/SKILL.md')).toBe(read('copy-db/SKILL.md'))
    expect(home.read('app/.cursor/skills/caller/scripts/go.sh')).toContain('../../copy-db/')
    expect([home.list('branch/.claude/skills'), home.list('branch/.cursor/skills')]).toEqual([
      ['copy-db'],
      ['caller', 'copy-db'],
    ])
    expect(home.git('app', 'status', '--porcelain')).toBe('')
    expect(JSON.stringify(await call('presets.list', {}))).toContain('copy-db')
    expect(await call('review.list', {})).toEqual([])

    await act('log.undo')
    expect([read('db-sync/SKILL.md'), read('caller/SKILL.md')]).toEqual([before, CALLER])
    expect(home.list('app/.cursor/skills')).toEqual(['caller', 'db-sync'])
    expect(home.read('.claude/skills/db-sync/SKILL.md')).toBe(before)
  },
)

posixTest("a tool's own switch, an edited copy and a person's own link come along", async () => {
  const { home, call, link, rename } = await library()
  await link(['db-sync'], ['claude-code', 'codex'])
  await link(['db-sync'], ['cursor'], { mode: 'copy' })
  const switchedOff = `path = ${JSON.stringify(home.path(LIBRARY, 'db-sync/SKILL.md'))}`
  home.write('.codex/config.toml', `[[skills.config]]\n${switchedOff}\nenabled = false\n`)
  home.write('.cursor/skills/db-sync/mine.md', 'Mine.')
  home.write('.claude/settings.json', '{"skillOverrides":{"db-sync":"user-invocable-only"}}')
  home.link('.gemini/skills/db-sync', home.path(LIBRARY, 'db-sync'))
  await call('app.scan', {})
  await rename()
  expect(JSON.parse(home.read('.claude/settings.json')).skillOverrides).toEqual({
    'copy-db': 'user-invocable-only',
  })
  expect(home.read('.codex/config.toml')).toMatch(/copy-db\/SKILL.md"\nenabled = false/)
  expect(home.read('.cursor/skills/copy-db/mine.md')).toBe('Mine.')
  for (const tool of ['.cursor', '.gemini']) {
    expect(home.list(`${tool}/skills`)).toEqual(['copy-db'])
    expect(home.read(`${tool}/skills/copy-db/SKILL.md`)).toContain('"copy-db"')
  }
})

test('earlier uses still count, also once another skill has the old name', async () => {
  const { home, clock, call, act, addSkills, rename } = await library()
  await act('cards.add', { id: 'db-sync', card: CARD })
  await rename()
  clock.now += 60_000
  home.delete('source/db-sync')
  await addSkills('db-sync')
  writeConversation(home, NOW - 3_600_000, [person('Copy it'), skill('db-sync')])
  await call('app.scan', {})
  const usesOf = async (id: string) =>
    (await call('skills.show', { id })).usage.byTool.reduce((sum, { uses }) => sum + uses, 0)
  expect([await usesOf('copy-db'), await usesOf('db-sync')]).toEqual([1, 0])
  expect(home.list(`${LIBRARY}/copy-db/references`)).toContain('lesson-drain-first.md')
})

test('neither an update, nor adding the source again, nor a rollback brings the old name back', async () => {
  const { home, call, act, rename, read } = await library()
  await rename()
  expect((await call('skills.add', { source: home.path('source'), confirm: true })).status).toBe('unchanged')
  home.write(
    'source/db-sync/SKILL.md',
    skillText('db-mirror', 'Run `db-sync`, or ~/.claude/skills/db-sync/go.sh.\n\nNew.'),
  )
  home.write('source/caller/SKILL.md', CALLER.replace('Run /db-sync,', 'Always run /db-sync,'))
  expect((await act('updates.apply')).failures).toEqual([])
  expect(read('copy-db/SKILL.md')).toMatch(/name: copy-db[^]*skills\/copy-db\/[^]*New\./)
  expect(read('caller/SKILL.md')).toContain('Always run /copy-db,')
  await act('history.rollback', { id: 'copy-db', iteration: 1 })
  expect(read('copy-db/SKILL.md')).toContain('name: "copy-db" # id')
})

posixTest('a runnable skill gets the name in its manifest, and stays trusted', async () => {
  const { home, call, act } = startCore()
  await act('skills.add', { source: writeRunnable(home, 'source/echo', { manifest: { name: 'echo' } }) })
  await act('runnables.trust', { id: 'echo' })
  await act('skills.rename', { id: 'echo', name: 'say' })
  expect(home.read(`${LIBRARY}/say/manifest.yaml`)).toMatch(/name"?: ?"?say/)
  expect(await call('runnables.run', { id: 'say' })).toMatchObject({ status: 'success' })
})

test('a skill in place has its folder renamed, and a change of case alone works', async () => {
  const { home, act } = startCore(new Home())
  home.write('work/PDF/SKILL.md', skillText('PDF', 'Read it.'))
  await act('skills.add', { source: home.path('work/PDF'), link: true })
  expect(codesOf((await act('skills.rename', { id: 'PDF', name: 'pdf' })).consents)).toContain(
    'rename.movesInPlace',
  )
  expect(home.list('work')).toEqual(['pdf'])
})

test('a bad or taken name is refused, and nothing changes without consent', async () => {
  const { home, call, link, rename } = await library()
  await link(['db-sync'], ['claude-code'])
  home.skill('.claude/skills/mine')
  for (const name of ['../x', 'Two Words', 'nul', 'a'.repeat(65), ''])
    await expect(rename(name)).rejects.toMatchObject(refusal('rename.badName'))
  for (const name of ['caller', 'mine'])
    await expect(rename(name)).rejects.toMatchObject(refusal('rename.nameTaken'))
  expect((await call('skills.rename', { id: 'db-sync', name: 'free' })).status).toBe('needs-consent')
  expect(home.list(LIBRARY)).toEqual(['caller', 'db-sync'])
})

test('a name that is an everyday word changes only where it means the skill', async () => {
  const { home, act, addSkills } = startCore()
  await addSkills('copy')
  const body = (name: string) =>
    `For pages, see ${name}. Never copy a page.\n\n## Related skills\n\n- **${name}**: for good copy\n\n## Steps\n\n先调用 \`${name}\` 技能。\nRun \`copy a b\`.`
  home.skill('more/caller', body('copy'))
  await act('skills.add', { source: home.path('more/caller') })
  await act('skills.rename', { id: 'copy', name: 'wording' })
  expect(home.read(`${LIBRARY}/caller/SKILL.md`)).toBe(skillText('caller', body('wording')))
})

test('an agent cannot reach a protected SKILL.md by renaming a mutable skill', async () => {
  const { home, act } = await library()
  await act('zones.protect', { id: 'db-sync', protect: false })
  const agent = startCore(home, { CLAUDECODE: '1' })
  await expect(agent.act('skills.rename', { id: 'db-sync', name: 'copy-db' })).rejects.toMatchObject(
    refusal('error.personOnly'),
  )
})

test('test results still count after a rename and a release, but not after an edit', async () => {
  const { call, act, context, rename } = await library()
  context.db.run(
    "INSERT INTO sm_case_outcomes SELECT uid, tree_hash, entry_hash, 'one', 1 FROM sm_skills WHERE id = 'caller'",
  )
  const counted = () => context.db.get("SELECT outcome_total AS count FROM sm_skills WHERE id = 'asker'")
  await rename('asker', 'caller')
  await act('releases.create', { id: 'asker', tag: 'v1' })
  expect(counted()).toEqual({ count: 1 })
  await call('files.save', { id: 'asker', path: 'notes.md', text: 'New.', base: null })
  expect(counted()).toEqual({ count: 0 })
})
