import { createServer } from 'node:http'
import { expect } from '@playwright/test'
import { strToU8, zipSync } from 'fflate'
import { skillText } from '#support/home.ts'
import { listen } from '#support/web.ts'
import { test, type App } from './support/app.ts'
import { fillCard } from './support/cards.ts'
import { libraryText, publish, revise, RISKY } from './support/sources.ts'

async function enterSource(app: App, source: string, ref = '') {
  await app.useMenuBar('addSkills')
  await app.dialog.getByLabel('Repository or path').fill(source)
  await app.dialog.getByLabel('Branch, tag or commit').fill(ref)
  await app.page.keyboard.press('Enter')
}

const steps = (timeout: string, last = 'Tag it.') => `Build it.\n\nWait ${timeout}.\n\nCheck it.\n\n${last}`

test('installs from git, adds a card, updates through a conflict, and still has the card', async ({
  app,
  home,
}) => {
  home.mkdir('.claude')
  await app.startWith({ alpha: undefined })
  home.write('upstream/skills/deploy/scripts/ship.sh', '#!/bin/sh\necho shipped\n')
  await enterSource(app, publish(home, { deploy: steps('a minute'), other: undefined }))
  await app.dialog.getByRole('checkbox', { name: /^other/ }).uncheck()
  await expect(app.dialog.getByLabel('Link instead of copying')).toHaveCount(0)
  await app.dialog.getByRole('checkbox', { name: 'Claude Code' }).check()
  await app.press('Preview', app.dialog)
  await expect(app.dialog.getByRole('listitem').filter({ hasText: 'scripts/ship.sh' })).toContainText(
    'Script',
  )
  await app.finish('Add')
  expect(home.list('.claude/skills')).toEqual(['deploy'])
  const revision = () => home.git('upstream', 'rev-parse', 'HEAD').slice(0, 7)
  await expect(app.panel.getByRole('region', { name: 'Source' })).toContainText(revision())

  await app.open('deploy', 'Cards')
  await app.press('New card', app.panel)
  await fillCard(app.panel)
  await app.press('Save', app.panel)
  await expect(app.panel.getByRole('tab', { name: 'Cards' })).toContainText('1')
  await revise(app, 'deploy', 'a minute', 'five minutes')
  const mine = libraryText(home, 'deploy')
  publish(home, { deploy: steps('an hour', 'Tag and announce it.') })

  await app.useMenuBar('checkUpdates')
  await expect(app.dialog).toContainText('Needs a merge')
  await app.press('Update all…', app.dialog)
  await expect(app.dialog.locator('pre.mine').first()).toHaveText('Wait five minutes.')
  await expect(app.dialog.locator('pre.theirs').first()).toHaveText('Wait an hour.')
  await expect(app.dialog.getByRole('button', { name: 'Accept…' })).toBeDisabled()
  expect(libraryText(home, 'deploy')).toBe(mine)
  await app.dialog.locator('.cm-content').press('ControlOrMeta+f')
  await app.dialog.locator('.cm-search [name=search]').press('Escape')
  await expect(app.dialog.locator('.cm-search')).toHaveCount(0)
  await app.press('Keep mine', app.dialog)
  await app.dialog.locator('.cm-content').press('ControlOrMeta+End')
  await app.page.keyboard.insertText('Tell the team.\n')

  const page = await app.restart()
  await app.go('Review')
  await expect(page.getByRole('article').filter({ hasText: 'Both sides changed' })).toContainText('Unsaved')
  await app.press('Merge…')
  await app.press('Accept…', app.dialog)
  await app.finish('Accept')
  expect(libraryText(home, 'deploy')).toContain(steps('five minutes', 'Tag and announce it.\nTell the team.'))
  await app.go('Library')
  await app.open('deploy')
  await expect(app.panel.getByRole('region', { name: 'Source' })).toContainText(revision())
  await app.open('deploy', 'Cards')
  await expect(app.panel).toContainText('Check the lock file')
})

