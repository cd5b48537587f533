import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { expect } from '@playwright/test'
import Sqlite from 'better-sqlite3'
import { cliEnvironment, cliFor } from '#support/cli.ts'
import { unpack } from '#support/packed-library.ts'
import { test, type App } from './support/app.ts'

const fileAt = (path: string) => fileURLToPath(new URL(path, import.meta.url))
const LIBRARY = '.skills-manager/skills'
const QUIET = { code: 0, complaint: '' }

async function endOf(child: ChildProcessWithoutNullStreams) {
  const [complaint, [code]] = await Promise.all([text(child.stderr), once(child, 'exit'), text(child.stdout)])
  return { code, complaint }
}

/** An agent has read `alpha`, once in each of these turns. */
function runHooks({ home }: App, ...turns: string[]) {
  return turns.map((turn) => {
    const hook = spawn(process.execPath, [fileAt('../../out/main/hook.cjs'), 'claude-code'], {
      env: cliEnvironment(home),
    })
    const read = { tool_name: 'Read', tool_input: { file_path: home.path(LIBRARY, 'alpha/SKILL.md') } }
    const ids = { session_id: turn, prompt_id: turn, tool_use_id: turn }
    hook.stdin.end(JSON.stringify({ hook_event_name: 'PostToolUse', cwd: home.root, ...read, ...ids }))
    return endOf(hook)
  })
}

/** Another writer holds the database until `meanwhile` is over, so that all who wait for it then meet. */
async function whileHeld({ home }: App, meanwhile: () => Promise<unknown>) {
  const holder = new Sqlite(home.path('.skills-manager/skills-manager.db'), { timeout: 30_000 })
  holder.exec('BEGIN IMMEDIATE')
  await meanwhile().finally(() => holder.close())
}

/** Starts the app, eight writers and hooks at once, and saves in the app while they are at work. */
async function crowd(app: App) {
  const { home } = app
  const cli = cliFor(home)
  const names = Array.from({ length: 8 }, (_, n) => `crowd-${n}`)
  home.skill(`${LIBRARY}/alpha`)
  home.write(`${LIBRARY}/alpha/notes.txt`, '')
  const ends: ReturnType<typeof endOf>[] = []
  let starting: Promise<unknown> | undefined

  await whileHeld(app, async () => {
    starting = app.start()
    await expect.poll(() => app.electron && coreId(app), { timeout: 60_000 }).toBeTruthy()
    ends.push(...names.map((name) => endOf(cli.start('add', home.skill(`source/${name}`)))))
    ends.push(...runHooks(app, 'a', 'b'))
    await Promise.all(ends.slice(-2))
  })
  ends.push(...runHooks(app, 'c', 'd'))
  await starting
  await app.elsewhere((call) => call('settings.update', { onboarded: true }))
  expect(await Promise.all(ends)).toEqual(Array(12).fill(QUIET))
  // The rows move until the uses and the last skill have arrived.
  await expect(app.names.first()).toHaveText('alpha')
  // Only the rows in view are drawn.
  await app.page.getByRole('searchbox').fill('crowd-')
  await expect(app.names.filter({ hasText: 'crowd-' })).toHaveCount(8)
  await app.page.getByRole('searchbox').clear()
  await app.open('alpha', 'Files')
  await app.typeAtEnd('Saved in a crowd')

  await whileHeld(app, async () => {
    ends.push(...names.map((name) => endOf(cli.start('set', 'alpha', '--tag', name))))
    await app.press('Save')
    ends.push(...runHooks(app, 'e', 'f'))
    await Promise.all(ends.slice(-2))
  })
  ends.push(...runHooks(app, 'g', 'h'))
  expect(await Promise.all(ends)).toEqual(Array(24).fill(QUIET))

  await expect(app.row('alpha')).not.toContainText('Unsaved')
  await expect(app.page.locator('body')).not.toContainText(/locked|went wrong/)
  expect(home.read(`${LIBRARY}/alpha/notes.txt`)).toBe('Saved in a crowd')
  expect(cli.json('list').map(({ id }) => id)).toEqual(expect.arrayContaining(names))
  const alpha = cli.json('show', 'alpha')
  expect([alpha.tags.toSorted(), alpha.signals.usage.raw]).toEqual([names, 8])
}

const coreId = (app: App) =>
  app.electron.evaluate(
    ({ app: electron }) => electron.getAppMetrics().find(({ name }) => name === 'Skills Manager core')?.pid,
  )

/** Replaces the core with one that kills itself at the nth fault point from where it starts to write a file. */
async function doomCore(app: App, point: number) {
  const entry = app.home.write(
    'doomed.cjs',
    `Object.assign(process.env, { KILL_FROM: 'alpha/.skills-manager-', KILL_AT: '${point}' })
     require(${JSON.stringify(fileAt('../faults/support/killer.cjs'))})
     require(${JSON.stringify(fileAt('../../out/main/core-host.cjs'))})`,
  )
  await app.electron.evaluate(({ utilityProcess }, doomed) => {
    const fork = utilityProcess.fork.bind(utilityProcess)
    utilityProcess.fork = (_, ...rest) => (utilityProcess.fork = fork)(doomed, ...rest)
  }, entry)
  const current = await coreId(app)
  if (!current) throw new Error('The core is not running.')
  process.kill(current, 'SIGKILL')
  await expect.poll(() => coreId(app)).not.toBe(current)
}

test('the app, eight writers and hooks migrate a library together, and lose no write', async ({
  app,
  home,
}) => {
  unpack('format-7', home)
  await crowd(app)
})

test('they start a new library together, and an edit outlasts a core killed while saving it', async ({
  app,
  home,
}) => {
  await crowd(app)
  const notes = () => home.read(`${LIBRARY}/alpha/notes.txt`)
  const points = { 'the file half written': 2, 'the file in place': 6, 'the save committed': 7 }

  for (const [when, point] of Object.entries(points)) {
    const edited = `${notes()}, ${when}`
    await app.typeAtEnd(`, ${when}`)
    await doomCore(app, point)
    await app.press('Save')
    await expect(app.toast).toContainText('your unsaved edits are kept')
    await app.toast.getByRole('button').last().click()
    await expect(app.panel.locator('.cm-content')).toHaveText(edited)
    const [last] = cliFor(home).json('log')
    expect([last.state, notes() === edited], when).toEqual(point < 7 ? ['reversed', false] : ['done', true])

    await app.press('Save')
    await expect(app.row('alpha')).not.toContainText('Unsaved')
    expect([notes(), home.list(`${LIBRARY}/alpha`)]).toEqual([edited, ['SKILL.md', 'notes.txt']])
  }
})
