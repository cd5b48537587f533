import { expect } from '@playwright/test'
import { RESTART_SERVER } from '#support/executors.ts'
import { writeRunnable } from '#support/runnable.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test, type App } from './support/app.ts'

const field = (app: App, name: string) => app.panel.getByLabel(name, { exact: true })
const resultIn = (app: App) => app.panel.getByRole('region', { name: 'Result' })
const show = (app: App, name: string) => app.panel.getByRole('radio', { name }).check()

async function trust(app: App) {
  await app.press('Trust…', app.panel)
  await expect(app.dialog).toContainText('handler.')
  await app.finish('Trust')
}

async function createFrom(app: App, template: string, name: string) {
  await app.useMenuBar('newSkill')
  await app.dialog.getByLabel('Name').fill(name)
  await app.dialog.getByRole('radio', { name: template }).check()
  await app.finish('Create')
  await app.page.getByRole('complementary', { name }).getByRole('tab', { name: 'Run' }).click()
  await expect(app.panel).toContainText('has not been trusted')
  await expect(app.panel.getByRole('button', { name: /^Run…?$/ })).toBeDisabled()
  await trust(app)
}

test('each template goes through trust to a real result', async ({ app, home }) => {
  const page = await app.startWith({ plain: undefined })
  const result = resultIn(app)
  await app.open('plain')
  await expect(app.panel.getByRole('tab', { name: 'Run' })).toHaveCount(0)

  await createFrom(app, 'Guarded write', 'jotter')
  await expect(app.panel.getByRole('tab')).toHaveCount(8)
  const tabs = app.panel.getByRole('tablist')
  expect(await tabs.evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0)
  await expect(app.panel.getByRole('switch', { name: 'Run from prompts' })).toBeDisabled()
  await field(app, 'file').selectOption('todo.md')
  await field(app, 'text').fill('Something else')
  await app.press('Run…', app.panel)
  await expect(result).toContainText('Pending')
  await field(app, 'text').fill('Renew the certificate')
  await expect(result).toHaveCount(0)
  await app.press('Run…', app.panel)
  await expect(result).toContainText('Renew the certificate')
  expect(home.has('agent-notes/todo.md')).toBe(false)
  await expectAccessible(page)
  await app.press('Confirm and run', result)
  await expect(result).toContainText('Success')
  expect(home.read('agent-notes/todo.md')).toBe('Renew the certificate\n')

  await createFrom(app, 'Distiller', 'gist')
  await field(app, 'text').fill('Thanks, all. We agreed to ship on 3 May. The price is still open.')
  await app.press('Run', app.panel)
  await expect(result.getByRole('listitem').last()).toHaveText('The price is still open.')
  const onPrompt = app.panel.getByRole('switch', { name: 'Run from prompts' })
  await onPrompt.click()
  await app.finish('Confirm')
  await expect(onPrompt).toBeChecked()

  await show(app, 'Routing')
  await field(app, 'A request').fill('add buy milk to todo.md')
  await expect(app.panel).toContainText('straight to jotter')
  await expect(app.panel.getByRole('list', { name: 'Candidates' })).toContainText(/buy milk.*threshold 75%/)
  await expectAccessible(page)
  await field(app, 'A request').fill('distil: We ship on Monday.')
  await expect(app.panel).toContainText('straight to gist')
  await field(app, 'A request').fill('what a fine day')
  await expect(app.panel).toContainText('No match')

  await show(app, 'Ready to deploy?')
  const report = app.panel.getByRole('region', { name: 'Readiness' })
  await field(app, 'Time quota (seconds)').fill('30')
  await app.press('Check', app.panel)
  await expect(report).toContainText(/Not ready.*43\.4 s.*Points hit: 13 of 13/)
  await expectAccessible(page)

  // Neither the playground nor the samples made a call.
  await show(app, 'Health')
  await expect(app.panel.locator('.health-table tbody td').first()).toHaveText('1')

  await show(app, 'Routing')
  await field(app, 'A request').fill('add buy milk to todo.md')
  await expect(app.panel).toContainText('straight to jotter')
  await app.press('Run this request', app.panel)
  await expect(result).toContainText(/Pending.*buy milk/)
  expect(home.read('agent-notes/todo.md')).not.toContain('buy milk')
  await app.press('Confirm and run', result)
  await expect(result).toContainText('Success')
  expect(home.read('agent-notes/todo.md')).toContain('buy milk')
})

