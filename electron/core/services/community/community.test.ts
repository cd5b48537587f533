import { expect, onTestFinished, test, vi } from 'vitest'
import { originColumns } from '#core/kernel/skills/origin.ts'
import { watchLibrary } from '#core/app/watch.ts'
import { LIBRARY, NOW, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { startWeb } from '#support/web.ts'

const HOUR = 3_600_000
const ACME = 'https://github.com/acme/skills'

/** A library whose skills, by id, come from these git URLs. */
async function start(urls: Record<string, string> = { deploy: ACME, review: `${ACME}.git` }) {
  const web = await startWeb({
    stars: { 'acme/skills': 50, 'acme/other': 9 },
    listings: [
      { source: 'acme/skills', skillId: 'deploy', installs: 1200 },
      { source: 'acme/skills-fork', skillId: 'review', installs: 999 },
    ],
  })
  onTestFinished(web.close)
  const env = { ...web.env, GITHUB_TOKEN: 'never-sent', GH_TOKEN: 'never-sent' }
  const core = startCore(new Home(), env)
  const setOrigin = (id: string, url: string) => {
    const columns = originColumns({
      kind: 'git',
      url,
      ref: null,
      path: `skills/${id}`,
      revision: null,
      base: null,
    })
    core.context.db.run('UPDATE sm_skills SET origin = @origin, source_url = @source_url WHERE id = @id', {
      ...columns,
      id,
    })
  }
  for (const id of Object.keys(urls)) core.home.skill(`${LIBRARY}/${id}`)
  await core.list()
  for (const [id, url] of Object.entries(urls)) setOrigin(id, url)

  const numbers = async () =>
    Object.fromEntries(
      (await core.call('skills.list', {})).map(({ id, signals }) => [id, signals.community.raw]),
    )
  /** Refreshes after this long, and says which services were asked. */
  const refresh = async (after = 0) => {
    core.clock.now += after
    web.requests.length = 0
    await core.call('community.refresh', {})
    return web.requests.map(({ service }) => service)
  }
  return { ...core, web, env, setOrigin, numbers, refresh }
}

test('installs, else stars, with one request to each service for a repository, once a day', async () => {
  const { web, call, context, list, numbers, refresh } = await start({
    deploy: ACME,
    review: 'git@github.com:Acme/Skills.git',
  })
  await list()
  expect(web.requests).toEqual([])
  expect(await refresh()).toEqual(['github', 'skills.sh'])
  expect(await numbers()).toEqual({ deploy: 1200, review: 50 })
  const [deploy, review] = context.db.all<{ score: number }>('SELECT score FROM sm_skills ORDER BY id')
  expect(deploy?.score).toBeGreaterThan(review?.score ?? 1)

  web.stars['acme/skills'] = 0
  expect(await refresh(23 * HOUR)).toEqual([])
  expect(await refresh(HOUR)).toEqual(['github', 'skills.sh'])
  expect(await numbers()).toEqual({ deploy: 1200, review: 0 })
  expect(await call('community.refresh', {})).toEqual({ known: 2, unknown: 0 })
})

test('no name of a private or local skill leaves, and no credential', async () => {
  const { web, call, addSkills, refresh } = await start({
    merger: 'https://me:never-sent@github.com/acme/private',
    payroll: 'https://git.example.com/github.com/acme/skills',
    lookalike: 'https://github.com.example.com/acme/skills',
    climber: 'https://github.com/acme/..',
  })
  await addSkills('diary')
  await refresh()
  expect(web.requests.map(({ url }) => url)).toEqual(['/repos/acme/private'])
  expect(JSON.stringify(web.requests)).not.toMatch(/never-sent|authorization/i)
  expect(await refresh(23 * HOUR)).toEqual([])

  web.forced.github = { body: { private: true, stargazers_count: 3 } }
  expect(await refresh(HOUR)).toEqual(['github'])
  expect(await call('community.refresh', {})).toEqual({ known: 0, unknown: 5 })
})

test.each([
  ['a server error', { status: 500 }],
  ['a page that is not JSON', { body: '<html>' }],
  ['truncated JSON', { body: '{"skills": [{"id"' }],
  ['the wrong shape', { body: { skills: 'none', stargazers_count: -1 } }],
  ['a 403', { status: 403 }],
  ['a 429', { status: 429 }],
])('%s means unknown, is tried again in an hour, and wipes nothing', async (_, reply) => {
  const { web, numbers, refresh } = await start()
  web.forced.github = reply
  expect(await refresh()).toEqual(['github'])
  expect(await numbers()).toEqual({ deploy: null, review: null })
  expect(await refresh(HOUR / 2)).toEqual([])

  delete web.forced.github
  await refresh(HOUR)
  web.forced['skills.sh'] = reply
  expect(await refresh(24 * HOUR)).toEqual(['github', 'skills.sh'])
  web.forced.github = reply
  expect(await refresh(24 * HOUR)).toEqual(['github'])
  expect(await numbers()).toEqual({ deploy: 1200, review: 50 })
})

test('services that are down fail nothing', async () => {
  const { web, call } = await start()
  await web.close()
  expect(await call('community.refresh', {})).toEqual({ known: 0, unknown: 2 })
  await expect(call('discover.search', { query: 'deploy' })).rejects.toMatchObject(
    refusal('error.webUnreachable'),
  )
})

const SPENT = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String((NOW + 3 * HOUR) / 1000) }

