import { expect, test } from 'vitest'
import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { agent, failed, person, ran } from '#support/conversations.ts'
import { draftCard } from './draft-card.ts'
import { errorLine } from './error-line.ts'
import { findLessons } from './find-lessons.ts'

const SKILL: Turn = { kind: 'skill', name: 'house-style' }
const EDIT: Turn = { kind: 'edit', path: '/work/shop/cart.ts' }
const LOOKING = ['ls src', 'git status', 'cat package.json | head', 'rg cart'].map((each) => ran(each))
const CORRECTION = "No, don't use npm. We always use pnpm here, because the lockfile is shared."
const NO_MODULE = `Traceback (most recent call last):\n  File "a.py", line 1\nModuleNotFoundError: No module named 'shop'\n`

const cardsOf = (turns: Turn[]) => findLessons(turns).map((lesson) => draftCard(turns, lesson))

test('a correction is found among many commands, even when the agent says nothing', () => {
  const turns = [person('add dayjs'), SKILL, ...LOOKING, ran('npm i dayjs'), person(CORRECTION), ...LOOKING]
  expect(findLessons(turns)).toMatchObject([
    { kind: 'correction', turn: 7, evidence: [6, 7], skill: 'house-style' },
  ])
  expect(cardsOf(turns)).toMatchObject([
    {
      title: 'We always use pnpm here, because the lockfile is shared',
      scenario: 'When asked: add dayjs',
      problem: expect.stringContaining('`npm i dayjs`'),
      rootCause: 'because the lockfile is shared',
    },
  ])
})

test('a skill from long before is not the one in use', () => {
  const chat = Array.from({ length: 6 }, () => [person('go on'), agent('Done.')]).flat()
  const turns = [SKILL, ...chat, ran('npm i dayjs'), person(CORRECTION), agent('Sorry, switching.')]
  expect(findLessons(turns)).toMatchObject([{ kind: 'correction', skill: undefined }])
})

test.each([
  ['in a code block', `\`\`\`\n${CORRECTION}\n\`\`\``],
  ['quoted', `> ${CORRECTION}`],
  ['in quotation marks', `The ticket says "${CORRECTION}"`],
  ['in a log', `ERROR ${CORRECTION}`],
  ['added by the client', `<system-reminder>${CORRECTION}</system-reminder>`],
])('words that are %s are no correction', (_how, text) => {
  expect(findLessons([person('add dayjs'), SKILL, ran('npm i dayjs'), person(text), agent('OK.')])).toEqual(
    [],
  )
})

test('a fix names the error and what changed, in the language of the person', () => {
  const attempts = [failed('pytest', NO_MODULE), ...LOOKING, failed('pytest -v', NO_MODULE)]
  const turns = [
    person('跑一下测试'),
    SKILL,
    ...attempts,
    ran('PYTHONPATH=src pytest 2>&1 | tail -5', '8 passed'),
  ]
  expect(findLessons(turns)).toMatchObject([{ kind: 'fix', turn: 2, evidence: [2, 8], skill: 'house-style' }])
  expect(cardsOf(turns)).toMatchObject([
    {
      title: '运行 `pytest` 时加上 `PYTHONPATH=src`',
      problem: "`pytest` 失败，报错 `ModuleNotFoundError: No module named 'shop'`",
    },
  ])
})

test('a set-up step between two runs of one command is a fix', () => {
  const turns = [
    failed('make itest', 'connect ECONNREFUSED'),
    ...LOOKING,
    ran('docker compose up -d'),
    ran('make itest'),
  ]
  expect(cardsOf(turns)).toMatchObject([{ title: 'Run `docker compose up -d` before `make itest`' }])
})

