import { expect } from '@playwright/test'
import { skillText } from '#support/home.ts'
import { writeUse } from '#support/trials.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/app.ts'

const [LIVE, ALIAS] = ['.claude/skills/alpha', 'shop/.claude/skills/alpha-trial']

test('a proposal is tried in a project, compared, rated and promoted', async ({ app, home }) => {
  const page = await app.startWith({ alpha: 'Be brief.' })
  await app.elsewhere(async (call) => {
    await call('targets.switch', { ids: ['alpha'], to: 'on', tools: ['claude-code', 'codex'] })
    await call('proposals.add', { id: 'alpha', text: skillText('alpha', 'Be exact.'), reason: 'Vague' })
  })
  await app.go('Review')
  await app.press('Try in projects…')
  await app.willChoosePath(home.mkdir('shop'))
  await app.dialog.getByRole('button', { name: /^Choose/ }).click()
  await expect(app.dialog.getByRole('checkbox', { name: 'shop' })).toBeChecked()
  await expectAccessible(page)
  await app.press('Preview', app.dialog)
  await expect(app.dialog).toContainText('Codex may still load the current version')
  await app.finish('Start trial')
  await expect(page.getByRole('article')).toContainText('On trial')
  expect(home.read(`${ALIAS}/SKILL.md`)).toContain('Be exact.')

  for (let use = 0; use < 12; use++) {
    writeUse(home, 'shop', ALIAS, Date.now())
    writeUse(home, 'blog', LIVE, Date.now(), { interrupted: use < 9 })
  }
  await app.elsewhere((call) => call('app.scan', {}))
  await app.go('Library')
  await app.open('alpha', 'Improve')
  const trial = app.panel.getByRole('article', { name: /^Proposal 1/ })
  await expect(trial).toContainText('The candidate did better.')
  await app.press('Candidate: it did not help', trial)
  await expect(trial.getByRole('row', { name: 'Good uses' })).toContainText(/11 of 12.*3 of 12/)
  await expectAccessible(page)

  await app.press('Promote…', trial)
  await app.finish('Promote')
  await expect(trial).toContainText('Promoted')
  expect(home.read(`${LIVE}/SKILL.md`)).toContain('Be exact.')
  expect(home.list('shop')).toEqual([])
})
