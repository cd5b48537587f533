import { expect } from '@playwright/test'
import { failed, person, skill, writeConversation } from '#support/conversations.ts'
import { test } from './support/app.ts'

const ERROR = 'Error: the option --region is required'
const CARD = { title: 'Name the region', problem: `It fails with \`${ERROR}\``, solution: 'Pass --region.' }

test('a card that is not helping is flagged, and can be reworded or promoted', async ({ app, home }) => {
  const page = await app.startWith({ deploy: undefined })
  const fail = (at: number) =>
    writeConversation(home, at, [person('Ship the shop'), skill('deploy'), failed('shipit up', ERROR)])
  fail(Date.now() - 60_000)
  await app.elsewhere(async (call) => {
    await call('cards.add', { id: 'deploy', card: CARD })
    await call('cards.add', { id: 'deploy', card: { title: 'Drain first', solution: 'Drain the node.' } })
    for (let count = 0; count < 5; count++) {
      fail(Date.now())
      await call('agents.load', { id: 'deploy' })
    }
    await call('app.scan', { quick: true })
    await call('learning.find', {})
  })
  await page.getByRole('radio', { name: 'Cards' }).check()
  const card = page.getByRole('article', { name: CARD.title })
  await expect(card).toContainText('1 of 1 use. Since then, in 5 of 5 uses.')
  await expect(card).toContainText('This card is not helping')
  await expect(page.getByRole('article', { name: 'Drain first' })).toContainText('Too few uses')

  await app.press('Make it a principle', card)
  await expect(app.toast).toContainText('as a principle of deploy')
  await app.press('Reword', card)
  await expect(page.getByRole('region', { name: CARD.title }).getByLabel('Title')).toHaveValue(CARD.title)
})