test('the form sends typed values, shows faults by their fields, and stops a long run', async ({
  app,
  home,
}) => {
  const inputs = [
    { name: 'text', type: 'string', default: '<img src=x> **plain**', description: 'Any words' },
    { name: 'count', type: 'integer', required: true, min: 1, max: 10 },
    { name: 'ratio', type: 'number', enum: [0.5, 2], default: 2 },
    { name: 'hang', type: 'boolean' },
    { name: 'tags', type: 'array', max_length: 2 },
    { name: 'extra', type: 'object', default: { a: 1 } },
  ]
  const handler = `if (input.hang) await new Promise(() => setInterval(() => {}, 1000))
    return { got: JSON.stringify(input) }`
  const skill = { manifest: { inputs }, executor: { timeout_s: 100 }, handler }
  writeRunnable(home, 'source/echo', skill)
  const page = await app.startWith({})
  await app.open('echo', 'Run')
  await trust(app)

  await field(app, 'count').fill('ten')
  await field(app, 'tags').fill('[a]')
  await app.press('Run', app.panel)
  await expect(field(app, 'count')).toHaveAccessibleDescription(/not a number/)
  await expect(field(app, 'tags')).toHaveAccessibleDescription(/not valid JSON/)
  await expectAccessible(page)
  await field(app, 'count').fill('11')
  await field(app, 'tags').fill('["a"]')
  await app.press('Run', app.panel)
  await expect(field(app, 'count')).toHaveAccessibleDescription(/10/)

  await field(app, 'count').fill('10')
  await field(app, 'hang').selectOption('No')
  await app.press('Run', app.panel)
  const sent = {
    text: '<img src=x> **plain**',
    count: 10,
    ratio: 2,
    hang: false,
    tags: ['a'],
    extra: { a: 1 },
  }
  await expect(resultIn(app)).toContainText(JSON.stringify(sent))

  await field(app, 'hang').selectOption('Yes')
  await app.press('Run', app.panel)
  await app.press('Stop', app.panel)
  await expect(app.panel).toContainText('Stopped')

  writeRunnable(home, '.skills-manager/skills/echo', { ...skill, handler: 'return {}' })
  await expect(app.panel).toContainText('changed since it was trusted')
  await expect(app.panel.getByRole('button', { name: 'Run', exact: true })).toBeDisabled()
})

test("an executor class's own pending shows its reply, and asks for no confirmation", async ({
  app,
  home,
}) => {
  for (const [name, text] of Object.entries(RESTART_SERVER)) home.write(`source/server/${name}`, text)
  await app.startWith({})
  await app.elsewhere((call) => call('runnables.trust', { id: 'server', confirm: true }))
  await app.open('server', 'Run')
  const result = resultIn(app)
  await show(app, 'Routing')
  await field(app, 'A request').fill('172.16.1.12 卡死了')
  await app.press('Open in the form', app.panel)
  await expect(field(app, 'ip')).toHaveValue('172.16.1.12')
  await app.press('Run…', app.panel)
  await app.press('Confirm and run', result)
  await expect(result).toContainText(/等待审批 T-1.*nothing to confirm/)
  await expect(result.getByRole('button', { name: 'Confirm and run' })).toHaveCount(0)

  await field(app, 'Other parameters').fill('{"confirmed": true}')
  await app.press('Run…', app.panel)
  await app.press('Confirm and run', result)
  await expect(result).toContainText('172.16.1.12 已重启')
})
