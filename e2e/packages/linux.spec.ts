import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { renameSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses'
import { expect } from '@playwright/test'
import { SKILLS_WORTH_A_THREAD } from '#core/foundation/base/second-thread.ts'
import { Home } from '#support/home.ts'
import { callHook, LAUNCHER } from '#support/hooks.ts'
import { writeRunnable } from '#support/runnable.ts'
import { sandboxArguments } from '../../bin/runtime.cjs'
import { expectAccessible } from '../app/support/accessibility.ts'
import { walkMainFlow } from '../app/support/main-flow.ts'
import { DEBUGGING, test, type InstalledApp } from './support/installed-app.ts'
import { expectSearchByMeaning } from './support/meaning.ts'
import { expectItToServe } from './support/serving.ts'
import { documented, ELECTRON_FOLDER, ROOT, shell, SYSTEM_PATH } from './support/shell.ts'

test.describe.configure({ mode: 'serial' })
test.skip(process.platform !== 'linux', 'It builds the Linux package.')

let downloads: Home
let executable: string

/** Asks the packaged core, as its window does. */
async function call({ page }: InstalledApp, name: string, input: object) {
  const request = `bridge.request('call', ${JSON.stringify({ id: name, name, input })})`
  const { json, failure } = await page.evaluate<{ json: string; failure?: object }>(request)
  expect(failure).toBeUndefined()
  return JSON.parse(json)
}

test.beforeAll(() => {
  downloads = new Home()
  Object.assign(downloads.env, {
    ELECTRON_OVERRIDE_DIST_PATH: ELECTRON_FOLDER,
    // Otherwise electron-builder downloads one.
    ELECTRON_BUILDER_7ZIP_PATH: shell(downloads, 'command -v 7zz || command -v 7za').trim(),
    ELECTRON_BUILDER_COMPRESSION_LEVEL: '1',
  })
  shell(downloads, 'node scripts/package.js --x64 -c.directories.output="$HOME/dist"', { cwd: ROOT })
  const [unpack, start] = documented('The app')[0].split('\n')
  shell(downloads, `mv dist/*.tar.gz . && rm -r dist && ${unpack}`)
  // A space and a quote, as in many a real folder's name.
  downloads.mkdir("user's apps")
  shell(downloads, `rm *.tar.gz && mv skills-manager-* "user's apps"`)
  executable = downloads.path("user's apps", start)
})

test.beforeEach(({ app }) => {
  app.command = [executable, ...sandboxArguments(), DEBUGGING]
})

test('only the fuse that the command line needs is left on', async () => {
  const wire = await getCurrentFuseWire(executable)
  const ON = '1'.charCodeAt(0)
  const fuses = Object.entries(FuseV1Options).filter(([, index]) => typeof index === 'number')
  expect(fuses.filter(([, index]) => wire[index] === ON).map(([name]) => name)).toEqual([
    'RunAsNode',
    'EnableEmbeddedAsarIntegrityValidation',
    'OnlyLoadAppFromAsar',
  ])
})

test('the main flow', ({ app }) =>
  walkMainFlow(app, {
    startPreset: async (ticked) => {
      await app.go('Presets')
      await app.page.getByRole('button', { name: 'New preset' }).click()
      for (const id of ticked) await app.dialog.getByRole('checkbox', { name: new RegExp(`^${id}`) }).check()
    },
    chooseProject: async (path) => {
      await app.elsewhere((call) => call('projects.add', { path }))
      await app.dialog.getByRole('combobox').selectOption(path)
    },
  }))

test('with no Node on the system, it gives a command line, hooks, MCP and handlers', async ({ app }) => {
  const { home } = app
  Object.assign(home.env, { PATH: home.mkdir('empty') })
  const page = await app.startWith({ alpha: undefined })
  const command = (words: string) => shell(home, `~/.local/bin/skills-manager ${words}`)
  const inApp = async (name: string, input: object) =>
    expect(await call(app, name, { ...input, confirm: true })).toMatchObject({ status: 'applied' })

  await test.step('install the command-line tool', async () => {
    await app.go('Settings')
    await app.press('Install command-line tool…')
    await expect(app.dialog).toContainText('is not on the PATH')
    await app.finish('Install')
    await expect(page.getByRole('main')).toContainText('Installed, but its folder is not on the PATH')
    await expectAccessible(page)
    expect(command('list')).toContain('alpha')
  })

  await test.step('the app and the command both find the bundled skills and templates', async () => {
    await inApp('tests.addTester', {})
    await inApp('skills.create', { name: 'notes', template: 'distiller' })
    command('new careful --template guarded-write')
    for (const file of ['skill-tester/evals/evals.json', 'notes/handler.mjs', 'careful/handler.mjs'])
      expect(home.has(`.skills-manager/skills/${file}`), file).toBe(true)
  })

  await test.step('both take an .asar in a skill for the file that it is', async () => {
    const [one, two] = [home.skill('one'), home.skill('two')]
    // Through a shell, because this test may itself be running on Electron's Node.
    shell(home, 'echo 1 >one/data.asar; echo 2 >two/data.asar')
    await inApp('skills.add', { source: one })
    command(`add ${two}`)
    expect(shell(home, '/bin/cat .skills-manager/skills/*/data.asar')).toBe('1\n2\n')
  })

  await test.step('both add and link enough skills for a second thread', async () => {
    for (const source of ['app', 'command'])
      for (let n = 0; n < SKILLS_WORTH_A_THREAD; n++) home.skill(`${source}/${source}-${n}`)
    await inApp('skills.add', { source: home.path('app'), tools: ['claude-code'] })
    command('add ./command --yes --tool claude-code')
    expect(home.list('.claude/skills')).toHaveLength(2 * SKILLS_WORTH_A_THREAD)
  })

  await test.step('the command serves the page', () =>
    expectItToServe(home, home.path('.local/bin/skills-manager')))

  await test.step('a handler runs on the app’s own Node', async () => {
    const handler = 'return { msg: process.execPath }'
    command(`add ${writeRunnable(home, 'which-node', { handler })} --yes`)
    command('trust which-node --yes')
    expect(JSON.parse(command('run which-node --json')).output).toEqual({ msg: executable })
    expect((await call(app, 'runnables.run', { id: 'which-node', input: {} })).output).toEqual({
      msg: executable,
    })
  })

  await test.step('a hook and the MCP server answer once the app has quit', async () => {
    await inApp('connections.connect', { tool: 'claude-code' })
    await app.quit()
    const { reply } = callHook(home, 'claude-code', {
      hook_event_name: 'PreToolUse',
      tool_name: 'Write',
      tool_input: { file_path: home.path('.skills-manager/skills/alpha/SKILL.md') },
    })
    expect(JSON.stringify(reply)).toContain('protected')

    const server = spawn(home.path(LAUNCHER), ['mcp'], { env: home.env })
    const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]()
    const request = async (method: string, params: object) => {
      server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`)
      return (await lines.next()).value
    }
    const clientInfo = { name: 'test', version: '1' }
    await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo })
    const loaded = await request('tools/call', { name: 'load_skill', arguments: { id: 'alpha' } })
    server.stdin.end()
    await once(server, 'exit')
    expect(loaded).toContain('Steps for alpha.')
  })

  await test.step('a pre-commit hook lints', () => {
    Object.assign(home.env, { PATH: SYSTEM_PATH })
    home.write('repository/broken/SKILL.md', 'No front matter.')
    for (const args of [['init'], ['add', '.']]) home.git('repository', ...args)
    command('lint --install-hook repository')
    expect(() => shell(home, 'cd repository && .git/hooks/pre-commit')).toThrow('Mend them')
  })

  await test.step('the command alone opens the app, which can take it away again', async () => {
    const opened = spawn(home.path('.local/bin/skills-manager'), { env: home.env })
    await expect.poll(() => home.isLink('.config/Skills Manager/SingletonLock')).toBe(true)
    opened.kill()
    await once(opened, 'exit')

    await app.start()
    await app.go('Settings')
    await app.press('Uninstall')
    await expect.poll(() => home.list('.local/bin')).toEqual([])
  })
})

test('it downloads the model and searches by meaning', async ({ app }) => {
  await app.startWith({ alpha: undefined })
  await call(app, 'commandLine.install', {})
  await expectSearchByMeaning(app, '~/.local/bin/skills-manager')
})

test('after the app has moved, its next start mends the hooks, and offers to mend the command', async ({
  app,
}) => {
  const { home } = app
  await app.startWith({ alpha: undefined })
  await call(app, 'commandLine.install', {})
  await call(app, 'connections.connect', { tool: 'claude-code', confirm: true })
  await app.quit()
  renameSync(downloads.path("user's apps"), downloads.path('moved'))
  const greeting = () => callHook(home, 'claude-code', { hook_event_name: 'SessionStart' })
  const warning = { systemMessage: expect.stringContaining('neither guarded nor suggested') }
  expect(greeting()).toEqual({ code: 0, reply: warning, err: '' })
  expect(() => shell(home, '~/.local/bin/skills-manager list')).toThrow('has been moved or removed')

  app.command[0] = executable.replace("user's apps", 'moved')
  await app.start()
  await expect.poll(() => greeting().reply?.hookSpecificOutput).toBeDefined()
  await app.go('Settings')
  await app.press('Repair…')
  await app.finish('Install')
  expect(shell(home, '~/.local/bin/skills-manager list')).toContain('alpha')
})