test.each([
  [429, { 'retry-after': '10800' }],
  [429, { 'retry-after': new Date(NOW + 3 * HOUR).toUTCString() }],
  [403, SPENT],
  [404, SPENT],
])('after a %i with %o, no process asks until the time is up', async (status, headers) => {
  const { home, env, web, numbers, refresh } = await start({
    deploy: ACME,
    other: 'https://github.com/acme/other',
  })
  web.forced.github = { status, headers }
  expect(await refresh()).toEqual(['github'])
  delete web.forced.github

  const second = startCore(home, env)
  second.clock.now += 3 * HOUR - 1000
  await second.call('community.refresh', {})
  expect(web.requests).toHaveLength(1)
  await refresh(3 * HOUR)
  expect(await numbers()).toMatchObject({ other: 9 })
})

test.each([403, 451])('a repository that GitHub blocks with %i holds back no other', async (status) => {
  const { web, refresh } = await start({ deploy: ACME, other: 'https://github.com/acme/other' })
  web.forced.github = { status, body: { message: 'Repository access blocked', block: { reason: 'tos' } } }
  await refresh()
  expect(web.requests.map(({ url }) => url).sort()).toEqual(['/repos/acme/other', '/repos/acme/skills'])
  expect(await refresh(2 * HOUR)).toEqual([])
})

test('a skill beyond a full page is asked for by its folder', async () => {
  const { web, numbers, refresh } = await start({ deploy: ACME })
  for (let index = 0; index < 150; index++)
    web.listings.push({ source: 'acme/skills', skillId: `popular-${index}`, installs: 5000 })
  expect(await refresh()).toEqual(['github', 'skills.sh', 'skills.sh'])
  expect(await numbers()).toEqual({ deploy: 1200 })
})

test('a number goes when the origin changes or goes, or the repository stops being public', async () => {
  const { home, web, act, numbers, refresh } = await start({ deploy: ACME, review: ACME, notes: ACME })
  await refresh()
  await act('sources.detach', { id: 'deploy' })
  await act('sources.attach', { id: 'review', source: home.skill('mine/review') })
  expect(await numbers()).toEqual({ deploy: null, review: null, notes: 50 })
  delete web.stars['acme/skills']
  expect(await refresh(24 * HOUR)).toEqual(['github'])
  expect(await numbers()).toMatchObject({ notes: null })
})

test('the open app looks up at the start, and when a skill gets a source', async () => {
  const { core, numbers, setOrigin } = await start({ deploy: ACME, review: 'https://git.example.com/a/b' })
  onTestFinished(watchLibrary(core, () => {}).stop)
  const eventually = (wanted: object) =>
    vi.waitFor(async () => expect(await numbers()).toEqual(wanted), { timeout: 20_000 })
  await eventually({ deploy: 1200, review: null })
  setOrigin('review', 'https://github.com/acme/other')
  await eventually({ deploy: 1200, review: 9 })
})

test('Discover marks what is installed, and skips rows that are not safe to install from', async () => {
  const { web, call } = await start()
  expect(await call('discover.search', { query: 'acme' })).toEqual([
    { name: 'deploy', source: 'acme/skills', skillId: 'deploy', installs: 1200, installedAs: 'deploy' },
    { name: 'review', source: 'acme/skills-fork', skillId: 'review', installs: 999, installedAs: null },
  ])
  expect(await call('discover.search', { query: 'nothing & more' })).toEqual([])
  expect(web.requests.at(-1)?.url).toContain('q=nothing+%26+more')

  const row = { id: 'a/b/good', name: 'Good\u001b', source: 'a/b', installs: 'many' }
  const sources = [
    '--upload-pack=x/y',
    'https://example.com/a',
    '../b',
    'a/..',
    'a/b/c',
    'a/b#c',
    '~/b',
    'example.com/a;b',
    'me@example.com',
  ]
  const bad = [null, 7, { ...row, skillId: 'x; echo' }, ...sources.map((source) => ({ ...row, source }))]
  web.forced['skills.sh'] = { body: { skills: [...bad, row, row, { ...row, source: 'example.com' }] } }
  expect(await call('discover.search', { query: 'good' })).toEqual([
    { name: 'Good', source: 'a/b', skillId: 'good', installs: null, installedAs: null },
    { name: 'Good', source: 'https://example.com', skillId: 'good', installs: null, installedAs: null },
  ])
})

test('Discover says why it has no answer, and obeys a limit', async () => {
  const { web, call } = await start()
  const search = () => call('discover.search', { query: 'deploy' })
  web.forced['skills.sh'] = { status: 401 }
  await expect(search()).rejects.toMatchObject(refusal('error.webOddReply', { status: 401 }))
  web.forced['skills.sh'] = { status: 429, headers: { 'retry-after': '300' } }
  await expect(search()).rejects.toMatchObject(refusal('error.webLimited', { count: 5 }))
  await expect(search()).rejects.toMatchObject(refusal('error.webLimited', { count: 5 }))
  expect(web.requests).toHaveLength(2)
})
