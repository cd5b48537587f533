import { expect } from '@playwright/test'
import { cliFor } from '#support/cli.ts'
import { ruinTable } from '#support/damage.ts'
import { test, type App } from './support/app.ts'

/** Notes each command that the window runs, with the ids of any rows that it gets. */
const recordCalls = (app: App) =>
  app.electron.evaluateHandle(({ ipcMain }) => {
    const calls: string[] = []
    const answer = ipcMain._invokeHandlers.get('request')
    ipcMain.removeHandler('request')
    ipcMain.handle('request', async (event, name, call) => {
      const reply = await answer(event, name, call)
      const rows = call?.name === 'skills.listing' ? JSON.parse(reply.json ?? '{"skills":[]}').skills : []
      if (name === 'call') calls.push(call.name, ...rows.map(({ id }) => `row ${id}`))
      return reply
    })
    return calls
  })

test('the window fetches only what another process changed, also after a crash and a restore', async ({
  app,
  home,
}) => {
  await app.startWith({ alpha: undefined, beta: undefined, gamma: undefined })
  const cli = cliFor(home)
  const calls = await recordCalls(app)
  let ratings = 0

  const rateBeta = async () => {
    const before = await app.row('beta').textContent()
    cli.ok('rate', 'beta', ratings++ % 2 === 0 ? 'bad' : 'good')
    await expect(app.row('beta')).not.toHaveText(before)
  }
  // The scan at the start is a change too, so the first try may fetch more.
  const expectOneRowFetched = () =>
    expect(async () => {
      await calls.evaluate((list) => list.splice(0))
      await rateBeta()
      expect(new Set(await calls.jsonValue())).toEqual(new Set(['skills.listing', 'row beta']))
    }).toPass({ timeout: 40_000 })

  await expectOneRowFetched()
  cli.ok('rate', 'gamma', 'good')
  await expect(app.names.first()).toHaveText('gamma')

  const core = await app.electron.evaluate(
    ({ app: electron }) => electron.getAppMetrics().find(({ name }) => name === 'Skills Manager core')?.pid,
  )
  process.kill(core, 'SIGKILL')
  cli.ok('remove', 'alpha', '--yes')
  await expect(app.names).toHaveText(['gamma', 'beta'])
  await expectOneRowFetched()

  await app.elsewhere((call) => call('storage.backUp', {}))
  ruinTable(home.path('.skills-manager/skills-manager.db'), 'sm_skills')
  cli.ok('list')
  await expect(app.page.getByText(/backup/).first()).toBeVisible()
  await expectOneRowFetched()
})

test("a change to a tool's files shows with no write to the database", async ({ app, home }) => {
  await app.startWith({ alpha: undefined })
  await app.go('Tools')
  await expect(app.page.getByRole('main')).toContainText('Claude Code')
  await expect(app.page.getByRole('main')).not.toContainText('Windsurf')
  home.mkdir('.codeium/windsurf')
  await expect(app.page.getByRole('main')).toContainText('Windsurf', { timeout: 30_000 })
})
