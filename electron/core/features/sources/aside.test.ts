import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { posixTest } from '#support/systems.ts'
import { Upstream } from '#support/upstream.ts'

const source = 'acme/skills'
const INTERNAL = '---\nname: release\ndescription: Ours.\nmetadata:\n  internal: true\n---\nCut it.\n'

/** A repository with a skill at each path, whose text is that path. */
function start(paths: string[], others: Record<string, string> = {}) {
  const started = startCore()
  const skills = paths.map((path) => [
    `${path}/SKILL.md`,
    skillText(path.split('/').at(-1) ?? '', `At ${path}.`),
  ])
  return { ...started, upstream: new Upstream(started.home, { ...Object.fromEntries(skills), ...others }) }
}

const plugin = (skills?: unknown) => ({ '.claude-plugin/plugin.json': JSON.stringify({ name: 'p', skills }) })
const marketplace = (...plugins: object[]) => ({
  '.claude-plugin/marketplace.json': JSON.stringify({
    plugins: plugins.map((each) => ({ name: 'p', ...each })),
  }),
})

test.each<[string, Record<string, string | null>, Record<string, string>?]>([
  [
    'translations and mirrors',
    {
      'skills/review': null,
      'docs/ja-JP/skills/review': 'translation',
      'docs/ja-JP/skills/retired': 'translation',
      'i18n/it/review': 'copy',
      'skills/zh-CN/review': 'translation',
      'skills/review-zh': 'translation',
      '.cursor/skills/review': 'copy',
      'codex/skills/review': 'copy',
    },
  ],
  [
    'a pack in Chinese only',
    { 'docs/zh-CN/skills/审查': null, 'docs/zh-CN/skills/plan': null, '.claude/skills/dev': null },
  ],
  ['languages side by side', { 'en/plan': null, 'cn/plan': 'translation', 'cn/only-here': null }],
  ['mirrors alone', { '.agents/skills/plan': null, '.cursor/skills/plan': 'copy' }],
  [
    'test data, but not topics',
    {
      'skills/tests/unit': null,
      'skills/it/wifi': null,
      'tests/skills/bad': 'fixture',
      'examples/hello': 'fixture',
    },
  ],
  ['examples alone', { 'examples/hello': null }],
  ['two plugins with one name', { 'plugins/a/skills/review': null, 'plugins/b/skills/review': null }],
  [
    "a plugin's own list",
    {
      'docs/guide/review': null,
      'skills/review': 'copy',
      'skills/plan': null,
      'skills/old/draft': 'unlisted',
    },
    plugin(['./docs/guide/']),
  ],
  ['a manifest that names the Chinese pack', { 'zh/plan': null, 'en/plan': 'copy' }, plugin('./zh')],
  ['a manifest that names nothing real', { 'packs/plan': null }, plugin(['./gone', '../..', 7])],
  [
    'a marketplace',
    { 'plugins/a/skills/plan': null, 'kit/pdf': null, template: 'unlisted' },
    marketplace({ source: './plugins/a' }, { source: './', skills: ['./kit/pdf'] }),
  ],
])('%s: only what the source offers is ticked and added', async (_, expected, manifest) => {
  const { home, call, act } = start(Object.keys(expected), manifest)
  const { skills } = await call('skills.inspectSource', { source })
  expect(Object.fromEntries(skills.map(({ path, aside }) => [path, aside]))).toEqual(expected)

  const plan = await act('skills.add', { source })
  const texts = home.list(LIBRARY).map((id) => /At (.+)\./.exec(home.read(`${LIBRARY}/${id}/SKILL.md`))?.[1])
  expect(new Set(texts)).toEqual(new Set(Object.keys(expected).filter((path) => !expected[path])))
  for (const aside of Object.values(expected).filter(Boolean))
    expect(codesOf(plan.notices)).toContain(`notice.aside.${aside}`)
})

test('what is set aside can be chosen, and the real skill keeps the plain id', async () => {
  const { home, act, call, upstream } = start(
    ['docs/ja/skills/review', 'docs/ko/skills/review', 'skills/review'],
    {
      '.claude/skills/release/SKILL.md': INTERNAL,
    },
  )
  await act('skills.add', { source, skills: ['docs/ja/skills/review', 'review', 'release'] })
  await act('skills.add', { source: `${source}/docs/ko` })
  expect(home.list(LIBRARY)).toEqual(['release', 'review', 'review-2', 'review-3'])
  expect(home.read(`${LIBRARY}/review/SKILL.md`)).toContain('At skills/review.')

  upstream.commit({
    'docs/fr/skills/review/SKILL.md': skillText('review'),
    'skills/plan/SKILL.md': skillText('plan'),
  })
  expect((await call('updates.check', {})).newSiblings.map(({ path }) => path)).toEqual(['skills/plan'])
})

test('a source with only internal skills says so, unless the skill itself is given', async () => {
  const { home, call, act } = start([], { 'skills/release/SKILL.md': INTERNAL })
  await expect(call('skills.add', { source })).rejects.toMatchObject(refusal('error.allAside'))
  await act('skills.add', { source: `${source}/skills/release` })
  expect(home.list(LIBRARY)).toEqual(['release'])
})

test('a skill in a folder that only describes the layout takes its own name', async () => {
  const { home, act } = start([], {
    'skill/SKILL.md': skillText('tides'),
    'moon/src/SKILL.md': skillText('phases'),
    'stars/Skills/SKILL.md': 'No front matter.',
    'sun/1.2.0/SKILL.md': skillText('sunrise'),
    'skills/pdf/SKILL.md': skillText('pdf-tools'),
  })
  await act('skills.add', { source })
  home.write('mine/skills/SKILL.md', skillText('local'))
  await act('skills.add', { source: home.path('mine/skills') })
  expect(home.list(LIBRARY)).toEqual(['local', 'pdf', 'phases', 'stars', 'sunrise', 'tides'])
})

test('a skill that is installed under the name of its layout folder is not added again', async () => {
  const { home, act, call } = start([], { 'skill/SKILL.md': skillText('tides') })
  home.write('.claude/skills/skill/SKILL.md', skillText('tides'))
  await act('skills.adopt')
  const { plan } = await call('skills.add', { source, confirm: true })
  expect(codesOf(plan.notices)).toContain('notice.alreadyPresent')
  expect(home.list(LIBRARY)).toEqual(['skill'])
})

posixTest('a list names every skill that it has no row for, and follows links in the source', async () => {
  const { home, call } = startCore()
  for (const path of [
    'skills/plan',
    'skills/plan/parts/inner',
    'node_modules/kit/skills/packed',
    'a/b/c/d/e/f/g/deep',
  ])
    home.skill(`pack/${path}`)
  home.link('pack/skills/lost', '../../nowhere')
  const { skills, notices } = await call('skills.inspectSource', { source: home.path('pack') })
  expect(skills.map(({ name }) => name)).toEqual(['deep', 'plan'])
  expect(codesOf(notices)).toEqual(['notice.linkSkipped', 'notice.inIgnoredFolder', 'notice.nested'])

  const upstream = new Upstream(home, {
    'shared/a/SKILL.md': skillText('a'),
    'set/b/SKILL.md': skillText('b'),
  })
  home.link(`${upstream.folder}/set/a`, '../shared/a')
  upstream.commit()
  const linked = await call('skills.inspectSource', { source: `${source}/set` })
  expect(linked.skills.map(({ path }) => path)).toEqual(['set/b', 'shared/a'])
})
