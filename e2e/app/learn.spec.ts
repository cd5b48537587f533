import { expect } from '@playwright/test'
import { agent, failed, person, ran, skill, writeConversation } from '#support/conversations.ts'
import { test } from './support/app.ts'

test('suggested cards wait in Review, and are edited and kept, or turned down', async ({ app, home }) => {
  const page = await app.startWith({ deploy: undefined, billing: undefined })
  await app.go('Review')
  writeConversation(home, Date.now(), [
    person('Ship the shop'),
    skill('deploy'),
    failed('shipit up', 'Error: the option --region is required'),
    ran('shipit up --region eu'),
  ])
  for (let count = 0; count < 2; count++)
    writeConversation(home, Date.now(), [
      person('给订单加上退款金额'),
      skill('billing'),
      agent('已添加退款金额字段，类型是浮点数。'),
      person('不对，我们的金额一律用整数存分，不要用浮点数。'),
      agent('抱歉，已改成整数。'),
    ])
  await page.getByRole('button', { name: 'Find lessons' }).click()
  const [fix, correction] = ['deploy', 'billing'].map((name) => page.getByRole('article', { name }))
  await expect(correction).toContainText('Came up in 2 conversations')
  await expect(fix).toContainText('the option --region is required')

  await correction.getByRole('button', { name: 'Turn down' }).click()
  await expect(correction).toBeHidden()
  await fix.getByRole('button', { name: 'Edit' }).click()
  await fix.locator('.card-fields').getByRole('textbox').first().fill('Name the region')
  await fix.getByRole('button', { name: 'Keep' }).click()
  await expect(app.toast).toContainText('Name the region')
  expect(await app.elsewhere((call) => call('cards.list', { id: 'deploy' }))).toMatchObject([
    { title: 'Name the region' },
  ])
})
