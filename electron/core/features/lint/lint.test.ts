import fs from 'node:fs'
import { join, relative, sep } from 'node:path'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'

const entry = (body = 'Steps.', fields = 'name: demo\ndescription: Use for demos.') =>
  `---\n${fields}\nmetadata:\n  version: "1.0"\n---\n${body}\n`
const withFields = (fields: string) => entry('Steps.', fields)
const fence = (code: string, language = 'bash') => `\`\`\`${language}\n${code}\n\`\`\``

/** The body of `entry` starts on line 7. */
function start(text: string | Uint8Array, files: Record<string, string> = {}, name = 'demo') {
  const core = startCore()
  core.home.write(`${name}/SKILL.md`, text)
  for (const [path, content] of Object.entries(files)) core.home.write(`${name}/${path}`, content)
  const targets = [core.home.path(name)]
  const lint = async (strict = false) =>
    (await core.call('lint.run', { targets, strict })).map(
      ({ severity, rule, line }) => `${severity} ${rule}:${line}`,
    )
  return { ...core, targets, lint }
}

test.for<[string, string | Uint8Array, string[]]>([
  ['a sound skill', entry(), []],
  ['CRLF', entry().replaceAll('\n', '\r\n'), []],
  ['a byte order mark', `\uFEFF${entry()}`, ['error encoding:1']],
  ['UTF-16', Buffer.from(`\uFEFF${entry()}`, 'utf16le'), ['error encoding:1']],
  ['an empty file', '', ['error front-matter:1']],
  ['no description', withFields('name: demo'), ['error description-missing:1']],
  ['a repeated key', withFields('name: demo\ndescription: a\ndescription: b'), ['error yaml:4']],
  ['a list as description', withFields('name: demo\ndescription:\n  - a'), ['error field-type:3']],
  [
    'another name',
    withFields('name: De--mo\ndescription: a'),
    ['error name-format:2', 'error name-folder:2'],
  ],
  ['1,024 characters', withFields(`name: demo\ndescription: ${'𠮷'.repeat(24)}${'a'.repeat(1000)}`), []],
  ['1,025', withFields(`name: demo\ndescription: ${'a'.repeat(1025)}`), ['error description-length:3']],
  [
    'long compatibility',
    withFields(`name: demo\ndescription: a\ncompatibility: ${'a'.repeat(501)}`),
    ['error compatibility-length:4'],
  ],
  ['a comment sign', withFields('name: demo\ndescription: Fixes bug #12'), ['warning description-cut:3']],
  ['no version', '---\nname: demo\ndescription: a\n---\n', ['warning version-missing:1']],
  [
    'a missing link',
    entry('See [it](references/a.md#top).\n![x](b.png)'),
    ['error missing-file:7', 'error missing-file:8'],
  ],
  [
    'no links to files',
    entry(`[a](https://a.b/c.md) [b](#c) [c](url) [d]({x}.md) \`[e](e.md)\`\n${fence('[f](f.md)', 'md')}`),
    [],
  ],
  ['a link after a sample', entry(`${fence('# A', 'markdown')}\n[b](b.md)`), ['error missing-file:10']],
  [
    'a link in a sample that has fences of its own',
    entry(fence(`${fence('ls')}\n[a](LICENSE)\n${fence('ls')}`, 'markdown')),
    ['warning missing-mention:11'],
  ],
  ['a quoted fence', entry('> ```\n> [a](a.md)\n> ```'), ['warning missing-mention:8']],
  [
    'indented code, and a list',
    entry('So:\n\n    [a](a.md)\n\n- One\n\n    [b](b.md)'),
    ['warning missing-mention:9', 'error missing-file:13'],
  ],
  [
    'a template',
    entry('## [Part name]\n[a](./part.md)\n[b](references/b.md)'),
    ['warning missing-mention:8', 'error missing-file:9'],
  ],
  [
    'link definitions',
    entry('[Output]: a.md\n[b]: b.md\nSee [b].'),
    ['warning missing-mention:7', 'error missing-file:8'],
  ],
  ['a missing mention', entry('Run `scripts/go.py`.'), ['warning missing-bundled:7']],
  ['broken shell', entry(fence('echo a\necho "b')), ['warning shell-syntax:9']],
  [
    'blanks and transcripts',
    entry([fence('git add <file>'), fence('$ ls\na (b)'), fence('if (', 'js')].join('\n')),
    [],
  ],
  [
    'leftovers',
    entry('TODO: finish\n<!-- FIXME -->\nSearch for TODO comments and `FIXME:`.'),
    ['warning todo:7', 'warning todo:8'],
  ],
  ['a contradiction', entry('- Always run the tests.\n- **Never** run tests.'), ['warning contradiction:8']],
  ['one in Chinese', entry('必须使用中文回复。\n禁止使用中文回复。'), ['warning contradiction:8']],
  [
    'orders that agree',
    entry('Always run tests.\nNever run tests on production.\nIf asked, never run tests.'),
    [],
  ],
  ['length', entry('a\n'.repeat(500)), ['warning length:1']],
  ['16 principles', entry(`## Principles\n${'- One\n'.repeat(16)}`), ['warning principle-cap:23']],
])('%s', async ([, text, expected]) => {
  expect(await start(text).lint()).toEqual(expected)
})

