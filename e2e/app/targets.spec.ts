import { expect } from '@playwright/test'
import { test, type App } from './support/app.ts'

async function startWithPreset(app: App, applied: boolean) {
  const page = await app.startWith({ alpha: undefined, beta: undefined, gamma: undefined })
  await app.elsewhere(async (call) => {
    await call('presets.create', { name: 'Daily', ids: ['alpha', 'beta'] })
    if (applied) await call('targets.apply', { presets: ['Daily'], tools: ['claude-code'], confirm: true })
  })
  return page
}

test('a conflict blocks the plan until it is resolved', async ({ app, home }) => {
  await startWithPreset(app, false)
  home.skill('.claude/skills/alpha', 'My own alpha.')
  await app.go('Presets')
  await app.press('Apply…')
  await app.dialog.getByRole('checkbox', { name: /^Claude Code/ }).check()
  await app.press('Preview', app.dialog)
  await expect(app.dialog).toContainText('One thing is in the way')
  await expect(app.dialog.getByRole('button', { name: 'Apply' })).toBeDisabled()
  await app.dialog.getByLabel('What to do about alpha').selectOption('set-aside')
  await expect(app.dialog).toContainText('Move to the trash')
  await app.dialog.getByLabel('What to do about alpha').selectOption('skip')
  await expect(app.dialog).not.toContainText('Move to the trash')
  await app.finish('Apply')
  expect(home.read('.claude/skills/alpha/SKILL.md')).toContain('My own alpha.')
  expect(home.isLink('.claude/skills/beta')).toBe(true)
})

test('an edited preset shows its targets as outdated, and the log undoes the catch-up', async ({
  app,
  home,
}) => {
  const page = await startWithPreset(app, true)
  await app.go('Presets')
  await app.press('Take beta out')
  await app.press('Add skills')
  await app.dialog.getByRole('checkbox', { name: /^gamma/ }).check()
  await app.finish('Add')
  await expect(page.getByRole('region', { name: 'Applied to' })).toContainText('Outdated')
  expect(home.list('.claude/skills')).toEqual(['alpha', 'beta'])
  await app.press('Apply again')
  await app.finish('Apply')
  expect(home.list('.claude/skills')).toEqual(['alpha', 'gamma'])

  await app.go('Activity')
  const latest = page.getByRole('listitem').first()
  await app.press('2 changes', latest)
  await expect(latest).toContainText('~/.claude/skills/gamma')
  await app.press('Undo…', latest)
  await app.finish('Undo')
  await expect(app.toast).toContainText('Undo: Bring Claude Code up to date')
  await expect(app.toast.getByRole('button', { name: 'Undo' })).toHaveCount(0)
  expect(home.list('.claude/skills')).toEqual(['alpha', 'beta'])
})

test('a Top N preset goes to a custom tool as copies, and comes out again', async ({ app, home }) => {
  const page = await app.startWith({ alpha: undefined, beta: undefined, gamma: undefined })
  await app.elsewhere(async (call) => {
    for (const id of ['alpha', 'beta']) await call('skills.rate', { id, rating: 'good' })
  })
  await app.go('Presets')
  await app.press('Make your first preset')
  await app.dialog.getByLabel('Name', { exact: true }).fill('Best')
  await app.dialog.getByRole('radio', { name: 'Top N by score' }).check()
  await app.dialog.getByLabel('How many').fill('2')
  await app.finish('Create')

  await app.go('Tools and projects')
  await app.press('Add a tool')
  await app.dialog.getByLabel('Name', { exact: true }).fill('My Agent')
  await app.dialog.getByLabel('Global skills folder').fill('~/.mine/skills')
  await app.dialog.getByRole('radio', { name: 'Copy' }).check()
  await app.finish('Add')
  const target = page.getByRole('article', { name: 'My Agent' })
  await app.press('Presets…', target)
  await app.dialog.getByRole('checkbox', { name: /^Best/ }).check()
  await app.press('Preview', app.dialog)
  await app.finish('Apply')
  await expect(target).toContainText('Sees 2 skills')
  expect(home.list('.mine/skills')).toEqual(['alpha', 'beta'])
  expect(home.isLink('.mine/skills/alpha')).toBe(false)

  await app.willChooseFromMenu('Unlink the library’s skills…')
  await app.press('More actions', target)
  await app.finish('Confirm')
  expect(home.list('.mine/skills')).toEqual([])

  await app.press('Add a tool')
  await app.dialog.getByLabel('Name', { exact: true }).fill('Relative')
  await app.dialog.getByLabel('Global skills folder').fill('.other/skills')
  await app.finish('Add')
  await expect(page.getByRole('article', { name: 'Relative' })).toContainText('~/.other/skills')
})

