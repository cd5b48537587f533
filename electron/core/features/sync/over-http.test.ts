import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { chmodSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { LIBRARY, refusal, startCore } from '../../../../test-support/core.ts'
import { Home, skillText } from '../../../../test-support/home.ts'
import { posixTest } from '../../../../test-support/systems.ts'
import { startTeam } from '../../../../test-support/team.ts'
import { Upstream } from '../../../../test-support/upstream.ts'

const LOGIN = 'me:hunter2'

/** Serves the home's repositories through `git http-backend`, to those who sign in. Returns `host:port`. */
async function serveGit(home: Home): Promise<string> {
  const server = createServer((request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(LOGIN)}`)
      return void response.writeHead(401, { 'www-authenticate': 'Basic' }).end()
    const [path, query = ''] = (request.url ?? '').split('?')
    const backend = spawn('git', ['http-backend'], {
      env: {
        ...home.env,
        GIT_PROJECT_ROOT: home.root,
        GIT_HTTP_EXPORT_ALL: '1',
        REMOTE_USER: 'me',
        PATH_INFO: path,
        QUERY_STRING: query,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      },
    })
    request.pipe(backend.stdin)
    void buffer(backend.stdout).then((reply) => {
      const end = reply.indexOf('\r\n\r\n')
      const headers = String(reply.subarray(0, end)).split('\r\n')
      return response
        .writeHead(
          200,
          headers.flatMap((line) => line.split(': ')),
        )
        .end(reply.subarray(end + 4))
    })
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close())
  return `127.0.0.1:${(server.address() as AddressInfo).port}`
}

posixTest(
  'someone who types their password is asked once to add and once to update, and gets only their skill',
  async () => {
    const home = new Home()
    const askPass = home.write('ask.sh', '#!/bin/sh\necho asked >>"$HOME/asked"\necho hunter2\n')
    chmodSync(askPass, 0o755)
    const { act, call } = startCore(home, { GIT_ASKPASS: askPass })
    const page = skillText('lint', 'See [it](../../guide.md).')
    const upstream = new Upstream(home, {
      'skills/lint/SKILL.md': page,
      'guide.md': 'One',
      'film.bin': randomBytes(300_000),
    })
    for (const key of ['allowFilter', 'allowAnySHA1InWant'])
      upstream.git('config', `uploadpack.${key}`, 'true')
    const host = await serveGit(home)
    home.git('.', 'config', '--global', `credential.http://${host}.username`, 'me')
    await act('skills.add', { source: `http://${host}/${upstream.folder}/.git` })
    expect(home.read('asked')).toBe('asked\n')
    upstream.commit({ 'guide.md': 'Two' })
    await act('updates.apply')
    expect(home.read('asked')).toBe('asked\nasked\n')
    expect(home.read(`${LIBRARY}/lint/_shared/guide.md`)).toBe('Two')
    const kept = Object.values(home.tree('.skills-manager/state/cache')).join()
    expect(kept.length).toBeLessThan(100_000)
    expect(kept).not.toContain('hunter2')

    home.write('ask.sh', '#!/bin/sh\necho asked >>"$HOME/asked"\necho wrong\n')
    expect((await call('updates.check', {})).skills).toMatchObject([{ said: { code: 'error.fetchFailed' } }])
    expect(home.read('asked')).toBe('asked\n'.repeat(3))
  },
)

test('over HTTP, a git source travels with its skill and the password goes nowhere', async () => {
  const team = startTeam()
  const [a, b] = [team.member('first'), team.member('second')]
  const host = await serveGit(team.server)
  const remote = `http://${LOGIN}@${host}/team.git`
  team.server.skill('upstream/skills/lint')
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'One'],
  ])
    team.server.git('upstream', ...args)
  await a.act('skills.add', { source: `http://${LOGIN}@${host}/upstream/.git` })

  await expect(a.sync({ remote: `http://me:wrong@${host}/team.git` })).rejects.toMatchObject(
    refusal('error.syncUnreachable'),
  )
  const told = [
    await a.sync({ remote }),
    await b.sync({ remote }),
    await b.call('sync.status', {}),
    await b.call('log.list', {}),
  ]
  const source = { url: `http://${host}/upstream/.git`, path: 'skills/lint' }
  expect(JSON.parse(team.show('meta/lint.json')).source).toMatchObject(source)
  expect(await b.call('skills.show', { id: 'lint' })).toMatchObject({ origin: source })
  expect(JSON.stringify(told) + team.git('log', '-p', 'main')).not.toContain('hunter2')
})

test('a pin names the network remote rather than a local source', async () => {
  const team = startTeam()
  const a = team.member('first')
  const host = await serveGit(team.server)
  a.home.skill('upstream/skills/lint')
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'One'],
  ])
    a.home.git('upstream', ...args)
  await a.act('skills.add', { source: `file://${a.home.path('upstream')}` })
  await a.sync({ remote: `http://${LOGIN}@${host}/team.git` })
  await a.link(['lint'], ['claude-code'], { project: a.home.mkdir('app') })
  await a.act('projects.pin', { path: a.home.path('app') })
  expect(JSON.parse(a.home.read('app/skills-manager.lock.json')).skills).toMatchObject([
    { url: `http://${host}/team.git` },
  ])
})