test('a mistyped script is an error, in the text and in a manifest', async () => {
  const manifest = (script: string) => `executor:\n  command: [node, ${script}, out.js]\n`
  const files = { 'scripts/deploy.js': '', 'scripts/step1.js': '' }
  const text = entry('Run `scripts/depoly.js`.\nThen `scripts/step2.js`.')
  expect(await start(text, { ...files, 'manifest.yaml': manifest('handlr.js') }).lint()).toEqual([
    'error missing-file:7',
    'warning missing-bundled:8',
    'error manifest:2',
  ])
  expect(await start(entry(), { ...files, 'manifest.yaml': manifest('scripts/deploy.js') }).lint()).toEqual(
    [],
  )
})

test('a card that is too large to read is not said to lack its sections', async () => {
  const { lint } = start(entry(), { 'references/lesson-big.md': 'a'.repeat(6_000_000) })
  expect(await lint()).toEqual(['warning length:1'])
})

test.each(['My_Skill', 'a--b', 'Release Notes (v2)', 'v1.2', '周报'])(
  'a new skill called %s passes',
  async (name) => {
    const { act, call, list } = startCore()
    await act('skills.create', { name })
    const found = await call('lint.run', { targets: [(await list())[0].id] })
    expect(found.filter(({ severity }) => severity === 'error')).toEqual([])
  },
)

test.each([
  [{ name: 'synced' }, 'lint.nameReserved'],
  [{ name: 'a'.repeat(65) }, 'lint.tooLong'],
  [{ name: '+++' }, 'error.badName'],
])('a new skill that no client would load is refused: %#', async (input, code) => {
  await expect(startCore().act('skills.create', input)).rejects.toMatchObject(refusal(code))
})

test('a name may be in any script, but not one that a client skips', async () => {
  expect(await start(withFields('name: 部署-ひ\ndescription: a'), {}, '部署-ひ').lint()).toEqual([])
  expect(await start(withFields('name: synced\ndescription: a'), {}, 'synced').lint()).toEqual([
    'error name-reserved:2',
  ])
})

test('strict makes errors of what some client objects to, and leaves heuristics as warnings', async () => {
  const { lint } = start(entry('TODO', 'name: demo\ndescription: a\ndisable-model-invocation: true'))
  expect(await lint()).toEqual(['warning unknown-field:4', 'warning manual-only:4', 'warning todo:8'])
  expect(await lint(true)).toEqual(['error unknown-field:4', 'error manual-only:4', 'warning todo:8'])
})

test('pages that SKILL.md leads to are checked, and so are cards', async () => {
  const { lint } = start(entry('[a](references/a.md)'), {
    'references/a.md': '[back](../SKILL.md)\n[gone](gone.md)',
    'references/lesson-x.md': '# X\n\nScenario: a\n\nProblem: b\n\nRoot cause: c\n\nSource: e\n',
    'references/lesson-short.md': '# Short\n\nSolution: d\n',
  })
  expect(await lint()).toEqual(['warning card-incomplete:1', 'error missing-file:2'])
})

test('shell blocks are never run', async () => {
  const { home, lint } = start('')
  home.write('demo/SKILL.md', entry(fence(`echo $(touch ${home.path('ran')})`)))
  expect(await lint()).toEqual([])
  expect(home.has('ran')).toBe(false)
})

test('a folder stands for its skills, and a file for the skill around it', async () => {
  const { home, call } = startCore()
  home.skill('repo/.claude/skills/a')
  home.skill('repo/deep/er/b')
  home.skill('suite/outer')
  home.skill('suite/outer/inner')
  const lint = async (...paths: string[]) =>
    (await call('lint.run', { targets: paths.map((path) => home.path(path)) })).map(({ path }) =>
      relative(home.root, path).replaceAll(sep, '/'),
    )
  expect(await lint('repo')).toEqual(['repo/.claude/skills/a/SKILL.md', 'repo/deep/er/b/SKILL.md'])
  home.write('repo/deep/er/b/scripts/x.py', '')
  home.write('repo/README.md', '')
  expect(await lint('repo/deep/er/b/scripts/x.py', 'repo/deep/er/b', 'repo/README.md')).toEqual([
    'repo/deep/er/b/SKILL.md',
  ])
  expect(await lint('suite')).toContain('suite/outer/inner/SKILL.md')
  await expect(lint('repo/README.md')).rejects.toMatchObject(refusal('error.lintOutsideSkill'))
  const targets = [home.path('repo/README.md')]
  expect(await startCore(new Home(), { PRE_COMMIT: '1' }).call('lint.run', { targets })).toEqual([])
  home.mkdir('empty')
  await expect(lint('empty')).rejects.toMatchObject(refusal('error.lintNoSkills'))
  await expect(lint('absent')).rejects.toMatchObject(refusal('error.noSuchPath'))
})

