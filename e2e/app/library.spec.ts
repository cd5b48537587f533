import { expect, type Locator } from '@playwright/test'
import { test } from './support/app.ts'

test('adds chosen skills from a folder, keeping both on a clash', async ({ app, home }) => {
  await app.startWith({ alpha: 'The first alpha.' })
  for (const name of ['alpha', 'beta', 'gamma']) home.skill(`download/${name}`)
  await app.willChoosePath(home.path('download'))
  await app.press('Add skills')
  await app.press('Choose a folder…', app.dialog)
  await expect(app.dialog.getByRole('listitem').filter({ hasText: 'alpha' })).toContainText('Name taken')
  await expect(app.dialog.getByRole('radio', { name: 'Keep both' })).toBeChecked()
  await app.dialog.getByRole('checkbox', { name: /^gamma/ }).uncheck()
  await app.press('Preview', app.dialog)
  await app.finish('Add')
  await expect(app.names).toHaveCount(3)
  expect(home.list('.skills-manager/skills')).toEqual(['alpha', expect.stringMatching(/^alpha./), 'beta'])
  expect(home.read('.skills-manager/skills/alpha/SKILL.md')).toContain('The first alpha.')
})

test('a dropped folder can be linked where it lies', async ({ app, home }) => {
  const page = await app.startWith({ alpha: undefined })
  const data = { items: [], files: [home.skill('work/dropped')], dragOperationsMask: 1 }
  const devtools = await page.context().newCDPSession(page)
  const drag = (type: 'dragEnter' | 'dragOver' | 'drop') =>
    devtools.send('Input.dispatchDragEvent', { type, x: 500, y: 400, data })
  // Like a person, let go only once the window offers to take the folder.
  await expect(async () => {
    await drag('dragEnter')
    await drag('dragOver')
    await expect(page.locator('.drop-zone')).toBeVisible({ timeout: 1000 })
  }).toPass({ timeout: 15_000 })
  await drag('drop')
  await app.dialog.getByRole('checkbox', { name: /Link instead/ }).check()
  await app.press('Preview', app.dialog)
  await app.finish('Add')
  await expect(app.panel.locator('header')).toContainText('~/work/dropped')
})

test('an empty library leads to a new skill, which starts unprotected', async ({ app, home }) => {
  const page = await app.start()
  await expect(page.getByRole('heading', { name: 'No skills yet' })).toBeVisible()
  await app.press('Get started')
  await page.keyboard.press('ControlOrMeta+n')
  await app.dialog.getByLabel('Name', { exact: true }).fill('../outside')
  await app.press('Create', app.dialog)
  await expect(app.dialog.getByRole('alert')).toContainText('cannot be a folder name')
  await app.dialog.getByLabel('Name', { exact: true }).fill('triage')
  await app.finish('Create')

  await app.press('Edit')
  await app.typeAtEnd('One more step.\n')
  await page.keyboard.press('ControlOrMeta+s')
  await expect(app.panel.locator('.markdown')).toContainText('One more step.')
  expect(home.read('.skills-manager/skills/triage/SKILL.md')).toContain('One more step.')
  await app.press('Protect')
  await expect(app.panel).toContainText('Protected core')
})

test('tags, notes, categories and ratings feed filters, groups and the ranking', async ({ app }) => {
  const page = await app.startWith({ alpha: undefined, beta: undefined, gamma: undefined })
  await app.open('gamma')
  await app.press('Good')
  await expect(app.panel).toContainText('You rated it 1 good, 0 bad')
  await expect(app.names).toHaveText(['gamma', 'alpha', 'beta'])
  await app.panel.getByLabel('Note').fill('Ask about this')
  await app.panel.getByLabel('Add a tag').fill('数据')
  await page.keyboard.press('Enter')
  await app.panel.getByLabel('Category').selectOption('security')
  await expect
    .poll(() => app.elsewhere((call) => call('skills.show', { id: 'gamma' })))
    .toMatchObject({ note: 'Ask about this', tags: ['数据'], category: 'security' })
  await app.press('Close', app.panel)

  await page.getByLabel('Tag', { exact: true }).selectOption('数据')
  await expect(app.names).toHaveText(['gamma'])
  await app.press('Clear filters')
  await app.press('Skill')
  await expect(app.names).toHaveText(['alpha', 'beta', 'gamma'])
  await page.getByLabel('Group').selectOption('tag')
  await expect(page.locator('.group-row')).toHaveText(['数据 1', 'None 2'])
})

