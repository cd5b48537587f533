import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home, skillText } from '#support/home.ts'

test('lint exits 1 on an error, and --fix leaves only the findings on stdout', () => {
  const home = new Home()
  const cli = cliFor(home)
  const path = home.write('skills/demo/SKILL.md', skillText('demo', 'Steps.', 'Use when: asked'))
  const { code, out } = cli.run('lint', 'skills', '--json')
  expect(code).toBe(1)
  expect(JSON.parse(out)).toContainEqual(
    expect.objectContaining({
      path,
      rule: 'yaml',
      severity: 'error',
      line: 3,
      message: expect.stringContaining('YAML'),
    }),
  )
  expect(cli.run('lint', 'skills').out).toContain(`${path}:3: error: `)
  expect(cli.json('lint', 'skills', '--fix')).toMatchObject([{ rule: 'version-missing' }])
  expect(cli.run('lint').code).toBe(2)
})

test('the hook stops a commit that breaks a skill, and no other', () => {
  const home = new Home()
  const commit = (...paths: string[]) => {
    home.git('repo', 'add', '--all', ...paths)
    home.git('repo', 'commit', '--quiet', '-m', 'Change')
  }
  home.git('repo', 'init')
  cliFor(home).ok('lint', '--install-hook', 'repo')
  home.write('repo/README.md', 'Skills')
  commit()
  home.skill("repo/our team's/demo", '[Notes](references/notes.md)')
  home.write("repo/our team's/demo/references/notes.md", 'Notes')
  commit()
  home.delete("repo/our team's/demo/references")
  home.write('repo/README.md', 'More skills')
  commit('README.md')
  expect(commit).toThrow(/references\/notes\.md, which does not exist/)
})

test.for(['repo/skills/demo', 'demo'])(
  'the hook judges what is staged in %s, not the working tree',
  (folder) => {
    const home = new Home()
    const [repo] = folder.split('/')
    const commit = (...flags: string[]) => home.git(repo, 'commit', '--quiet', '-m', 'Change', ...flags)
    home.git(repo, 'init')
    cliFor(home).ok('lint', '--install-hook', repo, '--strict')
    home.skill(folder, '[Notes](notes.md)')
    home.git(repo, 'add', '--all')
    home.write(`${folder}/notes.md`, 'Not staged')
    expect(commit).toThrow(/^(?:skills\/demo\/)?SKILL\.md:\d+: error: This links to notes\.md/m)

    home.git(repo, 'add', '--all')
    home.write(`${folder}/SKILL.md`, 'Broken, but not staged')
    commit()
    expect(() => commit('--all')).toThrow(/no front matter/)
    expect(home.read(`${folder}/SKILL.md`)).toBe('Broken, but not staged')
  },
)