test('fixing any folder keeps its line endings, and can be undone', async () => {
  const broken = `\uFEFF\n${entry('[a](References/a%20b.md#x)', 'description：Use when: "asked"')}`
  const { home, act, call, lint, targets } = start(broken.replaceAll('\n', '\r\n'), {
    'references/A b.md': '',
  })
  fs.renameSync(home.path('demo/SKILL.md'), home.path('demo/skill.md'))
  const before = home.tree('demo')
  expect((await call('lint.run', { targets })).map(({ fixable }) => fixable)).toEqual([
    true,
    true,
    true,
    true,
    true,
  ])
  await act('lint.fix', { targets })
  expect(await lint()).toEqual(['error entry-file:1'])
  await act('lint.fix', { targets })
  const mended = entry(
    '[a](references/A%20b.md#x)',
    String.raw`name: demo${'\n'}description: "Use when: \"asked\""`,
  )
  expect(home.read('demo/SKILL.md')).toBe(mended.replaceAll('\n', '\r\n'))
  expect(await lint()).toEqual([])
  expect((await call('lint.fix', { targets })).status).toBe('unchanged')
  await act('log.undo')
  await act('log.undo')
  expect(home.tree('demo')).toEqual(before)
})

test('a fix never guesses, and never writes through a link', async () => {
  const { home, call, targets, lint } = start(withFields('name: other\ndescription: a\ntags: [a, b'))
  expect((await call('lint.fix', { targets })).status).toBe('unchanged')
  home.delete('demo/SKILL.md')
  home.link('demo/SKILL.md', home.write('elsewhere.md', `\uFEFF${entry()}`))
  expect(await lint()).toEqual(['error encoding:1', 'error linked-entry:1'])
  expect(await call('lint.fix', { targets })).toMatchObject({
    status: 'unchanged',
    plan: { notices: [{ code: 'notice.lintLinked' }] },
  })
})

test('a fix keeps the meaning of what it mends', async () => {
  const text = entry('[a](c%23%20%281.md)', 'name:\u00A0demo\ndescription:Fixes bug #12')
  const { home, act, call, targets, lint } = start(text, { 'C# (1.md': '' })
  expect((await act('lint.fix', { targets })).diffs).toMatchObject([{ path: join('demo', 'SKILL.md') }])
  expect(home.read('demo/SKILL.md')).toBe(
    entry('[a](C%23%20%281.md)', 'name: demo\ndescription: "Fixes bug #12"'),
  )
  expect(await lint()).toEqual([])
  home.write('demo/SKILL.md', withFields('name: demo\ndescription: See\nhttps://example.com'))
  expect((await call('lint.fix', { targets })).status).toBe('unchanged')
})

test('a protected skill is fixed only with consent, and dated', async () => {
  const { home, act, call, targets } = start(
    `\uFEFF${withFields('name: demo\ndescription: Use when: asked')}`,
  )
  fs.renameSync(home.path('demo/SKILL.md'), home.path('demo/skill.md'))
  await act('skills.add', { source: targets[0] })
  for (const target of ['demo', home.path(LIBRARY)])
    expect((await call('lint.fix', { targets: [target] })).status).toBe('needs-consent')
  await act('lint.fix', { targets: ['demo'] })
  expect((await call('lint.fix', { targets: ['demo'] })).status).toBe('needs-consent')
  await act('lint.fix', { targets: ['demo'] })
  expect(home.read(`${LIBRARY}/demo/SKILL.md`)).toMatch(
    /^---\nname: demo\ndescription: "Use when: asked"\n[^]*2026-12-31/,
  )
  expect(await call('skills.list', {})).toMatchObject([{ protection: 'approved' }])
  expect(await call('lint.run', { targets: ['demo'] })).toEqual([])
})

test('a save carries the errors of the new text, and still happens', async () => {
  const { act, addSkills } = startCore()
  await addSkills('demo')
  const revised = await act('zones.revise', { id: 'demo', text: entry('TODO\n[a](a.md)'), reason: 'Link' })
  expect(revised.notices).toMatchObject([{ code: 'notice.lintError', params: { path: 'SKILL.md', line: 8 } }])
  const saved = await act('files.save', { id: 'demo', path: 'a.md', text: '[b](b.md) [self](a.md)' })
  expect(codesOf(saved.notices)).toEqual(['notice.lintError'])
})

test("the hook goes where git looks, and never replaces a person's", async () => {
  const { home, act, call } = startCore()
  const path = home.mkdir('repo')
  await expect(call('lint.installHook', { path })).rejects.toMatchObject(refusal('error.lintNoRepository'))
  home.git('repo', 'init')
  home.git('repo', 'config', 'core.hooksPath', '.githooks')
  await act('lint.installHook', { path })
  await act('lint.installHook', { path, strict: true })
  const edited = `${home.read('repo/.githooks/pre-commit')}npm test\n`
  home.write('repo/.githooks/pre-commit', edited)
  await expect(call('lint.installHook', { path })).rejects.toMatchObject(refusal('error.lintHookExists'))
  expect(home.read('repo/.githooks/pre-commit')).toBe(edited)
  home.git('repo', 'config', 'core.hooksPath', home.path('everywhere'))
  expect((await call('lint.installHook', { path })).status).toBe('needs-consent')
})
