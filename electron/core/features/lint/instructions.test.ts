import { execFileSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'
import { posixTest } from '#support/systems.ts'

const fence = (code: string, language = 'bash') => `\`\`\`${language}\n${code}\n\`\`\``

function start(folder = 'demo') {
  const { home, call } = startCore()
  const lint = async (body: string, fields = '') => {
    home.write(
      `${folder}/SKILL.md`,
      `---\nname: demo\ndescription: Costs $1.50.\n${fields}metadata:\n  version: "1"\n---\n${body}\n`,
    )
    const found = await call('lint.run', { targets: [home.path(folder)], strict: true })
    return found
      .filter(({ rule }) => rule !== 'unknown-field')
      .map(({ severity, rule }) => `${severity} ${rule}`)
  }
  const expectEach = async (bodies: string[], expected: string[], fields?: string) => {
    for (const body of bodies) expect.soft(await lint(body, fields), body).toEqual(expected)
  }
  return { home, call, expectEach }
}

test('a bundled file that is not there fails strict lint, however it is named', async () => {
  const { home, expectEach } = start()
  home.write('demo/docs/guide.md', 'Steps.')
  await expectEach(
    [
      'Run `scripts/fill.py` to generate the report.',
      'Create a folder, then run scripts/fill.py.',
      'See references/api-spec.md.',
      '- **references/api.md**: the API',
      'Use the template in `assets/form.docx`.',
      'Read docs/other.md first.',
      'For forms, see FORMS.md.',
      '先运行scripts/fill.py来生成报告。',
      fence('python3 scripts/fill.py in.pdf'),
      fence('./scripts/fill'),
      fence('cat references/api.md'),
      fence('node "${CLAUDE_SKILL_DIR}/bin/fill.js"'),
      'Run `{baseDir}/fill.py`.',
    ],
    ['error missing-bundled'],
  )
  await expectEach(
    [
      'Save the notes to `references/notes.md`.',
      'Add helpers, e.g. `scripts/rotate.py`.',
      "Run the project's `scripts/test.sh`.",
      'Run `scripts/setup.sh` if it exists.',
      'Read src/index.ts and docs/guide.md, and see README.md.',
      'See https://example.com/scripts/a.py and `scripts/<name>.py`.',
      fence('- run: ./scripts/deploy.sh', 'yaml'),
      fence('convert a.png -o assets/out.png'),
    ],
    [],
  )
})

test("a project's skill may run the project's scripts", async () => {
  const { home, expectEach } = start('app/.claude/skills/demo')
  home.write('app/scripts/build.sh', '')
  await expectEach(['Run `scripts/build.sh`.'], [])
  await expectEach(['Run `scripts/release.sh`.'], ['error missing-bundled'])
})

posixTest('a script that is run directly must be executable', async () => {
  const { home, expectEach } = start()
  const scripts = ['scripts/check.sh', 'scripts/sum.py', 'go'].map((path) =>
    home.write(`demo/${path}`, '#!/bin/sh\n'),
  )
  const direct = [
    fence('./scripts/check.sh'),
    fence('cd x && DEBUG=1 scripts/sum.py --all'),
    fence('"${CLAUDE_SKILL_DIR}/scripts/check.sh" now'),
    fence('./go'),
    'Run `scripts/check.sh`.',
    'Then `./scripts/sum.py a.csv`.',
    '运行 ./scripts/check.sh。',
  ]
  await expectEach(direct, ['warning not-executable'])
  await expectEach(
    [
      fence('bash ./scripts/check.sh\npython3 \\\n  ./scripts/sum.py a'),
      fence('source ./scripts/check.sh'),
      fence('chmod +x scripts/check.sh\n./scripts/check.sh'),
      fence('scripts/sum.py   # adds up', 'text'),
      'The sums are in `scripts/sum.py`.',
    ],
    [],
  )
  for (const script of scripts) chmodSync(script, 0o755)
  await expectEach(direct, [])
})

test('a price or a variable that would become an argument is found, and a meant argument is not', async () => {
  const { expectEach } = start()
  const mistaken = ['A call costs $0.02.', '每月 $20。', fence("ps | awk '{print $1}'")]
  await expectEach([...mistaken, 'The fee is $5.', fence('echo "$1"')], ['warning argument-sign'])
  await expectEach(mistaken, ['warning argument-sign'], 'argument-hint: "[issue]"\n')
  await expectEach([fence('gh issue view $0'), 'Find the price of $0.'], [], 'argument-hint: "[issue]"\n')
  await expectEach(
    [
      'Migrate $0 from $1 to $2.',
      `Fix issue $0.\n${fence('gh issue view $0')}`,
      'It costs \\$0.02, $5k or $500.',
      fence('echo "${1}"'),
    ],
    [],
  )
})

test('Chinese orders contradict each other only about one thing', async () => {
  await start().expectEach(
    [
      '不要使用 npm，必须用 npm。',
      '提交前必须运行测试。\n\n不要在提交前运行测试。',
      '- 注意：不要修改配置文件，因为它是生成的。\n- 你必须修改配置文件。',
      '回复必须使用英文。回复不得使用英文。',
      '如果测试失败，不要提交代码。如果测试失败，必须提交代码。',
    ],
    ['warning contradiction'],
  )
  await start().expectEach(
    [
      '不要使用 npm，必须使用 pnpm。',
      '标题必须使用英文。正文不要使用英文。',
      '如果测试失败，不要提交代码。如果测试通过，必须提交代码。',
      '必须运行测试。不要运行测试，除非用户要求。',
    ],
    [],
  )
})

test('worktrees are left alone, unless one is named', async () => {
  const { home, call } = startCore()
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
      cwd: home.path('repo'),
      env: home.env,
    })
  home.skill('repo/skills/a', '[gone](gone.md)')
  git('init', '-q')
  git('add', '.')
  git('commit', '-qm', 'One')
  for (const path of ['trees/one', 'skills/a/two']) git('worktree', 'add', '-q', path)
  home.skill('repo/.claude/worktrees/left-over/skills/a', '[gone](gone.md)')
  home.write('repo/vendor/kit/.git', 'gitdir: ../../.git/modules/kit\n')
  home.skill('repo/vendor/kit/b', '[gone](gone.md)')
  const faulted = async (folder: string) =>
    (await call('lint.run', { targets: [home.path(folder)], strict: true }))
      .filter(({ severity }) => severity === 'error')
      .map(({ path }) => path)
  expect(await faulted('repo')).toEqual(
    ['skills/a', 'vendor/kit/b'].map((path) => home.path(`repo/${path}/SKILL.md`)),
  )
  expect(await faulted('repo/trees/one')).toHaveLength(1)
})