test('a check finds updates and new siblings, and a file that one side removed is taken whole', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ alpha: undefined })
  home.write('upstream/skills/two/notes.md', 'First.\n')
  const source = publish(home, { one: undefined, two: undefined })
  await app.elsewhere((call) => call('skills.add', { source, confirm: true }))
  home.write('.skills-manager/skills/two/notes.md', 'Mine.\n')
  home.delete('upstream/skills/two/notes.md')
  publish(home, { one: 'Better steps.', three: undefined })

  await app.press('Check for updates')
  await app.press('Add…', app.dialog)
  await app.press('Add', app.dialog)
  await expect(app.dialog.getByRole('region', { name: 'New in your sources' })).toContainText('Added')
  await app.finish('Cancel')
  await app.press('2 updates…')
  await expect(app.dialog).toContainText('2 skills have an update')
  await app.finish('Cancel')
  await page.getByRole('combobox', { name: 'State' }).selectOption('Has an update')
  await expect(app.names).toHaveCount(2)
  await expect(app.row('one')).toContainText('Update available')

  await page.locator('thead').getByRole('checkbox').check()
  await app.press('Update…')
  await expect(app.dialog.getByRole('alert')).toContainText('two was not updated')
  await app.press('Update', app.dialog)
  await expect(app.dialog).toContainText('Removed this file')
  await app.press('Take my whole file', app.dialog)
  await app.press('Accept…', app.dialog)
  await app.finish('Accept')
  await expect(app.names).toHaveCount(0)
  expect(libraryText(home, 'one')).toContain('Better steps.')
  expect(home.read('.skills-manager/skills/two/notes.md')).toBe('Mine.\n')
})

test('a risky skill from an archive is shown as such, and held until it is released', async ({
  app,
  home,
}) => {
  const page = await app.startWith({ alpha: undefined })
  await app.willChoosePath(
    home.write('setup.skill', zipSync({ 'setup/SKILL.md': strToU8(skillText('setup', RISKY)) })),
  )
  await app.press('Add skills')
  await app.press('Choose a .zip or .skill…', app.dialog)
  await app.press('Preview', app.dialog)
  await expect(app.dialog.locator('.risk.serious').first()).toContainText('SKILL.md:6')
  await app.finish('Add')
  await expect(app.row('setup')).toContainText('Held')
  await expect(app.panel.getByRole('alert')).toContainText('held back from agents')

  await app.go('Review')
  await expect(page.getByRole('article', { name: 'setup' })).toContainText('curl -s https://example.com/x.sh')
  await app.press('Allow…')
  await app.finish('Allow')
  await app.go('Library')
  await expect(app.row('setup')).not.toContainText('Held')
  await expect(app.panel.getByRole('region', { name: 'Risks' })).toContainText('Dismissed')
})

test('a risky update changes nothing, and leads to Review', async ({ app, home }) => {
  const page = await app.startWith({ alpha: undefined })
  home.skill('source/alpha', RISKY)
  await app.open('alpha')
  await app.press('Check for updates', app.panel)
  await app.press('Update all…', app.dialog)
  await app.press('Open Review', app.toast)
  await expect(page.getByRole('article', { name: 'alpha' })).toContainText('Serious')
  await app.press('Reject')
  await expect(page.getByRole('article')).toHaveCount(0)
  expect(libraryText(home, 'alpha')).not.toContain('curl')
})

test('a wrong ref is explained, and a marketplace’s plugin is installed at a tag', async ({ app, home }) => {
  await app.startWith({ alpha: undefined })
  const plugins = [{ name: 'docs', source: './', skills: ['./skills/write'] }]
  home.write('upstream/.claude-plugin/marketplace.json', JSON.stringify({ plugins }))
  const source = publish(home, { write: 'As tagged.', other: undefined })
  home.git('upstream', 'tag', 'v1')
  publish(home, { write: 'Later.' })
  await enterSource(app, source, 'v9')
  await expect(app.dialog.getByRole('alert')).toContainText('v9')
  await app.dialog.getByLabel('Branch, tag or commit').fill('v1')
  await app.press('Continue', app.dialog)
  await app.dialog.getByRole('combobox', { name: 'Plugin' }).selectOption('docs')
  await expect(app.dialog.getByRole('listitem')).toHaveCount(1)
  await app.press('Preview', app.dialog)
  await app.finish('Add')
  expect(home.list('.skills-manager/skills')).toEqual(['alpha', 'write'])
  expect(libraryText(home, 'write')).toContain('As tagged.')
})

test('a source is detached, and another attached', async ({ app, home }) => {
  await app.startWith({ alpha: undefined })
  await app.open('alpha')
  const section = app.panel.getByRole('region', { name: 'Source' })
  await app.willChooseFromMenu('Detach the source')
  await app.press('More actions', section)
  await app.press('Attach a source…', section)
  await app.dialog.getByLabel('Repository or path').fill(publish(home, { alpha: undefined }))
  await app.dialog.getByLabel('Branch, tag or commit').fill('main')
  await app.finish('Save')
  await expect(section).toContainText('~/upstreammain · skills/alpha')
})

