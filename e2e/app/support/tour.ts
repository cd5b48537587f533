import { expect, type Locator } from '@playwright/test'
import { ACTIVITY_TABS, HISTORY_VIEWS, SCREENS, SKILL_TABS } from '../../../renderer/data/navigation.ts'
import { PARTS } from '../../../renderer/runnable/view.ts'
import type { App } from './app.ts'

export type Look = (stop: string) => Promise<void>

/** Clicks each control in turn. They are found by position, so that it works in any language. */
async function visit(app: App, controls: Locator, names: readonly string[], look: Look) {
  await expect(controls).toHaveCount(names.length)
  for (const [index, name] of names.entries()) {
    await controls.nth(index).click()
    await expect(app.page.locator('.loading')).toHaveCount(0)
    await look(name)
  }
}

/** Every screen, from the app's own lists. */
export function tourScreens(app: App, look: Look) {
  return visit(app, app.page.locator('.sidebar .nav-item:not(:last-child)'), SCREENS, (screen) =>
    screen === 'activity' ? visit(app, app.page.getByRole('tab'), ACTIVITY_TABS, look) : look(screen),
  )
}

/** Every tab of a skill, and each tab's parts. Only a runnable skill has them all. */
export async function tourSkill(app: App, id: string, look: Look, { runnable = false } = {}) {
  await app.useMenuBar('library')
  await app.row(id).locator('.cell-name').click()
  const panel = app.page.getByRole('complementary', { name: id, exact: true })
  const tabs = SKILL_TABS.filter((tab) => runnable || tab !== 'run')
  await visit(app, panel.getByRole('tab'), tabs, (tab) => {
    const parts = tab === 'run' ? PARTS : tab === 'history' ? HISTORY_VIEWS : undefined
    return parts ? visit(app, panel.locator('.segments').first().getByRole('radio'), parts, look) : look(tab)
  })
}
