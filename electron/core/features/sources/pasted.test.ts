import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { Upstream } from '#support/upstream.ts'
import { readPasted } from './pasted.ts'

test.each(
  [
    ['skills.sh/site/example.com/x', 'https://example.com', 'x'],
    ['https://skills.sh/p/k3y', 'https://skills.sh/p/k3y'],
    ['https://skills.sh/acme/kit/a%3Ab?utm_source=x', 'github:acme/kit', 'a:b'],
    ['https://example.com/.well-known/skills/x/', 'https://example.com/.well-known/skills', 'x'],
    ['acme/kit#v2@pdf', 'acme/kit#v2', 'pdf'],
    ['acme/kit#kit@1.0.0', 'acme/kit#kit@1.0.0'],
    ['acme/kit/packs@pdf', 'acme/kit/packs', 'pdf'],
    ['https://github.com/acme/kit@pdf', 'https://github.com/acme/kit', 'pdf'],
    ['https://github.com/acme/kit/tree/kit@1.0', 'https://github.com/acme/kit/tree/kit@1.0'],
    ['https://github.com/acme/kit?ref=v2&skill=pdf', 'https://github.com/acme/kit#v2', 'pdf'],
    [
      'https://github.com/acme/kit/raw/refs/heads/a/b/SKILL.md',
      'https://github.com/acme/kit/tree/a/b/SKILL.md',
    ],
    ['https://github.com/acme/kit/pull/7/files', 'https://github.com/acme/kit#refs/pull/7/head'],
    ['https://github.com/acme/kit/commit/abc1234#diff-1', 'https://github.com/acme/kit/tree/abc1234'],
    ['gitlab:acme/team/kit@pdf', 'https://gitlab.com/acme/team/kit', 'pdf'],
    [
      'https://git.test/a/b/c/-/raw/v1/x/SKILL.md?inline=false',
      'https://git.test/a/b/c/-/blob/v1/x/SKILL.md',
    ],
    ['https://git.test/a/b/-/commit/abc1234', 'https://git.test/a/b/-/blob/abc1234'],
    ['https://git.test/a/b/-/archive/v1/b-v1.zip?path=skills', 'https://git.test/a/b#v1:skills'],
    ['https://codeberg.org/a/b/releases/tag/v1', 'https://codeberg.org/a/b/tree/v1'],
    ['https://dev.azure.com/a/b/_git/c?path=/x&version=GBa/b', 'https://dev.azure.com/a/b/_git/c#a/b:/x'],
    ['https://www.npmjs.com/package/@acme/kit/v/1.2.0', 'npm:@acme/kit@1.2.0'],
    ['npm i -D @acme/kit@next', 'npm:@acme/kit@next'],
    ['/plugin marketplace add acme/kit', 'acme/kit'],
    ['$ npx skills add acme/kit@a \\\n  --skill="b c" d --full-depth', 'acme/kit', 'a', 'b c', 'd'],
  ].map(([typed = '', source, ...skills]) => ({ typed, source, skills })),
)('$typed is followed', ({ typed, source, skills }) => {
  expect(readPasted(typed)).toEqual({ source, ...(skills.length > 0 && { skills }) })
})

test.each([
  ['skills.sh/acme', '/acme'],
  ['https://skills.sh/docs/cli', '/docs/cli'],
  ['https://skills.sh/acme/kit/pdf/security', '/security'],
  ['https://github.com/acme/kit?branch=x', '?branch'],
  ['https://github.com/acme/kit/tree/main?ref=v2', 'v2'],
  ['https://github.com/acme/kit/releases/latest', '/releases/latest'],
  ['https://git.test/a/b/-/merge_requests/1', '/-/merge_requests/1'],
  ['https://example.test/.well-known/skills/x/notes.md', '/.well-known/skills/x/notes.md'],
  ['https://example.test/.well-known/skills#v2', 'v2'],
  ['npx skills add acme/kit acme/other', 'acme/other'],
  ['npx skills add acme/kit --ref v2', '--ref'],
  ['npx skills add acme/kit -s a && ls', '&&'],
])('%s is refused for %s', async (source, part) => {
  await expect(startCore().call('skills.add', { source })).rejects.toMatchObject(
    refusal('error.partNotFollowed', { part }),
  )
})

test('a folder in the path and one after # are both followed, and what an option replaces is named', async () => {
  const { home, act, call } = startCore()
  const upstream = new Upstream(home, {
    'a/b/SKILL.md': skillText('b'),
    'a/c/SKILL.md': skillText('c'),
    'b/SKILL.md': skillText('top'),
  })
  upstream.git('update-ref', 'refs/pull/7/head', 'HEAD')
  await act('skills.add', { source: 'acme/skills/a#main:b' })
  expect(home.read(`${LIBRARY}/b/SKILL.md`)).toBe(skillText('b'))
  const source = 'npx skills add acme/skills#v1@top -a codex'
  const plan = await act('skills.add', { source, ref: 'refs/pull/7/head', skills: ['c'] })
  expect(codesOf(plan.notices)).toEqual([
    'notice.placeNotFollowed',
    'notice.partOverridden',
    'notice.partOverridden',
  ])

  await act('sources.attach', { id: 'c', source: 'npx skills add acme/skills -s top c' })
  expect((await call('skills.show', { id: 'c' })).origin.path).toBe('a/c')
})