test('the keyboard alone finds, selects and removes skills, and the trash gives them back', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ alpha: undefined, beta: undefined, gamma: undefined })
  await expect(app.names).toHaveCount(3)
  for (const key of ['ControlOrMeta+f', 'ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key)
  await expect(app.panel).toHaveAccessibleName('beta')
  for (const key of ['Escape', 'Shift+ArrowDown', 'Delete']) await page.keyboard.press(key)
  await expect(app.dialog).toContainText('Remove 2 skills')
  await app.finish('Move to the trash')
  await expect(app.names).toHaveText(['alpha'])

  await page.keyboard.press('ControlOrMeta+k')
  await page.keyboard.type('activ')
  await page.keyboard.press('Enter')
  await page.getByRole('tab', { name: 'Trash' }).click()
  await app.press('Restore…', page.getByRole('listitem').filter({ hasText: 'gamma' }))
  await app.finish('Restore')
  expect(home.list('.skills-manager/skills')).toEqual(['alpha', 'gamma'])
})

test('a long library draws only the rows in view, and its first rows answer no search', async ({ app }) => {
  const ids = Array.from({ length: 400 }, (_, index) => `skill-${String(index).padStart(3, '0')}`)
  const page = await app.startWith(Object.fromEntries(ids.map((id) => [id, undefined])))
  await app.press('Skill')
  await page.getByRole('grid').press('End')
  await expect(app.row('skill-399')).toBeInViewport()
  expect(await app.names.count()).toBeLessThan(50)

  const wholeList = await app.electron.evaluateHandle(({ ipcMain }) => {
    const held = Promise.withResolvers<void>()
    const answer = ipcMain._invokeHandlers.get('request')
    ipcMain.removeHandler('request')
    ipcMain.handle('request', async (event, name, call) => {
      if (call?.name === 'skills.listing' && !call.input.limit) await held.promise
      return answer(event, name, call)
    })
    return held
  })
  await page.reload()
  await expect(app.names.first()).toBeVisible()
  await page.getByPlaceholder('Search skills').fill('skill-399')
  await expect(page.locator('.skill-list')).toHaveText('Loading…')
  await wholeList.evaluate((held) => held.resolve())
  await expect(app.names).toHaveText(['skill-399'])
})

test('long names fit the smallest window, and Esc closes the skill from a radio button', async ({ app }) => {
  const [id, twin] = [
    'a-skill-whose-name-has-all-sixty-four-characters-that-it-may-get',
    'and-a-twin'.repeat(6),
  ]
  const page = await app.startWith({ [id]: undefined, [twin]: undefined })
  const name = 'Front-end work for the storefront and the admin dashboard, second edition'
  await app.elsewhere((call) => call('presets.create', { name, ids: [id] }))
  await (await app.electron.browserWindow(page)).evaluate((window) => window.setSize(880, 580))
  const expectToFit = (part: Locator) =>
    expect.poll(() => part.evaluate((each) => each.scrollWidth - each.clientWidth)).toBe(0)

  await expect.poll(() => page.evaluate('innerWidth')).toBeLessThanOrEqual(880)
  await app.open(id)
  await expect(app.panel.getByRole('button', { name: twin })).toBeVisible()
  await expect(app.panel.getByRole('button', { name })).toBeVisible()
  await expectToFit(app.panel.locator('.scroll'))
  await app.open(id, 'History')
  await app.panel.getByRole('radio', { name: 'Releases' }).press('Escape')
  await expect(app.panel).toHaveCount(0)
  await app.go('Presets')
  await expectToFit(page.locator('.virtual-list'))
})
