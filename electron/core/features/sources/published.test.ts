import { hash } from 'node:crypto'
import { zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { startSite, tarball } from '#support/publishers.ts'
import { startTeam } from '#support/team.ts'

async function start(options = {}) {
  const started = startCore()
  const site = await startSite(options)
  const check = async () => (await started.call('updates.check', {})).skills.map(({ state }) => state)
  const skillFilesSent = () => site.sent.splice(0).filter((path) => !path.endsWith('index.json'))
  return { ...started, site, check, skillFilesSent }
}

test("a site's skill is added alone, checked without a download, and updated around an edit", async () => {
  const { home, act, call, site, check, skillFilesSent } = await start()
  const docs = { 'SKILL.md': skillText('docs'), 'ref/a b#.md': 'one\n\ntwo\n\nthree\n' }
  const other = { 'SKILL.md': skillText('other') }
  site.publishFiles({ docs, other })
  await act('skills.add', { source: site.url, skills: ['docs'] })
  expect(skillFilesSent()).toHaveLength(2)
  expect((await call('skills.show', { id: 'docs' })).origin).toMatchObject({
    kind: 'site',
    url: site.url,
    path: 'docs',
  })
  expect(await call('updates.check', {})).toMatchObject({ skills: [{ state: 'current' }], newSiblings: [] })
  expect(skillFilesSent()).toEqual([])

  home.write(`${LIBRARY}/docs/ref/a b#.md`, 'mine\n\ntwo\n\nthree\n')
  site.publishFiles({ docs: { ...docs, 'ref/a b#.md': 'one\n\ntwo\n\ntheirs\n' }, other, fresh: other })
  expect((await call('updates.check', {})).newSiblings.map(({ name }) => name)).toEqual(['fresh'])
  await act('updates.apply')
  expect(home.read(`${LIBRARY}/docs/ref/a b#.md`)).toBe('mine\n\ntwo\n\ntheirs\n')
  expect(skillFilesSent()).toEqual(['.well-known/skills/docs/ref/a b#.md'])

  site.files.delete('.well-known/skills/docs/ref/a b#.md')
  expect(await check()).toEqual(['failed'])
  site.publishFiles({ other })
  expect(await check()).toEqual(['gone'])
})

test('an index with digests gives files and archives, and comes before the older one', async () => {
  const { home, act, site, check, skillFilesSent } = await start()
  site.publishFiles({ stale: { 'SKILL.md': skillText('stale') } })
  const skills = {
    plain: skillText('plain'),
    tarred: tarball({
      './SKILL.md': skillText('tarred'),
      'bin/run.sh': 'echo\n',
      empty: '',
      '.git/config': 'x',
    }),
    zipped: zipSync({ 'SKILL.md': Buffer.from(skillText('zipped')) }),
  }
  site.publishDigests(skills)
  await act('skills.add', { source: `${site.url}/` })
  expect(home.list(LIBRARY)).toEqual(['plain', 'tarred', 'zipped'])
  expect(home.list(`${LIBRARY}/tarred`)).toEqual(['SKILL.md', 'bin', 'empty'])
  skillFilesSent()
  site.publishDigests({ ...skills, plain: skillText('plain', 'Newer.') })
  expect(await check()).toEqual(['available', 'current', 'current'])
  expect(skillFilesSent()).toEqual(['files/plain'])

  await act('skills.add', { source: `${site.url}/.well-known/skills/stale/SKILL.md` })
  expect(home.list(LIBRARY)).toContain('stale')
})

test('what a hostile or broken index lists is named and left out, and nothing is written outside', async () => {
  const { home, call, site } = await start()
  const entry = { 'SKILL.md': skillText('bad') }
  const causes = async () => {
    const { plan } = await call('skills.add', { source: site.url, confirm: true })
    return Object.fromEntries(plan.failures.map(({ params }) => [params.skill, params.cause.code]))
  }
  site.publishFiles({
    good: entry,
    up: { ...entry, '../../../../../out.md': 'x' },
    '../../../../out': entry,
    bare: { 'a.md': 'x' },
  })
  expect(await causes()).toEqual({
    up: 'error.escapingPath',
    '../../../../out': 'error.badIndexEntry',
    bare: 'error.badIndexEntry',
  })

  site.publishDigests({
    fine: skillText('fine'),
    swapped: skillText('swapped'),
    up: tarball({ ...entry, '../../../../out.md': 'x' }),
    linked: tarball({ ...entry, key: { link: home.write('secret', 'x') } }),
    huge: tarball({ ...entry, zeros: { size: 900_000_000 } }),
    torn: tarball(entry).subarray(0, 60),
  })
  site.files.set('files/swapped', skillText('swapped', 'Tampered.'))
  expect(await causes()).toEqual({
    swapped: 'error.digestDiffers',
    up: 'error.escapingPath',
    linked: 'error.escapingLink',
    huge: 'error.absurdExpansion',
    torn: 'error.badArchive',
  })
  expect(home.list(LIBRARY)).toEqual(['fine', 'good'])
  expect(Object.keys(home.tree()).filter((path) => /(?:^|\/)out(?:\.md)?$/.test(path))).toEqual([])
  await expect(call('skills.add', { source: site.url, skills: ['swapped'] })).rejects.toMatchObject(
    refusal('error.skillNotFetched'),
  )
})

test("a folder of a site has its own index, and never stands for the site's", async () => {
  const { call, site } = await start()
  site.publishFiles({ all: { 'SKILL.md': skillText('all') } })
  site.publishFiles({ api: { 'SKILL.md': skillText('api') } }, 'api/.well-known/agent-skills')
  const inspect = (path: string) => call('skills.inspectSource', { source: site.url + path })
  expect((await inspect('/api')).skills.map(({ name }) => name)).toEqual(['api'])
  await expect(inspect('/blog')).rejects.toMatchObject(refusal('error.noSiteOrRepository'))
  site.files.set('new/.well-known/skills/index.json', '{"$schema":"9","skills":[]}')
  await expect(inspect('/new')).rejects.toMatchObject(refusal('error.indexVersion'))
})

test("a package comes from the user's registry, runs no script, updates within its range and can be locked", async () => {
  const { home, act, call, link, site, check } = await start()
  home.write('.npmrc', `registry=http://127.0.0.1:9\n@acme:registry=${site.url}\nfetch-retries=0\n`)
  const script = `node -e "fs.writeFileSync(os.homedir()+'/ran','')"`
  const manifest = {
    name: '@acme/kit',
    scripts: { prepare: script, prepack: script, postinstall: script },
    skills: ['acme/more'],
  }
  const publish = (version: string) =>
    site.publishPackage(
      { ...manifest, version },
      { 'skills/kit/SKILL.md': skillText('kit', version), 'dist/skills/kit/SKILL.md': skillText('kit') },
    )
  const first = publish('1.0.0')
  const plan = await act('skills.add', { source: 'npm:@acme/kit@^1' })
  expect(codesOf(plan.notices)).toEqual(
    expect.arrayContaining(['notice.packageRecommends', 'notice.aside.copy']),
  )
  expect(await check()).toEqual(['current'])
  expect(site.sent.filter((path) => path.endsWith('.tgz'))).toEqual([first])

  publish('1.1.0')
  site.files.set(publish('2.0.0'), tarball({ 'package/SKILL.md': skillText('tampered') }))
  await act('updates.apply')
  expect((await call('skills.show', { id: 'kit' })).origin).toEqual({
    kind: 'npm',
    url: 'npm:@acme/kit',
    ref: '^1',
    path: 'skills/kit',
    revision: '1.1.0',
  })
  await expect(call('skills.add', { source: 'npm:@acme/kit' })).rejects.toThrow(/integrity/)
  expect(home.list(LIBRARY)).toEqual(['kit'])
  expect(home.has('ran')).toBe(false)

  await link(['kit'], ['claude-code'], { project: home.mkdir('app') })
  expect((await act('projects.pin', { path: home.path('app') })).failures).toEqual([])
  publish('1.2.0')
  const mate = startCore()
  for (const file of ['.npmrc', 'app/skills-manager.lock.json']) mate.home.write(file, home.read(file))
  await mate.act('projects.install', { path: mate.home.path('app') })
  expect(mate.home.read('app/.claude/skills/kit/SKILL.md')).toBe(skillText('kit', '1.1.0'))
}, 60_000)

test.each([
  'npm:./kit',
  'npm:kit@file:.',
  'npm:kit@acme/kit',
  'npm:kit@.',
  'npm:kit@a.tgz',
  'npm:--version',
  'npm:kit/docs',
])('%s never reaches npm', async (source) => {
  await expect(startCore().call('skills.add', { source })).rejects.toMatchObject(refusal('error.badPackage'))
})

test("a skill that the skills command took from a site keeps its source, here and on a teammate's machine", async () => {
  const site = await startSite()
  const { member } = startTeam()
  const [ana, ben] = [member('ana'), member('ben')]
  const first = skillText('docs', 'First.')
  const wellKnownDigest = `sha256:${hash('sha256', first)}`
  const docs = {
    source: 'site',
    sourceType: 'well-known',
    sourceBaseUrl: `${site.url}/`,
    skillFolderHash: '',
    wellKnownDigest,
  }
  ana.home.mkdir('.codex')
  ana.home.write('.agents/skills/docs/SKILL.md', first)
  ana.home.write('.agents/.skill-lock.json', JSON.stringify({ version: 3, skills: { docs } }))
  await ana.list()
  await ana.act('skills.adopt', { ids: ['docs'] })
  site.publishDigests({ docs: skillText('docs', 'Second.') })
  await ana.act('updates.apply')
  expect(ana.read('docs/SKILL.md')).toBe(skillText('docs', 'Second.'))

  await ana.syncSeen()
  await ben.syncSeen()
  expect((await ben.call('skills.show', { id: 'docs' })).origin).toMatchObject({
    kind: 'site',
    url: site.url,
  })
  expect((await ben.call('updates.check', {})).skills).toMatchObject([{ state: 'current' }])
})
