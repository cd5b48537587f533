import { hash } from 'node:crypto'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { Upstream } from '#support/upstream.ts'

const pointerTo = (content: string) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${hash('sha256', content)}\nsize ${content.length}\n`

const ASSET = 'skills/deck/assets/base.pptx'
const INSTALLED = `${LIBRARY}/deck/assets/base.pptx`

async function installed(asset = 'slides') {
  const world = startCore()
  const upstream = new Upstream(world.home, { 'skills/deck/SKILL.md': skillText('deck'), [ASSET]: asset })
  const plan = await world.act('skills.add', { source: upstream.url })
  return { ...world, upstream, plan }
}

function makeSubmodule(upstream: Upstream, path: string) {
  upstream.git('rm', '-r', '--quiet', path)
  upstream.git('update-index', '--add', '--cacheinfo', `160000,${upstream.git('rev-parse', 'HEAD')},${path}`)
  upstream.git('commit', '--quiet', '--message', 'Split off')
}

test('an update keeps a real file where the source has a pointer, until the source has a file again', async () => {
  const { home, act, upstream } = await installed()
  upstream.commit({ [ASSET]: pointerTo('newer'), 'skills/deck/notes.md': 'Notes' })
  expect(codesOf((await act('updates.apply')).notices)).toContain('notice.realFilesKept')
  expect([home.read(INSTALLED), home.read(`${LIBRARY}/deck/notes.md`)]).toEqual(['slides', 'Notes'])

  upstream.commit({ [ASSET]: 'newest' })
  await act('updates.apply')
  expect(home.read(INSTALLED)).toBe('newest')
})

test('a pointer to the very file that is installed needs no word, and follows a renaming', async () => {
  const { home, act, upstream } = await installed()
  upstream.commit({ [ASSET]: null, 'skills/deck/assets/main.pptx': pointerTo('slides') })
  expect((await act('updates.apply')).notices).toEqual([])
  expect(home.tree(`${LIBRARY}/deck/assets`)).toEqual({ 'main.pptx': '100644 slides' })
})

test('adding names the pointers, and a file that the user then fetched outlasts updates', async () => {
  const { home, act, plan, upstream } = await installed(pointerTo('slides'))
  expect(codesOf(plan.notices)).toContain('notice.notFetched')
  home.write(INSTALLED, 'slides')
  upstream.commit({ [ASSET]: pointerTo('newer'), 'skills/deck/notes.md': 'Notes' })
  expect((await act('updates.apply')).failures).toEqual([])
  expect(home.read(INSTALLED)).toBe('slides')
})

test.each([
  ['update', 'submodule'],
  ['replace', 'submodule'],
  ['replace', 'pointer'],
])('%s keeps the files that have become a %s', async (how, what) => {
  const { home, act, upstream } = await installed()
  upstream.commit({ 'skills/deck/notes.md': 'Notes', [ASSET]: pointerTo('newer') })
  if (what === 'submodule') makeSubmodule(upstream, 'skills/deck/assets')
  const { notices } = await (how === 'update'
    ? act('updates.apply')
    : act('skills.add', { source: upstream.url, onClash: 'replace' }))
  expect(codesOf(notices)).toContain('notice.realFilesKept')
  expect([home.read(INSTALLED), home.read(`${LIBRARY}/deck/notes.md`)]).toEqual(['slides', 'Notes'])
  await act('log.undo')
  expect([home.read(INSTALLED), home.has(`${LIBRARY}/deck/notes.md`)]).toEqual(['slides', false])
})

test('a local clone whose submodule is not checked out takes no files away', async () => {
  const { home, act } = startCore()
  home.skill('clone/deck')
  home.write('clone/deck/assets/base.pptx', 'slides')
  await act('skills.add', { source: home.path('clone/deck') })
  home.delete('clone/deck/assets/base.pptx')
  home.write('clone/.gitmodules', '[submodule "assets"]\n\tpath = deck/assets\n\turl = ../assets\n')
  home.write('clone/deck/notes.md', 'Notes')
  await act('updates.apply')
  expect(home.read(INSTALLED)).toBe('slides')
})
