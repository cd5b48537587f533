import { expect } from '@playwright/test'
import { WITH_MODEL } from '#support/embedding-model.ts'
import { test } from './support/app.ts'

const FLOW = 'make this paragraph flow better'
const SKILLS = {
  'prose-editing': 'Edit and polish writing, so that sentences read clearly and smoothly.',
  'k8s-manifests': 'Write Kubernetes manifests for deployments and services.',
  'helm-charts': 'Package Kubernetes applications as Helm charts.',
  'migrate-dotnet8-to-dotnet9': 'Migrate a .NET 8 project to .NET 9.',
  'migrate-dotnet9-to-dotnet10': 'Migrate a .NET 9 project to .NET 10.',
  'database-migration': 'Plan and run database schema migrations.',
}

test('Library, the palette and the matcher search by meaning, and mark weak matches', async ({
  app,
  home,
}) => {
  for (const [name, description] of Object.entries(SKILLS)) home.skill(`source/${name}`, '', description)
  const page = await app.startWith({}, WITH_MODEL)
  const [search, options] = [page.getByRole('searchbox'), app.dialog.getByRole('option')]

  await app.useMenuBar('match')
  await app.dialog.getByRole('combobox').fill(FLOW)
  await expect(options.first()).toContainText('prose-editingWeak match', { timeout: 60_000 })
  await expect(app.dialog).toContainText('No skill clearly fits.')
  await expect(app.dialog.locator('.model-note')).toHaveCount(0, { timeout: 60_000 })
  await page.keyboard.press('Escape')

  await search.fill(FLOW)
  await expect(page.locator('.section-row')).toHaveText([/^Weak matches/])
  await expect(app.names.first()).toHaveText('prose-editing')
  await search.fill('.NET 8 to 9')
  await expect(app.names.first()).toHaveText('migrate-dotnet8-to-dotnet9')
  await search.fill('数据库迁移')
  await expect(app.names.first()).toHaveText('database-migration')
  await search.fill('k8s')
  await expect(app.names).toHaveText(['k8s-manifests', 'helm-charts'])

  await app.elsewhere((call) => call('skills.annotate', { ids: ['helm-charts'], addTags: ['ops'] }))
  await page.getByRole('combobox', { name: 'Tag' }).selectOption('ops')
  await expect(app.names).toHaveText(['helm-charts'])

  await page.keyboard.press('ControlOrMeta+K')
  await page.keyboard.type('k8s')
  await expect(options).toHaveText([/^k8s-manifests/, /^helm-charts/])
  await expect(options.first()).toHaveAttribute('aria-selected', 'true')
  await app.dialog.getByRole('combobox').fill(FLOW)
  await expect(app.dialog.getByRole('group', { name: 'Weak matches' })).toContainText('prose-editing')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('complementary', { name: 'prose-editing' })).toBeVisible()
})
