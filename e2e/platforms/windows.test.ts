// The command line on the Windows build of Node. Wine has no junctions, so every skill in a tool's folder is a copy.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { BIN } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { writeRunnable } from '#support/runnable.ts'
import { CONNECTABLE, DENIED, editOf, inShell, registeredHooks } from './support/hook-commands.ts'
import { NODE, NODE_FILE, startWine, type User, type Wine } from './support/wine.ts'

const LIBRARY = '.skills-manager/skills'
const LAUNCHER = '.skills-manager/state/bin/skills-manager-agent.cmd'
const CMD = 'C:\\windows\\System32\\cmd.exe'
const NPM = 'AppData/Roaming/npm'

let wine: Wine
beforeAll(async () => {
  wine = await startWine()
  return wine.stop
})

test('add, adopt, presets, cards, undo and eject', async () => {
  const { home, path, ok, json } = wine.newUser()
  home.skill('.claude/skills/deploy')
  home.skill('.cursor/skills/idle')
  home.skill('下载/review')
  const original = home.read('.claude/skills/deploy/SKILL.md')

  await ok('add', path('下载/review'))
  await ok('adopt', '--yes')
  expect(home.list(LIBRARY)).toEqual(['deploy', 'idle', 'review'])

  await ok('preset', 'create', 'daily', 'deploy', 'review')
  home.mkdir('my app')
  await ok('apply', 'daily', '--tool', 'claude-code', 'cursor')
  await ok('apply', 'daily', '--tool', 'claude-code', '--project', 'my app')
  const folders = ['.claude/skills', '.cursor/skills', 'my app/.claude/skills']
  for (const folder of folders) expect(home.list(folder)).toEqual(['deploy', 'review'])

  const cards = () => folders.map((folder) => home.has(`${folder}/deploy/references/lesson-drain.md`))
  await ok('card', 'add', 'deploy', '--title', 'Drain', '--solution', '先排空')
  expect(cards()).toEqual([true, true, true])
  await ok('undo', '--yes')
  expect(cards()).toEqual([false, false, false])

  expect((await json('list')).map(({ protection }) => protection)).toEqual(Array(3).fill('approved'))
  expect(await ok('doctor')).not.toMatch(/^(?:warning|error)/m)
  await ok('eject', '--yes')
  home.delete('.skills-manager')
  expect(home.read('.claude/skills/deploy/SKILL.md')).toBe(original)
})

test('reads in each Windows shell count, and tidy keeps those skills listed', async () => {
  const { home, path, ok, json } = wine.newUser()
  const longAgo = (Date.now() - 200 * DAY_MS) / 1000
  for (const name of ['by-powershell', 'by-cmd', 'by-bash', 'unused']) {
    const folder = home.skill(`.claude/skills/${name}`)
    for (const each of [folder, join(folder, 'SKILL.md')]) fs.utimesSync(each, longAgo, longAgo)
  }
  const inGitBash = path('.claude/skills/by-bash/SKILL.md').replace('C:', '/c').replaceAll('\\', '/')
  const calls = [
    { tool: 'PowerShell', command: 'Get-Content $env:USERPROFILE\\.claude\\skills\\by-powershell\\SKILL.md' },
    { tool: 'PowerShell', command: `cmd /c type "${path('.claude/skills/by-cmd/SKILL.md')}"` },
    { tool: 'Bash', command: `cat "${inGitBash}"` },
  ].map(({ tool, command }) => ({ tool, input: { command } }))
  writeClaudeTurn(home, Date.now() - 29 * DAY_MS, [], path())
  writeClaudeTurn(home, Date.now() - DAY_MS, calls, path())

  const used = (await json('list')).filter(({ signals }) => signals.usage.raw > 0).map(({ id }) => id)
  expect(used.sort()).toEqual(['by-bash', 'by-cmd', 'by-powershell'])
  await ok('tidy', '--yes')
  expect(Object.keys(JSON.parse(home.read('.claude/settings.json')).skillOverrides)).toEqual(['unused'])
})

