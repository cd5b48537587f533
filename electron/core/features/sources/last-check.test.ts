import { chmodSync, statSync, symlinkSync, utimesSync } from 'node:fs'
import { zipSync } from 'fflate'
import { expect, onTestFinished, test, vi } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { startSite } from '#support/publishers.ts'
import { posixTest } from '#support/systems.ts'
import { Upstream } from '#support/upstream.ts'

const CACHE = '.skills-manager/state/cache/last-check'
const FILES = {
  'skills/a/SKILL.md': skillText('a'),
  'skills/a/notes.md': 'Notes of a.',
  'skills/b/SKILL.md': skillText('b', 'Read [it](../../guides/style.md) and [that](../../guides/later.md).'),
  'skills/b/notes.md': 'Notes of b.',
  'guides/style.md': 'Style.',
}

function start() {
  const started = startCore()
  const { home, call, context } = started
  // Files that are only moments old are never taken for unchanged.
  const { now } = Date
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 5000)
  onTestFinished(() => clock.mockRestore())
  const [kept, fetched] = [vi.spyOn(context.snapshots, 'put'), vi.spyOn(context.downloads, 'get')]

  /** Each skill's state, with a star if its files were read. A check that knows nothing must find the same. */
  const check = async () => {
    for (const spy of [kept, fetched]) spy.mockClear()
    const report = await call('updates.check', {}, { unattended: true })
    const read = kept.mock.calls.join()
    const [fetches, cache] = [fetched.mock.calls.length, home.read(CACHE)]
    home.delete(CACHE)
    expect(await call('updates.check', {})).toEqual(report)
    home.write(CACHE, cache)
    return [
      ...report.skills.map(({ id, state }) => `${state}${read.includes(`Notes of ${id}`) ? '*' : ''}`),
      ...report.newSiblings.map(({ name }) => `+${name}`),
      ...(fetches > 0 ? ['fetched'] : []),
    ].join(' ')
  }
  return { ...started, check, clock }
}

test.each(['folder', 'git'])('a check of a %s source reads only the skills that changed', async (kind) => {
  const { home, act, check } = start()
  const upstream = new Upstream(home, FILES)
  const fetched = kind === 'git' ? ' fetched' : ''
  await act('skills.add', { source: kind === 'git' ? upstream.url : home.path(`${upstream.folder}/skills`) })
  expect(await check()).toBe(`current* current*${fetched}`)
  home.write(`${LIBRARY}/a/notes.md`, 'Notes of a, by me.')
  expect(await check()).toBe('current current')

  upstream.commit({ 'guides/later.md': 'Later.', 'skills/c/SKILL.md': skillText('c') })
  expect(await check()).toBe(`current available* +c${fetched}`)
  expect(await check()).toBe('current available +c')

  upstream.commit({ 'skills/a/notes.md': 'Notes of a, by them.' })
  expect(await check()).toBe(`conflict* available +c${fetched}`)
  home.write(`${LIBRARY}/a/notes.md`, FILES['skills/a/notes.md'])
  expect(await check()).toBe(`available* available +c${fetched}`)

  await act('updates.apply')
  expect(await check()).toBe(`current* current*${fetched}`)
  await act('log.undo')
  upstream.commit({ 'skills/a': null })
  expect(await check()).toBe(`gone available* +c${fetched}`)
  expect(await check()).toBe('gone available +c')
})

posixTest('no change to a folder goes unseen', async () => {
  const { home, act, check, clock } = start()
  const { folder } = new Upstream(home, { ...FILES, 'guides/linked.md': 'Linked.' })
  const at = (path: string) => home.path(`${folder}/${path}`)
  symlinkSync('../../guides/linked.md', at('skills/a/linked.md'))
  await act('skills.add', { source: at('skills') })
  const changes = [
    () => {
      const { atime, mtime } = statSync(at('skills/a/notes.md'))
      home.write(`${folder}/skills/a/notes.md`, 'Notes of a!')
      utimesSync(at('skills/a/notes.md'), atime, mtime)
    },
    () => chmodSync(at('skills/a/notes.md'), 0o755),
    () => home.write(`${folder}/guides/linked.md`, 'Newer.'),
    () => home.write(`${folder}/skills/a/node_modules/pad/index.js`, 'pad'),
    () => home.write(`${folder}/guides/.gitignore`, 'style.md'),
  ]
  for (const change of changes) {
    expect(await check()).not.toContain('available')
    change()
    expect(await check()).toContain('available')
    await act('updates.apply')
  }
  await check()
  home.write(CACHE, home.read(CACHE).replaceAll('current', 'conflict'))
  expect(await check()).toBe('current* current*')
  clock.mockImplementation(() => statSync(at('skills/a/SKILL.md')).ctimeMs + 1000)
  expect(await check()).toBe('current* current*')
})

test('a tag is not fetched again until it is moved', async () => {
  const { home, act, check } = start()
  const upstream = new Upstream(home, FILES)
  const tag = () => upstream.git('tag', '--force', '--annotate', '--message', 'One', 'v1')
  tag()
  await act('skills.add', { source: `${upstream.url}#v1` })
  await check()
  upstream.commit({ 'skills/a/notes.md': 'Notes of a, again.' })
  expect(await check()).toBe('current current')
  tag()
  expect(await check()).toBe('available* current fetched')
})

test.each(['an archive', 'a site with digests', 'a site without', 'a package'])(
  'a check of %s reads only the skills that changed',
  async (kind) => {
    const { home, act, check } = start()
    const site = await startSite({ hasTags: false })
    home.write('.npmrc', `registry=${site.url}/\n`)
    const zip = (files: Record<string, string>) =>
      zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])), {
        mtime: '2020-01-01',
      })
    const publish = (version: string) => {
      const a = { 'SKILL.md': skillText('a'), 'notes.md': `Notes of a ${version}` }
      const b = { 'SKILL.md': skillText('b'), 'notes.md': 'Notes of b' }
      const flat = Object.fromEntries(
        Object.entries({ a, b }).flatMap(([name, own]) =>
          Object.entries(own).map(([path, text]) => [`skills/${name}/${path}`, text]),
        ),
      )
      if (kind === 'an archive') return home.write('pack.zip', zip(flat))
      if (kind === 'a package') return site.publishPackage({ name: 'pack', version }, flat) && 'npm:pack'
      if (kind === 'a site without') site.publishFiles({ a, b })
      else site.publishDigests({ a: zip(a), b: zip(b) })
      return site.url
    }
    await act('skills.add', { source: publish('1.0.0') })
    await check()
    publish('1.0.1')
    expect(await check()).toBe('available* current fetched')
    const mustAsk = kind === 'a site without' || kind === 'a package'
    expect(await check()).toBe(`available current${mustAsk ? ' fetched' : ''}`)
  },
)
