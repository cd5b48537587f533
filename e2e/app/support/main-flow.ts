import { realpathSync } from 'node:fs'
import { expect, test } from '@playwright/test'
import { CAPTURED_USES, installCapturedSkills, installCaptures } from '#support/captures.ts'
import type { App } from './app.ts'
import { fillCard } from './cards.ts'

/** The two steps that can go through the system's own menu and dialog. */
interface Ways {
  /** Opens the dialog for a new preset that holds the ticked skills. */
  startPreset: (ticked: string[]) => Promise<void>
  chooseProject: (path: string) => Promise<void>
}

/** From first launch to a restart. It is walked in the built app and in the package. */
export async function walkMainFlow(app: App, { startPreset, chooseProject }: Ways) {
  const { home } = app
  installCapturedSkills(home)
  installCaptures(home)
  home.skill('.cursor/skills/a-cursor-only', '## Principles\n\n- Keep it short.', 'Tidies spreadsheets.')
  home.mkdir('shop')
  const original = home.read('.claude/skills/beta/SKILL.md')
  const method = () => home.read('.claude/skills/beta/SKILL.md')
  const linksToLibrary = (folder: string, id: string) =>
    home.isLink(`${folder}/${id}`) &&
    realpathSync(home.path(folder, id)) === home.path('.skills-manager/skills', id)
  let page = await app.start()

  await test.step('the used skills rank first, and say why', async () => {
    await expect(page.getByRole('complementary', { name: 'Welcome' })).toContainText(/Claude Code.*Cursor/)
    await expect(app.names).toHaveCount(8)
    await expect(app.names.first()).toHaveText('beta')
    await expect(app.names.nth(1)).toHaveText('alpha')
    await expect(app.names.last()).toHaveText('a-cursor-only')
    await app.open('beta')
    const why = app.panel.getByRole('region', { name: 'Why it ranks #1' })
    await expect(why).toContainText(`${CAPTURED_USES.beta} uses in 90 days`)
    await expect(why).toContainText('CommunityNot measured')
    await expect(why).toContainText('Inferred from use')
    expect(home.isLink('.claude/skills/beta')).toBe(false)
    await app.press('Close', app.panel)
  })

  await test.step('adopt', async () => {
    await app.press('Adopt 8 skills…')
    await expect(app.dialog.getByRole('checkbox', { name: /Let Claude Code read/ })).toBeChecked()
    await app.finish('Adopt')
    await app.press('Get started')
    await expect(page.locator('.sidebar')).toBeVisible()
    expect(linksToLibrary('.claude/skills', 'beta')).toBe(true)
    expect(linksToLibrary('.cursor/skills', 'a-cursor-only')).toBe(true)
    expect(method()).toBe(original)
    expect(home.read('.claude/settings.json')).toContain('Read(~/.skills-manager/skills/**)')
  })

  await test.step('search, and make a preset of what is found', async () => {
    const search = page.getByRole('searchbox')
    await search.fill('spreadsheets')
    await expect(app.names).toHaveText(['a-cursor-only'])
    await app.row('a-cursor-only').getByRole('checkbox').click()
    await search.fill('')
    await app.row('beta').getByRole('checkbox').click()
    await startPreset(['a-cursor-only', 'beta'])
    await app.dialog.getByLabel('Name', { exact: true }).fill('Daily')
    await app.finish('Create')
    await expect(page.getByRole('list', { name: 'Skills' }).getByRole('listitem')).toHaveCount(2)
  })

  await test.step('apply it to Claude Code, Cursor and a project', async () => {
    await app.press('Apply…')
    await app.dialog.getByRole('checkbox', { name: /^Claude Code/ }).check()
    await app.dialog.getByRole('checkbox', { name: /^Cursor/ }).check()
    await app.press('Preview', app.dialog)
    await expect(app.dialog).toContainText('Skills each tool will see')
    expect(home.has('.cursor/skills/beta')).toBe(false)
    await app.finish('Apply')

    await app.press('Apply…')
    await chooseProject(home.path('shop'))
    await expect(app.dialog.getByRole('combobox')).toHaveValue(home.path('shop'))
    await app.dialog.getByRole('checkbox', { name: /^Claude Code/ }).check()
    await app.press('Preview', app.dialog)
    await app.finish('Apply')

    for (const folder of ['.claude/skills', '.cursor/skills', 'shop/.claude/skills']) {
      expect(home.list(folder)).toEqual(['a-cursor-only', 'beta'])
      for (const id of home.list(folder)) expect(linksToLibrary(folder, id)).toBe(true)
    }
  })

  await test.step('add and edit a card, and read it through the tool’s folder', async () => {
    await app.go('Library')
    await app.open('beta', 'Cards')
    await app.press('New card')
    await fillCard(app.panel)
    await app.press('Save')
    await expect(app.panel.getByRole('region', { name: 'New card' })).toBeHidden()
    await app.press('Edit', app.panel.getByRole('article', { name: 'Check the lock file' }))
    await fillCard(app.panel, { Solution: 'Run a clean install.' })
    await app.press('Save')
    await expect(app.panel.getByRole('article')).toContainText('Run a clean install.')
    expect(home.read('.claude/skills/beta/references/lesson-check-the-lock-file.md')).toContain(
      'Run a clean install.',
    )
  })

  await test.step('an unconfirmed change to SKILL.md is refused', async () => {
    await app.open('beta', 'SKILL.md')
    await app.press('Edit')
    await app.typeAtEnd('\n## Principles\n\n- Measure first.\n')
    await app.press('Review change…')
    await expect(app.dialog.locator('.diff-line.added').filter({ hasText: 'Measure first.' })).toBeVisible()
    await expect(app.dialog.getByRole('button', { name: 'Confirm' })).toBeDisabled()
    await app.dialog.getByLabel('Reason').press('Enter')
    await app.finish('Cancel')
    expect(method()).toBe(original)

    // The rule is the core's, so going round the dialog does not help.
    const input = { id: 'beta', text: `${original}More.\n`, reason: 'No one confirmed this' }
    const reply = await page.evaluate(
      `bridge.request('call', ${JSON.stringify({ id: 'direct', name: 'zones.revise', input })})`,
    )
    expect(reply).toMatchObject({ json: expect.stringContaining('"status":"needs-consent"') })
    expect(method()).toBe(original)
  })

  const dated = /Measure first\. \(revised \d{4}-\d\d-\d\d\)/
  await test.step('a confirmed one is dated', async () => {
    await app.press('Review change…')
    await app.dialog.getByLabel('Reason').fill('Guessing cost a day')
    await app.finish('Confirm')
    await expect(app.panel.locator('.markdown')).toContainText(dated)
    await expect(app.panel).toContainText('1 of 15 principles')
    expect(method()).toMatch(dated)
  })

  await test.step('roll back, then undo that', async () => {
    await app.open('beta', 'History')
    await expect(app.panel.getByRole('listitem').first()).toContainText('Guessing cost a day')
    await app.press('Roll back…', app.panel.getByRole('listitem').nth(1))
    await app.finish('Roll back')
    expect(method()).toBe(original)
    await expect(app.toast).toContainText('Roll beta back')
    await app.press('Undo', app.toast)
    await expect(app.dialog).toContainText('This changes the protected SKILL.md of beta.')
    await app.finish('Confirm')
    expect(method()).toMatch(dated)
  })

  await test.step('after a restart, all is as it was left', async () => {
    const tree = () =>
      ['.claude/skills', '.cursor', 'shop', '.skills-manager/skills'].map((folder) => home.tree(folder))
    const before = tree()
    page = await app.restart()
    await expect(app.names).toHaveCount(8)
    await expect(app.names.first()).toHaveText('beta')
    await app.open('beta', 'SKILL.md')
    await expect(app.panel.locator('.markdown')).toContainText(dated)
    await app.open('beta', 'Cards')
    await expect(app.panel.getByRole('article')).toContainText('Run a clean install.')
    await app.go('Tools and projects')
    for (const name of ['Claude Code', 'Cursor', 'Claude Code · shop']) {
      await expect(page.getByRole('article', { name, exact: true })).toContainText('Daily')
    }
    expect(tree()).toEqual(before)
  })
}