/** What a shell on Linux makes of a command that is written for Windows: the program, its arguments and its input. */
function startedBy(shell: string, command: string, { path }: User, input: string) {
  const drive = new Home()
  const profile = path().replaceAll('\\', '/')
  const home = Object.assign(new Home(), { root: drive.mkdir(profile) })
  const recorder = (name: string) => `#!/bin/sh\nprintf '%s\\n' ${name} "$@"; cat\n`
  fs.chmodSync(home.write(LAUNCHER, recorder('launcher')), 0o755)
  fs.chmodSync(drive.write('bin/cmd', recorder('cmd')), 0o755)
  const onLinux = command.replace(CMD, drive.path('bin/cmd')).replace(/^C:/, drive.path('C:'))
  const { code, out, err } = inShell(shell, onLinux, home, input)
  expect({ code, err }).toEqual({ code: 0, err: '' })
  const [program, ...args] = out.split('\n')
  return { program, args: args.slice(0, -1), input: args.at(-1) }
}

describe('connected to every client', () => {
  let user: User
  let edit: string
  const hook = (payload: string) =>
    user.exec(`"${user.path(LAUNCHER)}" hook claude-code`, [], { shell: true, input: payload })

  beforeAll(async () => {
    user = wine.newUser()
    edit = editOf(user.path('.claude/skills/deploy/SKILL.md'))
    user.home.skill('source/deploy', undefined, '把版本发布到生产集群。')
    await user.ok('add', 'source')
    await user.ok('switch', 'on', 'deploy', '--tool', 'claude-code')
    await user.ok('set', 'deploy', '--pin')
    for (const { id } of CONNECTABLE) await user.ok('connect', id, '--yes')
    user.home.write('cmd.bat', '@echo planted in the working folder')
  })

  test('each registered hook guards, through the shells that its client uses', async () => {
    const hooks = registeredHooks(user.home)
    expect(hooks.map(({ tool }) => tool).sort()).toEqual(CONNECTABLE.map(({ id }) => id).sort())
    for (const { tool, command } of hooks) {
      const isForCmd = command.startsWith(CMD)
      if (isForCmd) expect(await user.exec(command, [], { shell: true, input: edit })).toEqual(DENIED)
      for (const shell of isForCmd ? ['pwsh'] : ['pwsh', 'bash']) {
        const { program, args, input } = startedBy(shell, command, user, edit)
        // Windows starts a batch file through cmd.
        const forCmd = program === 'cmd' ? args : ['/d', '/c', user.path(LAUNCHER), ...args]
        expect(await user.exec(CMD, forCmd, { input }), `${tool} in ${shell}`).toEqual(DENIED)
      }
    }
  })

  test('a command through the launcher ends with its own exit code, and starts no hook', async () => {
    const run = (words: string) =>
      user.exec(`"${user.path(LAUNCHER)}" ${words}`, [], { shell: true, input: edit })
    expect(await run('preset list --json')).toEqual({ code: 0, out: '[]\n', err: '' })
    expect(await run('show nothing')).toMatchObject({ code: 1, out: '' })
    expect(await run('list --nonsense')).toMatchObject({ code: 2, out: '' })
  })

  test('the guard knows each way to write a path', async () => {
    const folder = user.path('.claude/skills/deploy')
    const run = (command: string) =>
      hook(
        JSON.stringify({
          hook_event_name: 'PreToolUse',
          tool_name: 'Bash',
          cwd: user.path(),
          tool_input: { command },
        }),
      )
    for (const command of [
      `Set-Content '${folder.replace("'", "''")}\\SKILL.md' x`,
      `rmdir /s /q "${folder.toUpperCase()}"`,
      `echo x >> "${folder.replace('C:', '/c').replaceAll('\\', '/')}/SKILL.md"`,
      'rm -Recurse .skills-manager\\skills\\deploy',
    ])
      expect.soft(await run(command), command).toEqual(DENIED)
    expect(await run(`Set-Content "${folder}\\notes.md" x`)).toEqual({ code: 0, out: '', err: '' })
  })

  test('a conversation starts with the Top N, in text that any code page keeps', async () => {
    const { out } = await user.exec(`"${user.path(LAUNCHER)}" hook gemini-cli`, [], {
      shell: true,
      input: '\uFEFF{"hook_event_name":"SessionStart"}\r\n',
    })
    expect(out).toMatch(/^[ -~]+$/)
    expect(JSON.parse(out).hookSpecificOutput.additionalContext).toContain('把版本发布到生产集群')
  })

  test('the MCP server answers through its registered command', async () => {
    const { command, args } = JSON.parse(user.home.read('.claude.json')).mcpServers['skills-manager']
    const clientInfo = { name: 'test', version: '1' }
    const input = [
      {
        id: 1,
        method: 'initialize',
        params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
      },
      { method: 'notifications/initialized' },
      { id: 2, method: 'tools/call', params: { name: 'load_skill', arguments: { id: 'deploy' } } },
    ].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
    const { code, out } = await user.exec(command, args, { input: input.join(''), until: '"id":2' })
    expect([code, out]).toEqual([0, expect.stringContaining('Steps for deploy.')])
  })

  test('eject takes every hook out', async () => {
    await user.ok('eject', '--yes')
    expect(registeredHooks(user.home)).toEqual([])
  })
})

