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

test('the telling line of an error is the one that names its cause', () => {
  const output =
    '> shop@1.0.0 test\nnpm error code 1\n\u001B[31mError: DATABASE_URL is not set\u001B[0m\n    at main (a.js:1:1)'
  expect(errorLine(output)).toBe('Error: DATABASE_URL is not set')
})
