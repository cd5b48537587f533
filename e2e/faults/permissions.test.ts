import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { startTeam } from '#support/team.ts'

const LIBRARY = '.skills-manager/skills'

/** Root may read anything, so as root the command runs without the capabilities that allow it. */
function startUnprivileged(env = {}) {
  const home = new Home()
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+rwX', home.root]))
  const withoutOverride = ['setpriv', '--bounding-set=-dac_override,-dac_read_search']
  const shut = (path: string, mode = 0) => fs.chmodSync(home.path(path), mode)
  return { home, shut, ...cliFor(home, env, process.getuid?.() === 0 ? withoutOverride : []) }
}

const onLinux = test.skipIf(process.platform !== 'linux')

onLinux('an unreadable project or tool folder stops nothing else, and is named', () => {
  const { home, shut, run, ok, json } = startUnprivileged()
  ok('add', home.skill('source/foo'))
  ok('switch', 'on', 'foo', '--tool', 'claude-code', '--project', home.mkdir('app'))
  ok('switch', 'on', 'foo', '--tool', 'cursor')
  for (const path of ['app', '.cursor/skills']) shut(path)

  expect(json('list')).toHaveLength(1)
  ok('status')
  ok('switch', 'on', 'foo', '--tool', 'codex')
  expect(ok('doctor')).toContain(`does not allow access to ${home.path('.cursor/skills')}`)
  expect(run('unapply', '--tool', 'cursor')).toMatchObject({
    code: 1,
    err: expect.stringContaining('Check its permissions'),
  })
})

onLinux(
  'unreadable files and undecodable names are reported, and the rest is added and kept in history',
  () => {
    const { home, shut, ok, json } = startUnprivileged()
    const undecodable = (folder: string) =>
      Buffer.concat([Buffer.from(`${home.path(folder)}/`), Buffer.from('b4fac2eb', 'hex')])
    home.skill('source/foo')
    home.write('source/foo/locked.txt', 'x')
    home.mkdir('source/private')
    fs.writeFileSync(undecodable('source/foo'), 'x')
    for (const path of ['source/foo/locked.txt', 'source/private']) shut(path)
    expect(json('add', 'source').plan.notices).toHaveLength(3)

    home.write(`${LIBRARY}/foo/locked.txt`, 'x')
    shut(`${LIBRARY}/foo/locked.txt`)
    fs.writeFileSync(undecodable(`${LIBRARY}/foo`), 'x')
    ok('file', 'save', 'foo', 'notes.md', '--file', home.write('notes.md', 'kept'))
    expect(json('diff', 'foo')).toMatchObject([{ path: 'notes.md', after: 'kept' }])
    ok('rollback', 'foo', '1')
    expect([home.has(`${LIBRARY}/foo/notes.md`), home.has(`${LIBRARY}/foo/locked.txt`)]).toEqual([
      false,
      true,
    ])
  },
)

onLinux('read-only folders are adopted, across file systems too', () => {
  const library = fs.mkdtempSync('/dev/shm/skills-manager-test-')
  onTestFinished(() => void execFileSync('sh', ['-c', 'chmod -R u+rwX "$0" && rm -r "$0"', library]))
  const { home, shut, ok, json } = startUnprivileged({ SKILLS_MANAGER_HOME: library })
  for (const name of ['inner', 'whole']) home.skill(`.claude/skills/${name}`)
  home.write('.claude/skills/inner/assets/a.txt', 'a')
  for (const path of ['inner/assets', 'whole']) shut(`.claude/skills/${path}`, 0o555)

  ok('adopt', '--yes')

  expect(Object.fromEntries(json('list').map(({ id, kind }) => [id, kind]))).toEqual({
    inner: 'library',
    whole: 'linked',
  })
  expect([home.list('.claude/skills'), home.read('.claude/skills/inner/assets/a.txt')]).toEqual([
    ['inner', 'whole'],
    'a',
  ])
})

onLinux.each([
  ['a folder that cannot be listed', 'references', 0],
  ['a folder that cannot be entered', 'references', 0o444],
  ['a file', 'references/guide.md', 0],
])('history takes %s as unchanged, goes on with the rest, and doctor names it', (_, path, mode) => {
  const { home, shut, ok, json } = startUnprivileged()
  home.write('source/foo/references/guide.md', 'precious')
  ok('add', home.skill('source/foo'))
  shut(`${LIBRARY}/foo/${path}`, mode)
  ok('scan')
  expect(json('history', 'foo')).toHaveLength(1)

  home.write(`${LIBRARY}/foo/notes.md`, 'new')
  ok('scan')
  expect(json('diff', 'foo').map((diff) => diff.path)).toEqual(['notes.md'])
  expect(ok('doctor')).toContain(`The history of foo leaves out what cannot be read: ${path}`)
})

test.skipIf(process.platform !== 'linux').for(['foo', 'foo/references', 'foo/references/guide.md'])(
  'sync leaves an unreadable %s alone on both sides, and catches up later',
  { timeout: 120_000 },
  (path) => {
    const { home, shut, ok } = startUnprivileged()
    const team = startTeam()
    home.write('source/foo/references/guide.md', 'Precious.\n')
    ok('add', home.skill('source/foo'))
    ok('sync', '--remote', team.url, '--all', '--yes')
    team.tamper(() => {
      team.server.write('clone/skills/foo/references/guide.md', 'More precious.\n')
      team.server.write('clone/skills/foo/references/new.md', 'New.\n')
    })
    const head = team.head()

    shut(`${LIBRARY}/${path}`)
    ok('scan')
    expect(ok('sync', '--yes')).toContain('cannot be read here')
    shut(`${LIBRARY}/${path}`, path.endsWith('.md') ? 0o644 : 0o755)
    ok('sync')
    expect([team.head(), home.read(`${LIBRARY}/foo/references/guide.md`)]).toEqual([head, 'More precious.\n'])
  },
)

onLinux('eject refuses to hand back a skill without the part that it cannot read', () => {
  const { home, shut, run, ok } = startUnprivileged()
  home.skill('.claude/skills/foo')
  home.write('.claude/skills/foo/references/guide.md', 'Precious.')
  ok('adopt', '--yes')
  shut(`${LIBRARY}/foo/references`)
  expect(run('eject', '--yes')).toMatchObject({
    code: 1,
    err: expect.stringContaining('references cannot be read'),
  })
  shut(`${LIBRARY}/foo/references`, 0o755)
  ok('eject', '--yes')
  home.delete('.skills-manager')
  expect(home.read('.claude/skills/foo/references/guide.md')).toBe('Precious.')
})