test('where ~ is a network drive, the hook names the launcher in full, for bash and PowerShell alike', async () => {
  const user = wine.newUser()
  await user.run(['connect', 'claude-code', '--yes'], { env: { HOMEDRIVE: 'H:', HOMEPATH: '\\' } })
  const [{ command }] = registeredHooks(user.home)
  expect(command).toMatch(/^C:/)
  for (const shell of ['bash', 'pwsh'])
    expect(startedBy(shell, command, user, '{}')).toEqual({
      program: 'launcher',
      args: ['hook', 'claude-code'],
      input: '{}',
    })
})

test('a library in a Chinese folder outside the home is guarded, and may be read', async () => {
  const { home, run, exec } = wine.newUser()
  const env = { SKILLS_MANAGER_HOME: 'C:\\技能' }
  home.skill('source/deploy')
  await run(['add', 'source'], { env })
  for (const tool of ['claude-code', 'codex']) await run(['connect', tool, '--yes'], { env })
  expect(JSON.parse(home.read('.claude/settings.json')).permissions.allow).toContain(
    'Read(//c/技能/skills/**)',
  )
  const { command } = registeredHooks(home).find(({ tool }) => tool === 'codex')
  const input = editOf('C:\\技能\\skills\\deploy\\SKILL.md')
  expect(await exec(command, [], { shell: true, input })).toEqual(DENIED)
})

test('the guard goes on after a version manager has replaced Node and the package', async () => {
  const { home, path, exec } = wine.newUser()
  const [checkout, installed] = [dirname(dirname(BIN)), 'nvm/v22/node_modules/skills-manager']
  for (const part of ['bin', 'out/main', 'package.json', 'node_modules/better-sqlite3'])
    fs.cpSync(join(checkout, part), home.path(installed, part), { recursive: true })
  home.link('nvm/v22/node.exe', NODE_FILE)
  home.write('nvm/v22/skills-manager.cmd', '')
  home.skill('source/deploy')
  for (const args of [
    ['add', 'source'],
    ['connect', 'codex', '--yes'],
  ])
    await exec(path('nvm/v22/node.exe'), [path(installed, 'bin/skills-manager.cjs'), ...args])
  expect(home.read(LAUNCHER)).toContain('v22\\node.exe')
  const [{ command }] = registeredHooks(home)
  const hook = (input: string) =>
    exec(command, [], { shell: true, input, env: { Path: `${path('nvm/v24')};C:\\windows\\system32` } })

  fs.renameSync(home.path('nvm/v22'), home.path('nvm/removed'))
  const start = await hook('{"hook_event_name":"SessionStart"}')
  expect(JSON.parse(start.out).systemMessage).toContain('no longer installed')
  fs.renameSync(home.path('nvm/removed'), home.path('nvm/v24'))
  expect(await hook(editOf(path(LIBRARY, 'deploy/SKILL.md')))).toEqual(DENIED)
})

test('the installed command prefers a plain Node, which can read the keyboard', async () => {
  const { home, path, ok, exec } = wine.newUser()
  await ok('cli', 'install')
  home.link('plain/node.exe', NODE_FILE)
  home.write('probe.cjs', 'if (process.argv[1]) console.error(process.execPath)')
  const nodeWith = async (Path: string) => {
    const env = { Path, NODE_OPTIONS: '--require ./probe.cjs' }
    const { code, err } = await exec(`"${path('.local/bin/skills-manager.cmd')}" show missing`, [], {
      shell: true,
      env,
    })
    expect(code).toBe(1)
    return err.split('\n')[0]
  }
  expect(await nodeWith(path('plain'))).toBe(path('plain/node.exe'))
  expect(await nodeWith('C:\\windows')).toBe(NODE)
})

