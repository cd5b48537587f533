import { spawnSync } from 'node:child_process'
import { hash, randomBytes } from 'node:crypto'
import { chmodSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { codesOf, LIBRARY, startCore } from '#support/core.ts'
import { skillText, type Home } from '#support/home.ts'
import { posixTest } from '#support/systems.ts'
import { Upstream } from '#support/upstream.ts'

const hasLfs = spawnSync('git', ['lfs', 'version']).status === 0
const ALPHA = { 'skills/alpha/SKILL.md': skillText('alpha') }

function addSubmodule(upstream: Upstream, path: string, url: string, of: Upstream) {
  upstream.git('update-index', '--add', '--cacheinfo', `160000,${of.git('rev-parse', 'HEAD')},${path}`)
  upstream.git('config', '--file', '.gitmodules', `submodule.${path}.path`, path)
  upstream.git('config', '--file', '.gitmodules', `submodule.${path}.url`, url)
  upstream.git('add', '.gitmodules')
  upstream.git('commit', '--quiet', '--message', 'Submodule')
}

const allowLocalSubmodules = (upstream: Upstream, policy = 'always') =>
  upstream.git('config', '--global', 'protocol.file.allow', policy)

function withSubmodules() {
  const world = startCore()
  const deep = new Upstream(world.home, { 'table.csv': '1,2' }, 'other/deep')
  const engine = new Upstream(world.home, { 'run.py': 'print(1)' }, 'acme/engine')
  addSubmodule(engine, 'data', '../../other/deep', deep)
  const team = new Upstream(
    world.home,
    { 'skills/beta/SKILL.md': skillText('beta'), 'guide.md': 'Guide' },
    'acme/team',
  )
  const hub = new Upstream(world.home, {
    'skills/alpha/SKILL.md': skillText('alpha', 'Read ../../vendor/team/guide.md.'),
  })
  addSubmodule(hub, 'skills/alpha/engine', '../engine', engine)
  addSubmodule(hub, 'vendor/team', team.url, team)
  return { ...world, hub, engine }
}

test('submodules are listed, installed and updated, also when nested or given by a relative address', async () => {
  const { home, call, act, hub, engine } = withSubmodules()
  allowLocalSubmodules(hub)
  const { skills } = await call('skills.inspectSource', { source: hub.url })
  expect(skills.map(({ path }) => path)).toEqual(['skills/alpha', 'vendor/team/skills/beta'])
  await act('skills.add', { source: hub.url })
  expect(home.read(`${LIBRARY}/alpha/engine/data/table.csv`)).toBe('1,2')
  expect(home.read(`${LIBRARY}/alpha/_shared/vendor/team/guide.md`)).toBe('Guide')

  home.write(`${engine.folder}/run.py`, 'print(2)')
  engine.git('commit', '--quiet', '--message', 'Two', 'run.py')
  addSubmodule(hub, 'skills/alpha/engine', '../engine', engine)
  await act('updates.apply')
  expect(home.read(`${LIBRARY}/alpha/engine/run.py`)).toBe('print(2)')

  const before = home.tree(LIBRARY)
  home.delete('.skills-manager/state/cache')
  home.delete('hub/acme/team')
  const checked = await call('updates.check', {})
  expect(checked.skills.map(({ said }) => said?.code)).toEqual(Array(2).fill('error.submoduleNotFetched'))
  await call('updates.apply', { confirm: true })
  expect(home.tree(LIBRARY)).toEqual(before)
})

test("a submodule on the user's disk is not followed unless their git allows it, and the plan names it", async () => {
  const { home, call, act, hub } = withSubmodules()
  const { skills, notices } = await call('skills.inspectSource', { source: hub.url })
  expect([skills.length, notices[0]?.params.path]).toEqual([1, 'vendor/team'])
  const plan = await act('skills.add', { source: hub.url })
  expect(plan.notices).toContainEqual({
    code: 'notice.notFetched',
    params: { skill: 'alpha', files: 'engine' },
  })
  expect(JSON.stringify(plan.notices)).toContain("transport 'file' not allowed")
  expect(home.list(`${LIBRARY}/alpha/engine`)).toEqual([])
})

test.each(['ext::sh -c touch% ~/ran', '--upload-pack=touch ~/ran'])(
  'the submodule %s is not followed',
  async (url) => {
    const { home, act } = startCore()
    const hub = new Upstream(home, ALPHA)
    hub.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},skills/alpha/engine`)
    home.write(`${hub.folder}/.gitmodules`, `[submodule "e"]\npath = skills/alpha/engine\nurl = ${url}\n`)
    hub.git('add', '.gitmodules')
    hub.git('commit', '--quiet', '--message', 'Submodule')
    expect(codesOf((await act('skills.add', { source: hub.url })).notices)).toEqual([
      'notice.notFetched',
      'notice.whyNotFetched',
    ])
    expect(home.has('ran')).toBe(false)
  },
)

/** Returns a function that tells how many bytes the server has sent since it was last asked. */
function meter(home: Home, upstream: Upstream) {
  chmodSync(home.write('count', `#!/bin/sh\n"$@" | tee -a "${home.path('sent')}"\n`), 0o755)
  upstream.git('config', '--global', 'uploadpack.packObjectsHook', home.path('count'))
  upstream.git('config', 'uploadpack.allowFilter', 'true')
  home.write('sent', '')
  return () => {
    const { size } = statSync(home.path('sent'))
    home.write('sent', '')
    return size
  }
}

const heavy = () => ({
  'skills/alpha/SKILL.md': skillText('alpha', 'Read [this](../../references/a.md).'),
  'skills/alpha/own.bin': randomBytes(20_000),
  'skills/big/SKILL.md': skillText('big'),
  'skills/big/film.bin': randomBytes(300_000),
  'references/a.md': 'A',
  'references/film.bin': randomBytes(300_000),
})

posixTest('listing, adding and checking download only what they need', async () => {
  const { home, call, act } = startCore()
  const upstream = new Upstream(home, heavy())
  const sent = meter(home, upstream)
  await call('skills.inspectSource', { source: upstream.url })
  expect(sent()).toBeLessThan(2000)
  await act('skills.add', { source: upstream.url, skills: ['alpha'] })
  expect(sent()).toBeLessThan(22_000)
  expect(home.read(`${LIBRARY}/alpha/_shared/references/a.md`)).toBe('A')

  const state = async () => (await call('updates.check', {})).skills[0]?.state
  expect([await state(), sent()]).toEqual(['current', 0])
  upstream.commit({ 'skills/big/film.bin': randomBytes(300_000) })
  expect(await state()).toBe('current')
  expect(sent()).toBeLessThan(1000)
  upstream.commit({ 'references/a.md': 'B' })
  expect(await state()).toBe('available')
  expect(sent()).toBeLessThan(1000)
})

posixTest.each([
  ['has no filter', ['uploadpack.allowFilter', 'false']],
  ['sends no single files', ['--global', 'protocol.version', '0']],
])('a server that %s works, and is not downloaded twice', async (_, setting) => {
  const { home, call, act } = startCore()
  const upstream = new Upstream(home, heavy())
  const sent = meter(home, upstream)
  upstream.git('config', ...setting)
  await act('skills.add', { source: upstream.url, skills: ['alpha'] })
  expect(home.list(`${LIBRARY}/alpha`)).toEqual(['SKILL.md', '_shared', 'own.bin'])
  sent()
  expect([(await call('updates.check', {})).skills[0]?.state, sent()]).toEqual(['current', 0])
})

test('damaged downloads that were kept are fetched again', async () => {
  const { home, call, act } = startCore()
  const upstream = new Upstream(home, ALPHA)
  await act('skills.add', { source: upstream.url })
  const kept = '.skills-manager/state/cache/sources'
  const packs = Object.keys(home.tree(kept)).filter((path) => path.endsWith('.pack'))
  expect(packs).not.toEqual([])
  for (const pack of packs) {
    home.delete(`${kept}/${pack}`)
    home.write(`${kept}/${pack}`, 'PACK')
  }
  expect((await call('updates.check', {})).skills[0]?.state).toBe('current')
})

test.skipIf(!hasLfs)('Git LFS files of the chosen skill come along, and follow updates', async () => {
  const { home, act, call } = startCore()
  const upstream = new Upstream(home, ALPHA)
  upstream.git('config', 'uploadpack.allowFilter', 'true')
  upstream.git('lfs', 'install', '--local', '--skip-repo')
  const deck = 'skills/alpha/my deck [1].pptx'
  upstream.commit({
    '.gitattributes': '*.pptx filter=lfs -text\n',
    [deck]: 'slides',
    'other.pptx': 'unwanted',
  })
  expect(upstream.git('show', `HEAD:${deck}`)).toContain('oid sha256')
  expect((await act('skills.add', { source: 'acme/skills' })).notices).toEqual([])
  expect(home.read(`${LIBRARY}/alpha/my deck [1].pptx`)).toBe('slides')
  expect(Object.values(home.tree('.skills-manager/state/cache')).join()).not.toContain('unwanted')

  upstream.commit({ [deck]: 'newer' })
  await act('updates.apply')
  expect(home.read(`${LIBRARY}/alpha/my deck [1].pptx`)).toBe('newer')
  home.delete(`${upstream.folder}/.git/lfs`)
  expect((await call('updates.check', {})).skills).toEqual([{ id: 'alpha', state: 'current', said: null }])
})

test.skipIf(!hasLfs)(
  "the server in a repository's .lfsconfig is asked, and a file that it lacks is named",
  async () => {
    const { home, act } = startCore()
    const pointerTo = (content: string) =>
      `version https://git-lfs.github.com/spec/v1\noid sha256:${hash('sha256', content)}\nsize ${content.length}\n`
    const server = createServer(({ url, headers }, response) => {
      if (url === '/content') return void response.end('slides')
      const objects = [
        {
          oid: hash('sha256', 'slides'),
          size: 6,
          actions: { download: { href: `http://${headers.host}/content` } },
        },
        { oid: hash('sha256', 'lost'), size: 4, error: { code: 404, message: 'Object does not exist' } },
      ]
      response
        .writeHead(200, { 'content-type': 'application/vnd.git-lfs+json' })
        .end(JSON.stringify({ objects }))
    })
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
    onTestFinished(() => server.close().closeAllConnections())
    const { url } = new Upstream(home, {
      ...ALPHA,
      '.lfsconfig': `[lfs]\nurl = http://127.0.0.1:${server.address().port}/lfs\n`,
      'skills/alpha/deck.pptx': pointerTo('slides'),
      'skills/alpha/lost.pdf': pointerTo('lost'),
    })
    const { notices } = await act('skills.add', { source: url })
    expect(home.read(`${LIBRARY}/alpha/deck.pptx`)).toBe('slides')
    expect(notices.map(({ params }) => params.files)).toEqual(['lost.pdf', 'skills/alpha/lost.pdf'])
  },
)
