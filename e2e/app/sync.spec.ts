import { expect } from '@playwright/test'
import { Home } from '#support/home.ts'
import { App, test } from './support/app.ts'
import { emptyRemote, libraryText, publish, revise } from './support/sources.ts'

test('a shared preset reaches another home, whose edit comes back through Review', async ({ app, home }) => {
  const page = await app.startWith({ shared: 'Wait a minute.', private: undefined })
  await app.elsewhere((call) => call('presets.create', { name: 'Team', ids: ['shared'] }))
  const remote = emptyRemote(home)
  await app.go('Sync')
  await app.press('Set up sync…')
  await app.dialog.getByLabel('Git repository').fill(remote)
  await app.dialog.getByRole('radio', { name: 'Some presets' }).check()
  await app.dialog.getByRole('checkbox', { name: 'Team' }).check()
  await app.press('Preview', app.dialog)
  await app.finish('Sync')
  await expect(page.getByRole('main')).toContainText('Sharing: Team')

  const teammate = new App(new Home())
  await teammate.elsewhere(async (call) => {
    await call('sync.run', { remote, share: { all: true }, confirm: true })
    for (const item of await call('review.list', {}))
      if (item.kind === 'incoming') await call('incoming.accept', { key: item.key, confirm: true })
  })
  expect(teammate.home.list('.skills-manager/skills')).toEqual(['shared'])
  await revise(teammate, 'shared', 'a minute', 'an hour')
  await teammate.elsewhere((call) => call('sync.run', { confirm: true }))

  await page.keyboard.press('ControlOrMeta+K')
  await app.dialog.getByRole('option', { name: 'Sync now' }).click()
  await app.finish('Sync')
  await app.press('Open Review', page.getByRole('main'))
  await expect(page.getByRole('article', { name: 'shared' })).toContainText('It suits us')
  expect(libraryText(home, 'shared')).toContain('a minute')
  await app.press('Accept…')
  await app.finish('Accept')
  expect(libraryText(home, 'shared')).toContain('an hour')

  await app.go('Sync')
  await app.press('Stop…')
  await app.finish('Stop syncing')
  await expect(page.getByRole('button', { name: 'Set up sync…' })).toBeVisible()
})

test('a project’s skills are pinned, and installed again from that file', async ({ app, home }) => {
  const page = await app.startWith({ alpha: undefined })
  const project = home.mkdir('shop')
  await app.elsewhere(async (call) => {
    await call('skills.add', { source: publish(home, { deploy: undefined }), confirm: true })
    await call('targets.switch', {
      ids: ['deploy'],
      tools: ['claude-code'],
      project,
      to: 'on',
      confirm: true,
    })
  })
  await app.go('Tools and projects')
  const choose = async (item: string) => {
    await app.willChooseFromMenu(item)
    await app.press('More actions', page.getByRole('region', { name: 'Project: shop' }).locator('> .row'))
  }
  await choose('Write its lock file…')
  await app.finish('Confirm')
  await app.elsewhere((call) => call('skills.remove', { ids: ['deploy'], confirm: true }))
  expect(home.read('shop/.claude/skills/deploy/SKILL.md')).toContain('Steps for deploy.')
  home.delete('shop/.claude/skills/deploy')
  await choose('Install from its lock file…')
  await app.finish('Install')
  expect(home.read('shop/.claude/skills/deploy/SKILL.md')).toContain('Steps for deploy.')
})

test('deletions wait in Review, and a rollback keeps cards unless told otherwise', async ({ app, home }) => {
  const page = await app.startWith({ shared: 'Wait a minute.' })
  const remote = emptyRemote(home)
  const teammate = new App(new Home())
  const card = '.skills-manager/skills/shared/references/lesson-drain-first.md'
  const sync = (each: App) =>
    each.elsewhere((call) => call('sync.run', { remote, share: { all: true }, confirm: true }))
  await app.elsewhere(async (call) => {
    await call('presets.create', { name: 'Team', ids: ['shared'] })
    await call('files.save', {
      id: 'shared',
      path: 'references/lesson-drain-first.md',
      text: '# Drain first\n',
    })
  })
  for (const each of [app, teammate]) await sync(each)
  await teammate.elsewhere(async (call) => {
    await call('presets.delete', { name: 'Team', confirm: true })
    await call('files.delete', { id: 'shared', path: 'references/lesson-drain-first.md' })
  })
  for (const each of [teammate, app]) await sync(each)

  await app.go('Review')
  const deletion = page.getByRole('article').filter({ hasText: 'lesson-drain-first.md to the trash' })
  await expect(deletion).toBeVisible()
  await app.press('Reject', deletion)
  const preset = page.getByRole('article', { name: 'Team' })
  await expect(preset).toContainText('The preset was deleted')
  await expect(deletion).toBeHidden()
  await app.press('Accept…', preset)
  await app.finish('Accept')
  await expect(preset).toBeHidden()

  await revise(app, 'shared', 'a minute', 'an hour')
  await app.go('Library')
  await app.open('shared', 'History')
  const rollBack = async () => {
    await app.press('Roll back…', app.panel.getByRole('listitem', { name: 'iteration-1' }))
    await app.finish('Roll back')
  }
  await rollBack()
  expect([libraryText(home, 'shared').includes('a minute'), home.has(card)]).toEqual([true, true])
  // The new iteration's changes push the button down when they load.
  await expect(app.panel.getByRole('listitem', { name: 'iteration-4' }).getByRole('figure')).toBeVisible()
  await app.panel.getByRole('checkbox', { name: 'Roll cards back too' }).check()
  await rollBack()
  expect(home.has(card)).toBe(false)

  await app.go('Sync')
  await app.press('Edit…')
  await expect(app.dialog.getByRole('radio', { name: 'Whole library' })).toBeChecked()
  await app.dialog.getByLabel('Git repository').fill(`${remote}-other`)
  await expect(app.dialog.getByRole('radio', { name: 'Nothing' })).toBeChecked()
})

test('a skill that another home added waits in Review as a new one', async ({ app, home }) => {
  const page = await app.startWith({ alpha: undefined })
  const sync = { remote: emptyRemote(home), share: { all: true }, confirm: true } as const
  await app.elsewhere((call) => call('sync.run', sync))
  const teammate = new App(new Home())
  await teammate.elsewhere(async (call) => {
    await call('skills.add', { source: teammate.home.skill('source/deploy'), confirm: true })
    await call('sync.run', sync)
  })
  await app.elsewhere((call) => call('sync.run', {}))
  await app.go('Review')
  await expect(page.getByRole('article', { name: 'deploy' })).toContainText('A new skill is waiting')
  await app.press('Accept…')
  await app.finish('Accept')
  expect(libraryText(home, 'deploy')).toContain('Steps for deploy.')
})