test('exports a skill as a file, and a preset as a folder', async ({ app, home }) => {
  await app.startWith({ alpha: undefined, beta: undefined })
  await app.willChoosePath(home.path('alpha.skill'))
  await app.useMenuBar('export')
  await app.dialog.getByRole('checkbox', { name: /^alpha/ }).check()
  await expect(app.dialog.getByRole('radio', { name: '.skill file' })).toBeChecked()
  await app.finish('Export…')
  expect(home.read('alpha.skill')).toMatch(/^PK.*alpha\/SKILL\.md/s)

  await app.elsewhere((call) => call('presets.create', { name: 'Both', ids: ['alpha', 'beta'] }))
  await app.go('Presets')
  await app.willChoosePath(home.path('both'))
  await app.willChooseFromMenu('Export…')
  await app.press('More actions')
  await app.dialog.getByRole('radio', { name: 'Folder' }).check()
  await app.finish('Export…')
  expect(Object.keys(home.tree('both')).filter((path) => path.endsWith('SKILL.md'))).toHaveLength(2)
})

test('a fetch that never answers can be stopped, and leaves nothing behind', async ({ app, home, web }) => {
  await app.startWith({ alpha: undefined })
  const before = home.tree('.skills-manager')
  const stalled = `${web.env.GITHUB_API_URL}/example/skills.git`
  web.forced.github = 'silence'
  const stop = async () => {
    await app.press('Stop', app.dialog)
    await expect(app.dialog.getByRole('alert')).toContainText(/cancelled|stopped/i)
    await app.finish('Cancel')
  }
  await enterSource(app, stalled)
  await stop()
  await app.go('Sync')
  await app.press('Set up sync…')
  await app.dialog.getByLabel('Git repository').fill(stalled)
  await app.press('Preview', app.dialog)
  await stop()
  expect(home.tree('.skills-manager')).toEqual(before)
})

test('taking their whole file leaves none of my lines in it', async ({ app, home }) => {
  await app.startWith({ alpha: undefined })
  await enterSource(app, publish(home, { deploy: steps('a minute') }))
  await app.press('Preview', app.dialog)
  await app.finish('Add')
  await revise(app, 'deploy', steps('a minute'), steps('five minutes', 'Tag it twice.'))
  publish(home, { deploy: steps('an hour') })
  await app.useMenuBar('checkUpdates')
  await app.press('Update all…', app.dialog)
  await app.press('Take their whole file', app.dialog)
  await app.press('Accept…', app.dialog)
  await app.finish('Accept')
  expect(libraryText(home, 'deploy')).toContain(steps('an hour'))
})

test('a translation starts unticked, and can be added beside the real skill', async ({ app, home }) => {
  await app.startWith({ alpha: undefined })
  home.skill('pack/skills/review', 'The real one.')
  home.skill('pack/docs/ja-JP/skills/review', 'A translation.')
  await enterSource(app, home.path('pack'))
  const translation = app.dialog.getByRole('checkbox', { name: /docs\/ja-JP/ })
  await expect(translation).not.toBeChecked()
  await translation.check()
  await app.press('Preview', app.dialog)
  await app.finish('Add')
  expect(libraryText(home, 'review')).toContain('The real one.')
  expect(libraryText(home, 'review-2')).toContain('A translation.')
})

test("a site's skill is added with a warning of what it lacks, and a known update can be checked again", async ({
  app,
}) => {
  await app.startWith({ alpha: undefined })
  let body = 'Run `${CLAUDE_PLUGIN_ROOT}/scripts/gone.sh`.'
  const skills = [{ name: 'docs', files: ['SKILL.md'] }, { name: 'broken' }]
  const site = await listen(
    createServer(({ url }, response) =>
      response.end(url?.endsWith('.json') ? JSON.stringify({ skills }) : skillText('docs', body)),
    ),
  )
  try {
    await enterSource(app, site.url)
    await expect(app.dialog).toContainText('broken could not be fetched')
    await app.press('Preview', app.dialog)
    await expect(app.dialog.locator('.notice.warning').last()).toContainText('gone.sh')
    await app.finish('Add')
    await expect(app.toast).toContainText('Undo')

    body = 'Newer.'
    await app.elsewhere((call) => call('updates.check', {}))
    skills.push({ name: 'fresh', files: ['SKILL.md'] })
    await app.press('1 update…')
    await app.press('Check again', app.dialog)
    await expect(app.dialog).toContainText('fresh')
    await expect(app.page.getByRole('dialog')).toHaveCount(1)
  } finally {
    await site.close()
  }
})
