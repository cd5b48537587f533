import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { LIBRARY } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { replaceAsTheirUpdate, writeFirstApp } from '#support/other-apps.ts'
import { startWeb } from '#support/web.ts'

test('take over a library, rank it by its community, and discover more', async () => {
  const home = new Home()
  writeFirstApp(home).db.close()
  const listings = ['deploy', 'deploy-preview'].map((skillId) => ({
    source: 'acme/skills',
    skillId,
    installs: 1200,
  }))
  const web = await startWeb({ listings, stars: { 'acme/skills': 50 } })
  onTestFinished(web.close)
  // The stand-ins answer from this process, so it must not block.
  const run = async (...args: string[]) => {
    const child = cliFor(home, web.env).start(...args)
    const [out, err, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    expect(code, err).toBe(0)
    return out
  }

  expect(await run('takeover')).toMatch(/Sources: 2\. Tags: 2\.[^]*let one app manage each tool/)
  expect(await run('takeover')).toContain('Nothing to change.')
  await run('list')
  await run('scan', '--no-community')
  expect(web.requests).toEqual([])
  await run('scan')
  expect(JSON.parse(await run('show', 'deploy', '--json'))).toMatchObject({
    signals: { community: { raw: 1200 } },
  })

  const found = await run('discover', 'deploy')
  expect(found).toContain('(installed as deploy)')
  expect(found).toContain('skills-manager add acme/skills --skill deploy-preview')
  expect(JSON.parse(await run('discover', 'no', 'such', '--json'))).toEqual([])
})

test('card recover restores lost cards, or dismisses them', () => {
  const home = new Home()
  const { ok, json } = cliFor(home)
  home.skill(`${LIBRARY}/deploy`)
  home.write(`${LIBRARY}/deploy/references/lesson-drain.md`, '# Drain first\n')
  ok('scan')
  replaceAsTheirUpdate(home, 'deploy')
  expect(json('review')).toEqual([{ kind: 'lost-cards', skill: 'deploy', titles: ['Drain first'] }])
  ok('card', 'recover', 'deploy')
  expect(json('card', 'list', 'deploy')).toMatchObject([{ title: 'Drain first' }])

  replaceAsTheirUpdate(home, 'deploy')
  ok('card', 'recover', 'deploy', '--dismiss')
  expect([json('review'), json('card', 'list', 'deploy')]).toEqual([[], []])
})