test.each([
  ['an edit', [failed('npm test', '1 failed'), EDIT, ran('npm run build'), ran('npm test')]],
  ['an edit in the shell', [failed('make', 'a.c:1: error: x'), ran('sed -i s/x/y/ a.c'), ran('make -j2')]],
  ['a retry', [failed('npm ci', 'ECONNRESET'), ran('sleep 5 && npm ci')]],
  ['a mistyped path', [failed('node biuld.js', 'Cannot find module biuld.js'), ran('node build.js')]],
  ['an empty search', [failed('grep -r cart src', ''), ran('grep -ri cart .')]],
  ['a skipped check', [failed('git commit -m a', 'hook failed'), ran('git commit -m a --no-verify')]],
  ['a failure behind a pipe', [failed('pytest', NO_MODULE), ran('python -m pytest | tail', NO_MODULE)]],
])('%s is no fix', (_what, turns) => {
  expect(findLessons(turns)).toEqual([])
})

const SUMMARY = `## Summary\n\n${'- Looked through the layout, and confirmed that everything else behaves as before\n'.repeat(9)}\n`

test('a correction is found and quoted amid long summaries, and in a long message', () => {
  const brief = 'After that, the checkout page needs a summary of the order with its totals. '.repeat(12)
  for (const said of [CORRECTION, `${CORRECTION}\n\n${brief}`, `${brief}\n\n${CORRECTION}`]) {
    const turns = [
      person('add dayjs'),
      agent(`I installed it with npm.\n\n${SUMMARY}`),
      person(said),
      agent('Let me look at the files.'),
      ...LOOKING,
      agent(`${SUMMARY}Sorry, I switched to pnpm.`),
    ]
    expect(findLessons(turns)).toMatchObject([{ evidence: [1, 2, 8] }])
    expect(cardsOf(turns)).toMatchObject([
      {
        title: 'We always use pnpm here, because the lockfile is shared',
        problem: 'The agent had to be corrected after this: I installed it with npm.',
      },
    ])
  }
})

test('a long document that was pasted after a request is no correction', () => {
  const pasted = `Please translate this page.\n\n${`${CORRECTION}\n`.repeat(12)}`
  expect(findLessons([ran('npm i dayjs'), person(pasted), agent('Understood. Here it is.')])).toEqual([])
})

test.each([
  ['no, use vitest', "I'll use vitest instead.", 1],
  ['用 vitest', '改用 vitest。', 1],
  ['skip that for now', 'OK, moving on.', 0],
  ['what does that do?', 'It runs the tests of the cart.', 0],
  ["I'll run it myself", 'OK.', 0],
])('“%s”, typed while rejecting a command', (text, reply, count) => {
  const turns = [person('add tests'), failed('npx jest cart', ''), { kind: 'person', text, rejects: true }]
  expect(findLessons([...(turns as Turn[]), agent(reply), ran('npx vitest cart')])).toHaveLength(count)
})

test('a terse correction takes its title from what the agent did about it', () => {
  const turns = [agent('Posted 🎉'), person('emojis AGAIN'), agent("Sorry, I've taken them out.")]
  const lesson = { kind: 'correction', turn: 1, skill: undefined, strength: 1 } as const
  expect(draftCard(turns, { ...lesson, evidence: [0, 1, 2] }).title).toBe("Emojis: I've taken them out")
})

test('a fix may follow one more prompt, unless that is a correction or the command is another', () => {
  const after = (said: string, command: string) =>
    findLessons([failed('npm i dayjs', 'npm: unknown option --x'), person(said), ran(command)])
  expect(after('go on', 'npm i dayjs --force')).toMatchObject([{ kind: 'fix', evidence: [0, 2] }])
  expect(after('go on', 'pnpm lint')).toEqual([])
  expect(after(CORRECTION, 'npm i dayjs --force')).toMatchObject([{ kind: 'correction' }])
})

test('the telling line of an error is the one that names its cause', () => {
  const output =
    '> shop@1.0.0 test\nnpm error code 1\n\u001B[31mError: DATABASE_URL is not set\u001B[0m\n    at main (a.js:1:1)'
  expect(errorLine(output)).toBe('Error: DATABASE_URL is not set')
})