test('one skill is switched on and off for a tool', async ({ app, home }) => {
  await startWithPreset(app, true)
  await app.open('gamma')
  const toggle = app.panel.getByRole('switch', { name: 'Claude Code' })
  await toggle.click()
  await expect(toggle).toBeChecked()
  expect(home.isLink('.claude/skills/gamma')).toBe(true)
  await app.press('Let presets decide')
  await app.finish('Confirm')
  await expect(toggle).not.toBeChecked()
  expect(home.has('.claude/skills/gamma')).toBe(false)
})

test('the health check finds a deleted link, and mends it', async ({ app, home }) => {
  const page = await startWithPreset(app, true)
  home.delete('.claude/skills/alpha')
  await app.go('Tools and projects')
  await expect(page.getByRole('region', { name: 'Health' })).toContainText('~/.claude/skills/alpha')
  await app.press('Fix…')
  await app.finish('Fix')
  expect(home.isLink('.claude/skills/alpha')).toBe(true)
})

test('Settings grants the read permission, and ejects', async ({ app, home }) => {
  const page = await startWithPreset(app, true)
  await app.go('Settings')
  await app.press('Allow…')
  await app.finish('Allow')
  await expect(page.getByText('Allowed', { exact: true })).toBeVisible()
  await app.press('Eject…')
  await app.finish('Eject')
  expect(home.isLink('.claude/skills/alpha')).toBe(false)
  expect(home.read('.claude/skills/alpha/SKILL.md')).toContain('Steps for alpha.')
})

test('a preset is renamed, and deleting it unlinks its skills', async ({ app, home }) => {
  const page = await startWithPreset(app, true)
  await app.go('Presets')
  await app.willChooseFromMenu('Rename…')
  await app.press('More actions')
  await app.dialog.getByRole('textbox').fill('Weekly')
  await app.finish('Save')
  await expect(page.getByRole('heading', { name: 'Weekly' })).toBeVisible()
  await app.willChooseFromMenu('Delete…')
  await app.press('More actions')
  await app.finish('Delete')
  expect(home.list('.claude/skills')).toEqual([])
})

test('a project’s skill is found, adopted and promoted, and the project removed', async ({ app, home }) => {
  const page = await app.startWith({ alpha: undefined })
  home.skill('shop/.claude/skills/checkout')
  await app.go('Tools and projects')
  await app.willChoosePath(home.path('shop'))
  await app.press('Add a project')
  const project = page.getByRole('region', { name: 'Project: shop' })
  await app.press('Adopt 1 skill…', project)
  await app.finish('Adopt')
  expect(home.isLink('shop/.claude/skills/checkout')).toBe(true)

  await app.go('Library')
  await expect(app.row('checkout')).toContainText('shop')
  await app.open('checkout')
  await app.press('Make global')
  await expect(app.row('checkout')).not.toContainText('shop')

  await app.go('Tools and projects')
  await app.press('Remove…', project)
  await app.finish('Confirm')
  await expect(project).toHaveCount(0)
})

test('a tool that is out of room says so within its meter', async ({ app, home }) => {
  for (let index = 0; index < 120; index++)
    home.skill(`.claude/skills/skill-${index}`, undefined, 'Use it for long chores. '.repeat(5))
  const page = await app.startWith({ alpha: undefined })
  await app.go('Tools')
  const meter = page.locator('.cost.over').first()
  await expect(meter).toContainText(/Room for about \d+ of 120 descriptions/)
  expect(await meter.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)
})
