import { chmodSync, createReadStream, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { posixTest } from '#support/systems.ts'
import { codesOf, LIBRARY, refusal, startCore } from '../../../../test-support/core.ts'
import { Home, skillText } from '../../../../test-support/home.ts'
import { Upstream } from '../../../../test-support/upstream.ts'

const TWO = { 'skills/deploy/SKILL.md': skillText('deploy'), 'skills/review/SKILL.md': skillText('review') }

function start(files = TWO) {
  const started = startCore()
  return { ...started, upstream: new Upstream(started.home, files) }
}

test.each([
  ['acme/skills', 'https://github.com/acme/skills'],
  ['github.com/acme/skills/', 'https://github.com/acme/skills'],
  ['https://github.com/acme/skills', 'https://github.com/acme/skills'],
])('%s is listed, and only the chosen skill is installed, with its origin', async (source, url) => {
  const { home, call, act, upstream } = start()
  const { skills } = await call('skills.inspectSource', { source })
  expect(skills.map(({ path }) => path)).toEqual(['skills/deploy', 'skills/review'])
  expect((await call('skills.add', { source, skills: ['deploy'] })).status).toBe('needs-consent')

  await act('skills.add', { source, skills: ['deploy'] })
  expect(home.tree(LIBRARY)).toEqual({ deploy: 'folder', 'deploy/SKILL.md': `100644 ${skillText('deploy')}` })
  const revision = upstream.git('rev-parse', 'HEAD')
  expect((await call('skills.show', { id: 'deploy' })).origin).toEqual({
    kind: 'git',
    url,
    ref: null,
    path: 'skills/deploy',
    revision,
  })
  expect((await call('skills.add', { source, skills: ['deploy'], confirm: true })).status).toBe('unchanged')
})

test.each([
  'https://github.com/acme/skills/tree/feature/x/libs/skills',
  'https://github.com/acme/skills/tree/feature%2Fx/libs/skills',
  'https://github.com/acme/skills/-/tree/feature/x/libs/skills?ref_type=heads',
  'https://github.com/acme/skills/blob/feature/x/libs/skills/lint/SKILL.md',
  'acme/skills#feature/x:libs/skills',
])('%s finds the branch and the folder', async (source) => {
  const { home, act, call, upstream } = start()
  upstream.git('tag', 'feature')
  upstream.git('switch', '--quiet', '--create', 'feature/x')
  upstream.commit({ 'libs/skills/lint/SKILL.md': skillText('lint') })
  upstream.git('switch', '--quiet', 'main')

  await act('skills.add', { source })
  expect(home.list(LIBRARY)).toEqual(['lint'])
  expect((await call('skills.show', { id: 'lint' })).origin).toMatchObject({
    ref: 'feature/x',
    path: 'libs/skills/lint',
  })
})

test.each([
  ['acme/skills@deploy', null],
  ['acme/skills@deploy#v1', 'v1'],
  ['https://skills.sh/acme/skills/deploy', null],
  ['npx skills add https://github.com/acme/skills --skill deploy', null],
  ['$ npx -y skills@latest add -g acme/skills -a claude-code -s "deploy" -y', null],
  ['github.com/acme/skills/skills/deploy', null],
  ['https://www.github.com/acme/skills/skills/deploy?tab=readme-ov-file#install', null],
  ['https://github.com/acme/skills/blob/main/skills/deploy/SKILL.md#L1..L3', 'main'],
  ['https://raw.githubusercontent.com/acme/skills/refs/tags/v1/skills/deploy/SKILL.md', 'v1'],
])('%s, as it was copied, names one skill', async (source, ref) => {
  const { home, call, act, upstream } = start({
    ...TWO,
    '.claude/skills/deploy/SKILL.md': skillText('deploy'),
  })
  upstream.git('tag', 'v1')
  expect((await call('skills.inspectSource', { source })).skills).toHaveLength(1)
  await act('skills.add', { source })
  expect(home.list(LIBRARY)).toEqual(['deploy'])
  expect((await call('skills.show', { id: 'deploy' })).origin).toMatchObject({
    url: 'https://github.com/acme/skills',
    path: 'skills/deploy',
    ref,
  })
})

test.each([
  ['https://github.com/acme/skills#readme', null],
  ['https://github.com/acme/skills/releases/tag/v1', 'v1'],
  ['https://github.com/acme/skills/archive/refs/tags/v1.zip', 'v1'],
])('%s is the whole repository', async (source, ref) => {
  const { call, act, upstream } = start()
  upstream.git('tag', 'v1')
  await act('skills.add', { source })
  expect((await call('skills.show', { id: 'review' })).origin.ref).toBe(ref)
})

test("a repository's own SKILL.md hides none of its skills, and is not taken for one when it is pinned", async () => {
  const { home, call, act, upstream } = start({ ...TWO, 'SKILL.md': skillText('index') })
  expect((await call('skills.inspectSource', { source: 'acme/skills' })).skills).toHaveLength(3)
  await act('skills.add', { source: 'acme/skills@deploy' })
  upstream.commit({ 'skills/deploy/new.md': 'new' })
  await act('sources.attach', { id: 'deploy', source: 'acme/skills#main' })
  await act('updates.apply')
  expect(home.list(`${LIBRARY}/deploy`)).toEqual(['SKILL.md', 'new.md'])
})

test.each(['tag', 'commit', 'short commit'])(
  'a skill pinned to a %s stays there until it is moved',
  async (kind) => {
    const { home, act, call, upstream } = start()
    const first = upstream.git('rev-parse', 'HEAD')
    upstream.git('tag', '--annotate', '--message', 'First', 'v1')
    upstream.commit({ 'skills/deploy/SKILL.md': skillText('deploy', 'Newer.') })
    const ref = { tag: 'v1', commit: first, 'short commit': first.slice(0, 8) }[kind]

    await act('skills.add', { source: upstream.url, ref, skills: ['deploy'] })
    expect((await call('updates.apply', { confirm: true })).status).toBe('unchanged')
    expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toBe(skillText('deploy'))

    await act('sources.attach', { id: 'deploy', source: `${upstream.url}#main` })
    await act('updates.apply')
    expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toBe(skillText('deploy', 'Newer.'))
  },
)

test('a skill is found by its front-matter name when its folder is called something else', async () => {
  const { home, act } = start({ 'skills/SKILL.md': skillText('weread-skills') })
  await act('skills.add', { source: 'acme/skills', skills: ['weread-skills'] })
  expect(home.list(LIBRARY)).toHaveLength(1)
  expect(Object.values(home.tree(LIBRARY))).toContain(`100644 ${skillText('weread-skills')}`)
})

test("a product's code is not unpacked, unless a skill links to it", async () => {
  const { home, act, upstream } = start({ ...TWO, 'src/guide.md': 'guide' })
  await act('skills.add', { source: 'acme/skills@review' })
  expect(Object.keys(home.tree('.skills-manager/state/downloads')).join()).not.toContain('guide.md')
  home.link(`${upstream.folder}/skills/deploy/guide.md`, '../../src/guide.md')
  upstream.commit()
  await act('skills.add', { source: 'acme/skills@deploy' })
  expect(home.read(`${LIBRARY}/deploy/guide.md`)).toBe('guide')
})

test('a repository that is one skill gets the name in its front matter', async () => {
  const { home, act } = start({ 'SKILL.md': skillText('pdf') })
  await act('skills.add', { source: 'acme/skills' })
  expect(home.list(`${LIBRARY}/pdf`)).toEqual(['SKILL.md'])
})

posixTest("nothing runs on install, and the user's git settings change no byte", async () => {
  const { home, act, upstream } = start({ ...TWO, 'skills/deploy/run.sh': 'touch ~/ran\n' })
  chmodSync(home.path(upstream.folder, 'skills/deploy/run.sh'), 0o755)
  home.link(`${upstream.folder}/skills/deploy/secret.md`, home.write('secret.txt', 'private'))
  upstream.commit({ '.gitattributes': '* filter=mark\n' })
  chmodSync(home.write('hooks/post-checkout', '#!/bin/sh\ntouch ~/ran\n'), 0o755)
  chmodSync(home.write('hooks/reference-transaction', '#!/bin/sh\ntouch ~/ran\n'), 0o755)
  const settings = {
    'core.hooksPath': home.path('hooks'),
    'core.autocrlf': 'true',
    'filter.mark.smudge': 'touch ~/ran; cat',
  }
  for (const setting of Object.entries(settings)) upstream.git('config', '--global', ...setting)

  const plan = await act('skills.add', { source: 'acme/skills', skills: ['deploy'] })
  expect(home.has('ran')).toBe(false)
  expect(home.list(`${LIBRARY}/deploy`)).toEqual(['SKILL.md', 'run.sh'])
  expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toBe(skillText('deploy'))
  expect(statSync(home.path(LIBRARY, 'deploy/run.sh')).mode & 0o100).toBeTruthy()
  expect(codesOf(plan.notices)).toContain('notice.linkSkipped')
})

test.each([
  ['--upload-pack=touch ran', undefined, 'error.looksLikeOption'],
  ['ssh://-oProxyCommand=touch%20ran/x', undefined, 'error.looksLikeOption'],
  ['git@-oProxyCommand=x:y', undefined, 'error.looksLikeOption'],
  ['ext::sh -c touch% ran', undefined, 'error.badProtocol'],
  ['ftp://127.0.0.1/x', undefined, 'error.badProtocol'],
  ['acme/skills', '--upload-pack=touch ran', 'error.looksLikeOption'],
  ['acme/skills#--output=ran', undefined, 'error.looksLikeOption'],
  ['https://github.com/acme/skills/tree/--output=ran/x', undefined, 'error.looksLikeOption'],
  ['acme/skills', 'main:refs/heads/x', 'error.badRef'],
  ['acme/skills#main:../..', undefined, 'error.folderOutsideSource'],
  ['acme/skills', 'nope', 'error.noSuchRef'],
  ['acme/skills', 'a'.repeat(40), 'error.noSuchRef'],
  ['http://127.0.0.1/deploy.zip', undefined, 'error.remoteArchive'],
  ['acme/skills/nope', undefined, 'error.noSuchPath'],
  ['acme/missing', undefined, 'error.fetchFailed'],
])('%s at %s is refused as %s, and leaves nothing', async (source, ref, code) => {
  const { home, call, close } = start()
  await call('app.scan', {})
  const before = home.tree()
  await expect(call('skills.add', { source, ref, confirm: true })).rejects.toMatchObject(refusal(code))
  close()
  expect(home.tree()).toEqual(before)
  expect(home.list('.skills-manager/state/downloads')).toEqual([])
})

/** Serves the repository's files as git's plain HTTP protocol does. */
async function serve(upstream: Upstream, answer) {
  upstream.git('update-server-info')
  const server = createServer((request, response) => {
    const file = `${upstream.folder}/.git${request.url?.replace(/^\/skills|\?.*/g, '')}`
    if (answer(request, response)) return
    if (!upstream.home.has(file)) return void response.writeHead(404).end()
    createReadStream(upstream.home.path(file)).pipe(response)
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => server.close().closeAllConnections())
  return `127.0.0.1:${server.address().port}/skills`
}

test("a private repository opens with the user's credential helper, and no password is recorded", async () => {
  const home = new Home()
  const { act, call, context } = startCore(home, { GIT_TERMINAL_PROMPT: '0' })
  const upstream = new Upstream(home, TWO)
  const address = await serve(
    upstream,
    ({ headers }, response) =>
      headers.authorization !== `Basic ${btoa('reader:hunter2')}` &&
      response.writeHead(401, { 'www-authenticate': 'Basic' }).end(),
  )
  await expect(call('skills.add', { source: `http://${address}` })).rejects.toMatchObject(
    refusal('error.fetchFailed'),
  )

  await act('skills.add', { source: `http://reader:hunter2@${address}`, skills: ['review'] })
  upstream.git('config', '--global', 'credential.helper', '!printf "username=reader\\npassword=hunter2\\n" #')
  await act('skills.add', { source: `http://${address}`, skills: ['deploy'] })
  const stored = ['sm_skills', 'sm_sources', 'sm_operations'].map((table) =>
    context.db.all(`SELECT * FROM ${table}`),
  )
  expect(JSON.stringify(stored)).not.toContain('hunter2')
  expect((await call('updates.check', {})).skills.map(({ state }) => state)).toEqual(['current', 'current'])
})

test('an install that is cancelled while git waits leaves nothing', async () => {
  const { home, core, upstream } = start()
  const cancel = new AbortController()
  const address = await serve(upstream, () => (cancel.abort(), true))
  const adding = core.call(
    'skills.add',
    { source: `http://${address}`, confirm: true },
    { signal: cancel.signal },
  )
  await expect(adding).rejects.toMatchObject(refusal('error.cancelled'))
  expect([...home.list(LIBRARY), ...home.list('.skills-manager/state/downloads')]).toEqual([])
})

test('confirming installs what the plan showed, though the source has moved on', async () => {
  const { home, call, act, upstream } = start()
  const input = { source: 'acme/skills', skills: ['deploy'] }
  const { plan } = await call('skills.add', input)
  upstream.commit({ 'skills/deploy/SKILL.md': skillText('deploy', 'Unseen.') })
  await act('skills.add', { ...input, expectedPlan: plan.digest })
  expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toBe(skillText('deploy'))
})

test('a marketplace lists its plugins, whether they are in it or in other repositories', async () => {
  const plugins = [
    { name: 'ops', source: './plugins/ops' },
    { name: 'docs', source: './', skills: ['./skills/review', './manual/drafts'] },
    { name: 'far', description: 'Elsewhere', source: { source: 'github', repo: 'acme/far', ref: 'main' } },
    { name: 'packed', source: { source: 'npm', package: 'packed', registry: 'http://127.0.0.1:9' } },
    { name: 'nosy', source: { source: 'url', url: '~/private' } },
  ]
  const { home, call, act } = start({
    ...TWO,
    'plugins/ops/skills/page/SKILL.md': skillText('page'),
    'manual/drafts/notes.txt': 'A plugin may name a folder that has no skill.',
    '.claude-plugin/marketplace.json': JSON.stringify({ name: 'acme', plugins }),
  })
  const far = new Upstream(home, { 'skills/trace/SKILL.md': skillText('trace') }, 'acme/far')
  home.skill('private/diary')
  const source = 'acme/skills'

  expect((await call('skills.inspectSource', { source })).plugins.map(({ name }) => name)).toEqual(
    plugins.map(({ name }) => name),
  )
  for (const plugin of ['ops', 'docs', 'far']) await act('skills.add', { source, plugin })
  expect(home.list(LIBRARY)).toEqual(['page', 'review', 'trace'])
  expect((await call('skills.show', { id: 'trace' })).origin).toMatchObject({
    url: 'https://github.com/acme/far',
    revision: far.git('rev-parse', 'HEAD'),
  })
  for (const [plugin, code] of [
    ['packed', 'error.pluginNotInGit'],
    ['nosy', 'error.pluginNotInGit'],
    ['other', 'error.noSuchPlugin'],
  ]) {
    await expect(call('skills.add', { source, plugin, confirm: true })).rejects.toMatchObject(refusal(code))
  }
})