/** The batch file that npm writes for a command. */
const npmShim = (script: string) =>
  [
    '@ECHO off',
    'GOTO start',
    ':find_dp0',
    'SET dp0=%~dp0',
    'EXIT /b',
    ':start',
    'SETLOCAL',
    'CALL :find_dp0',
    'SET "_prog=node"',
    `endLocal & "%_prog%"  "%dp0%\\${script}" %*`,
    '',
  ].join('\r\n')

test('an agent that npm installed as a .cmd file runs a behaviour test', async () => {
  const { home, path, run } = wine.newUser()
  home.write(`${NPM}/claude.cmd`, npmShim('agent.cjs'))
  home.write(
    `${NPM}/agent.cjs`,
    `const fs = require('fs')
    const settings = process.argv.find((arg) => arg.startsWith('--settings=')).slice(11)
    const result = [fs.readFileSync(0), fs.readdirSync('.claude/skills'), fs.existsSync(settings)].join(' ')
    const load = { type: 'tool_use', id: 'c', name: 'Skill', input: { skill: 'deploy' } }
    for (const record of [
      { type: 'assistant', message: { id: 'm', content: [load] } },
      { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 'c' }] } },
      { type: 'result', subtype: 'success', num_turns: 2, total_cost_usd: 0, result },
    ])
      process.stdout.write(JSON.stringify(record) + '\\r\\n')`,
  )
  home.skill('source/deploy')
  const evals = [{ id: 1, prompt: '发布 & 100%', checks: { outputMatches: '发布 & 100%[^]* deploy true' } }]
  home.write('source/deploy/evals/evals.json', JSON.stringify({ evals }))
  // Nothing listens there: the address only tells offline mode that the agent stays on this machine.
  const env = { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' }
  const args = ['test', 'behavior', path('source/deploy'), '--agent', 'claude-code', '--yes', '--json']
  const { out, err } = await run(args, { env })
  expect(JSON.parse(out || '{}'), err + out).toMatchObject({ verdict: 'pass' })
})

test('Codex keeps its own folder where its login is on another drive than the library', async () => {
  const { home, path, run } = wine.newUser()
  const otherDrive = fs.mkdtempSync('/dev/shm/codex-')
  onTestFinished(() => remove(otherDrive))
  home.link('.codex', otherDrive)
  home.write('.codex/auth.json', '{}')
  home.write('.codex/config.toml', 'openai_base_url = "http://127.0.0.1:9"')
  home.write(`${NPM}/codex.cmd`, npmShim('agent.cjs'))
  home.write(
    `${NPM}/agent.cjs`,
    "require('fs').writeFileSync(__dirname + '/args', JSON.stringify(process.argv))",
  )
  home.skill('source/deploy')
  const evals = [{ id: 1, prompt: 'Ship it', checks: { outputMatches: 'done' } }]
  home.write('source/deploy/evals/evals.json', JSON.stringify({ evals }))
  await run(['test', 'behavior', path('source/deploy'), '--agent', 'codex', '--yes'])
  expect(JSON.parse(home.read(`${NPM}/args`))).toEqual(
    expect.arrayContaining(['--ignore-user-config', '--config=approval_policy="never"']),
  )
})

test('a handler runs with a quoted PATH, never from the working folder, and is stopped at its limit', async () => {
  const { home, path, ok, run } = wine.newUser()
  const handler = `if (input.text === 'hang') await new Promise(() => setInterval(() => {}, 1000))
    return { msg: process.execPath }`
  writeRunnable(home, 'source/where', {
    handler,
    executor: { timeout_s: 5, writes: true },
    files: { 'node.exe': 'planted' },
  })
  home.link('my node/node.exe', NODE_FILE)
  await ok('add', 'source', '--yes')
  await ok('trust', 'where', '--yes')
  const call = (text: string) =>
    run(['run', 'where', '--input', JSON.stringify({ text }), '--confirm', '--json'], {
      env: { Path: `.;"${path('my node')}"` },
    })
  expect(JSON.parse((await call('hello')).out).output).toEqual({ msg: path('my node/node.exe') })
  expect((await call('hang')).out).toContain('"timeout"')
})
