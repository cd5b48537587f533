import { expect } from '@playwright/test'
import { translate, type UiKey } from '#shared/ui-strings.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'
import { expectNoEnglish } from './support/language.ts'
import { emptyRemote, publish, revise, RISKY } from './support/sources.ts'

const method = (wait: string) =>
  `# Deploy\n\n1. Build the release.\n2. Send it to one server.\n3. Watch the error rate for ${wait}.\n4. Send it to the rest.`

for (const [language, theme] of [
  ['en', 'light'],
  ['zh-CN', 'dark'],
] as const) {
  test(`sources, merging, Discover and sync are accessible and translated: ${language}, ${theme}`, async ({
    app,
    home,
    web,
  }) => {
    web.listings.push({ source: 'example/skills', skillId: 'deploy', installs: 1234 })
    const page = await app.startWith({ alpha: undefined }, web.env)
    await app.elsewhere((call) => call('settings.update', { language, theme }))
    await expect(page.locator('html')).toHaveAttribute('data-theme', theme)
    const press = (key: UiKey, suffix = '') => app.press(translate(language, key) + suffix)
    const look = async (selector: string) => {
      await page.locator(selector).first().waitFor()
      await expectAccessible(page)
      if (language !== 'en') await expectNoEnglish(page)
    }

    home.write('upstream/skills/setup/scripts/check.sh', '#!/bin/sh\n')
    await press('action.addSkills')
    await look('dialog input')
    await page.keyboard.insertText(publish(home, { deploy: method('a minute'), setup: RISKY }))
    await press('common.continue')
    await look('dialog .virtual-list')
    await press('common.preview')
    await look('.look .risk')
    await app.finish(translate(language, 'common.add'))
    await app.row('setup').locator('.cell-name').click()
    await look('.skill-panel .risk')

    await revise(app, 'deploy', 'a minute', 'five minutes')
    publish(home, { deploy: method('an hour'), rollback: undefined })
    await app.useMenuBar('checkUpdates')
    await look('dialog .divided')
    await press('update.all', '…')
    await look('.cm-marker')
    await app.finish(translate(language, 'common.cancel'))
    await app.useMenuBar('review')
    await look('article')
    await app.useMenuBar('export')
    await look('dialog .segments')
    await app.finish(translate(language, 'common.cancel'))

    await app.useMenuBar('discover')
    await page.getByRole('searchbox').fill('deploy')
    await look('main li')
    await app.useMenuBar('sync')
    await press('sync.setUp', '…')
    await look('dialog .segments')
    await page.keyboard.insertText(emptyRemote(home))
    await app.dialog.getByRole('radio').last().check()
    await press('common.preview')
    await look('dialog.wide')
    await app.finish(translate(language, 'action.sync'))
    await look('.setting')
  })
}
