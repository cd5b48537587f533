import { expect } from '@playwright/test'
import { startHub } from '#support/hub.ts'
import type { InstalledApp } from './installed-app.ts'
import { shell } from './shell.ts'

/** It shares no word with the skill that it should find. */
const REQUEST = 'my puppy keeps biting'

/** Downloads the model in the running app, and searches with it there and with `command`. */
export async function expectSearchByMeaning(app: InstalledApp, command: string) {
  const { home } = app
  const skill = home.skill(
    'dog-training',
    'Reward calm behaviour.',
    'Teaches young dogs obedience, and not to nip or chew.',
  )
  shell(home, `${command} add ${skill}`)
  const found = () => JSON.parse(shell(home, `${command} match "${REQUEST}" --min-confidence 0 --json`))
  expect(found()).toEqual([])

  await app.elsewhere((call) => call('settings.update', { onboarded: true }))
  const hub = await startHub()
  Object.assign(home.env, hub.env)
  const page = await app.restart()
  await app.go('Settings')
  await app.press('Download')
  await expect(page.getByRole('main')).toContainText('by words and by meaning', { timeout: 60_000 })
  await hub.close()

  expect(found()[0]).toMatchObject({ id: 'dog-training', words: [] })
  const call = { id: 'match', name: 'agents.match', input: { text: REQUEST, minConfidence: 0 } }
  const { json } = await page.evaluate<{ json: string }>(`bridge.request('call', ${JSON.stringify(call)})`)
  expect(JSON.parse(json)[0]).toMatchObject({ id: 'dog-training', words: [] })
}
