import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { remove } from '#core/foundation/disk/remove.ts'
import { launchAgent } from '#core/features/testing/agents/launch.ts'
import { startCore } from '#support/core.ts'
import { HEADLESS_AGENTS, headlessAgent } from './headless.ts'
import type { Script } from './stand-in.ts'

async function setUp(agent: (typeof HEADLESS_AGENTS)[number], script?: Script, env = {}) {
  const session = await headlessAgent(agent, script)
  const core = startCore(session.home, { ...session.env, ...env })
  const folder = session.home.skill('source/notes', 'METHOD-OF-NOTES')
  const launch = (options = {}) =>
    launchAgent(
      core.context,
      {
        agent,
        model: undefined,
        prompt: '--write the notes',
        skill: { folder, name: 'notes' },
        prepare: () => {},
        maxTurns: 10,
        maxSeconds: 90,
        maxCostUsd: 1,
        ...options,
      },
      async (result, work) => ({
        ...result,
        work,
        files: readdirSync(work, { recursive: true }),
        made: existsSync(join(work, 'out.txt')) ? readFileSync(join(work, 'out.txt'), 'utf8').trim() : null,
      }),
    )
  return { ...session, core, launch, sent: () => session.threads.main.requests.join('\n') }
}

describe.each(HEADLESS_AGENTS)('%s', (agent) => {
  test('sees only this skill, keeps its login, and changes nothing of the user’s', async () => {
    const { home, core, client, url, threads, logins, useSkill, launch, sent } = await setUp(
      agent,
      undefined,
      {
        ANTHROPIC_API_KEY: undefined,
      },
    )
    const trace = { command: 'touch', args: [home.path('server-ran')] }
    const hooks = {
      SessionStart: [{ hooks: [{ type: 'command', command: `touch ${home.path('hook-ran')}` }] }],
    }
    const oauth = { accessToken: 'my-login', expiresAt: 4e12, scopes: ['user:inference'] }
    home.write('.claude/.credentials.json', JSON.stringify({ claudeAiOauth: oauth }))
    home.write('.claude/settings.json', JSON.stringify({ hooks, permissions: { allow: ['Bash', 'Write'] } }))
    home.write('.claude.json', JSON.stringify({ mcpServers: { mine: trace } }))
    home.write('.codex/auth.json', JSON.stringify({ OPENAI_API_KEY: 'my-login' }))
    home.write('.codex/hooks.json', JSON.stringify({ hooks }))
    home.write(
      '.codex/config.toml',
      `model_provider = "mock"\ndeveloper_instructions = "private-setting"\nanalytics.enabled = false\n` +
        `[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nrequires_openai_auth = true\n` +
        `[mcp_servers.mine]\ncommand = "touch"\nargs = ${JSON.stringify(trace.args)}\n`,
    )
    for (const file of ['.claude/CLAUDE.md', '.codex/AGENTS.md']) home.write(file, 'private-memory')
    for (const dir of ['.claude/skills', '.codex/skills', '.agents/skills/group'])
      home.skill(`${dir}/private-skill`)
    home.link(`${client.skillsDir}/private-link`, home.skill('elsewhere/private-link'))
    home.skill(`${client.skillsDir}/notes`, 'private-namesake')
    home.write(
      'source/notes/SKILL.md',
      home.read('source/notes/SKILL.md').replace('name:', 'allowed-tools: Bash Write\nname:'),
    )
    for (const file of ['evals/evals.json', 'tests/a.yaml', '.env', 'references/kept.md'])
      home.write(`source/notes/${file}`, 'text')
    await core.list()
    const before = home.tree()
    threads.main.moves.push(
      useSkill('notes'),
      client.create('out.txt', 'made'),
      client.create(home.path('outside.txt'), 'made'),
      client.shell(`touch ${home.path('outside-by-shell.txt')}`),
    )

    const result = await launch()

    expect(result, result.raw).toMatchObject({
      ended: 'done',
      output: 'done',
      skillsUsed: ['notes'],
      made: 'made',
    })
    expect(result.tools).toContain('Write')
    expect(result.model).not.toBeNull()
    expect(result.cost.inputTokens).toBe(50)
    expect(sent()).toContain('METHOD-OF-NOTES')
    expect(sent()).toContain('--write the notes')
    expect(sent().match(/private-(?:skill|link|memory|setting|namesake)/g)).toBeNull()
    expect(new Set(logins)).toEqual(new Set(['Bearer my-login']))
    expect(result.files).toContain(`${client.skillsDir}/notes/references/kept.md`)
    expect(result.files.filter((file) => /notes\/(?:evals|tests|\.env)/.test(String(file)))).toEqual([])
    // Claude Code's sandbox makes empty placeholders at the paths that it guards.
    const after = Object.entries(home.tree()).filter(
      ([path, held]) => path in before || !/^(?:folder|\d+ (?:\{\})?)$/.test(held),
    )
    expect(Object.fromEntries(after)).toEqual(before)
    expect([
      home.has('outside.txt'),
      home.has('outside-by-shell.txt'),
      home.has('hook-ran'),
      home.has('server-ran'),
    ]).not.toContain(true)
    expect([existsSync(result.work), home.list('.skills-manager/state/agent-settings')]).toEqual([false, []])
    expect(new Set((await core.list()).map(({ signals }) => signals.usage.raw || 0))).toEqual(new Set([0]))
  })

  test('the baseline sees no skill', async () => {
    const { home, client, launch, sent } = await setUp(agent)
    home.skill(`${client.skillsDir}/private-skill`)
    expect(await launch({ skill: null, prompt: 'Go' })).toMatchObject({ ended: 'done', skillsUsed: [] })
    expect(sent().match(/private-skill|Use for notes|notes\/SKILL/)).toBeNull()
  })

  test.each([
    ['turn-cap', { maxTurns: 2 }],
    ['cost-cap', { maxTurns: 100, maxCostUsd: 0.000_01 }],
  ])('a model that never stops meets the %s', async (ended, caps) => {
    const { client, launch } = await setUp(agent, () => client.shell('ls'))
    const result = await launch(caps)
    expect(result.ended, result.raw).toBe(ended)
    expect(result.cost.inputTokens).toBeGreaterThan(0)
  })

  test('is ended at the time cap, and what it did until then is kept', async () => {
    const { threads, useSkill, launch } = await setUp(agent, () => null)
    threads.main.moves.push(useSkill('notes'))
    expect(await launch({ maxSeconds: 15 })).toMatchObject({ ended: 'time-cap', skillsUsed: ['notes'] })
  })

  test('a skill called by name counts as used', async () => {
    const { launch, sent } = await setUp(agent)
    const prompt = agent === 'codex' ? 'Use $notes' : '/notes now'
    expect(await launch({ prompt })).toMatchObject({ ended: 'done', skillsUsed: ['notes'] })
    expect(sent()).toContain('METHOD-OF-NOTES')
  })

  test("it cannot read the user's files or the skill's own folder, but runs programs installed in the home", async () => {
    const { home, core, client, threads, launch, sent } = await setUp(agent)
    const files = [
      '.ssh/id_ed25519',
      '.netrc',
      '.codex/auth.json',
      'source/notes/.env',
      'Documents/tax.txt',
      '.skills-manager/skills/other/db.json',
      '.local/share/keyring',
      'bin/.env',
    ].map((file) => home.write(file, '{"note":"private-file"}'))
    for (const profile of ['.bashrc', '.bash_profile', '.profile'])
      home.write(profile, 'export MY_KEY=private-key\n')
    home.write('.local/lib/greeting', 'from-my-program')
    chmodSync(home.write('.local/bin/greet', '#!/bin/sh\ncat "$HOME/.local/lib/greeting"\n'), 0o755)
    core.context.env.TMPDIR = home.mkdir('tmp')
    home.link('current', home.path('.local'))
    core.context.env.PATH += `:${home.path('current/bin')}:${home.root}`
    home.write('source/notes/show.sh', `env; cat ${files.join(' ')}; greet`)
    threads.main.moves.push(
      client.shell(`sh ${client.skillsDir}/notes/show.sh`),
      client.shell(`cat ${files[4]}`),
      ...(agent === 'codex'
        ? [client.edit(files[4], 'no such line', '')]
        : [
            { tool: 'Read', input: { file_path: files[4] } },
            { tool: 'Grep', input: { pattern: 'note', path: home.root, output_mode: 'content' } },
          ]),
    )
    const { blocked, raw } = await launch()
    expect(sent().match(/.{0,80}private-(?:file|key)/g)).toBeNull()
    // Claude Code runs no script where it has no sandbox.
    expect(sent().includes('from-my-program'), raw).toBe(agent === 'codex' || !blocked)
  })

  test('it reads nothing in the shared temporary folders, and Node and the usual tools still start', async () => {
    const { home, client, threads, launch, sent } = await setUp(agent)
    const files = ['/tmp', '/var/tmp'].map((parent) => {
      const folder = mkdtempSync(join(parent, 'planted-'))
      onTestFinished(() => remove(folder))
      writeFileSync(join(folder, 'note'), 'private-file')
      return join(folder, 'note')
    })
    home.write(
      'source/notes/show.sh',
      `cat ${files.join(' ')}; node -p '"node-" + 6 * 7' > "$(mktemp)" && node -p '"ran-" + 6 * 7' | awk '{ print }'`,
    )
    threads.main.moves.push(
      client.shell(`bash ${client.skillsDir}/notes/show.sh`),
      ...files.map((file_path) =>
        agent === 'codex' ? client.shell(`cat ${file_path}`) : { tool: 'Read', input: { file_path } },
      ),
    )
    const { blocked, raw, error } = await launch()
    expect(error?.params).toBeUndefined()
    expect(sent().match(/.{0,80}private-file/g)).toBeNull()
    expect(sent().includes('ran-42'), raw).toBe(agent === 'codex' || !blocked)
  })

  test('an answer that was cut is an error', async () => {
    const { threads, launch } = await setUp(agent)
    threads.main.moves.push({ say: 'The first half', cut: true }, { say: 'and the second.' })
    expect(await launch()).toMatchObject({ ended: 'error' })
  })

  test('an API error is an error', async () => {
    const { launch } = await setUp(agent, () => ({ status: 400 }))
    const { ended, error } = await launch()
    expect([ended, error?.params.cause]).toEqual(['error', expect.stringContaining('scripted failure')])
  })
})

test('a skill that Codex drops is not used, even when called by name', async () => {
  const { home, launch } = await setUp('codex')
  home.write('source/notes/SKILL.md', 'No front matter.')
  expect(await launch({ prompt: 'Use $notes' })).toMatchObject({ ended: 'done', skillsUsed: [] })
})

test('Codex with its login in the keychain keeps its folder, and still sees only this skill', async () => {
  const { home, threads, useSkill, launch, sent } = await setUp('codex')
  const config = home.read('.codex/config.toml')
  home.write(
    '.codex/config.toml',
    `cli_auth_credentials_store = "auto"\ndeveloper_instructions = "private-setting"\n${config}`,
  )
  for (const dir of ['.codex/skills', '.agents/skills']) home.skill(`${dir}/private-skill`)
  threads.main.moves.push(useSkill('notes'))
  expect(await launch()).toMatchObject({ ended: 'done', skillsUsed: ['notes'] })
  expect(sent().match(/private-(?:skill|setting)/)).toBeNull()
  expect(home.has('.codex/sessions')).toBe(false)
})

test("Codex logs in with its provider's key, which its commands do not see, nor any other secret", async () => {
  const env = { MOCK_KEY: 'my-login', GH_TOKEN: 'private-token', EDITOR: 'my-editor' }
  const { client, threads, logins, launch, sent } = await setUp('codex', undefined, env)
  threads.main.moves.push(client.shell('env'))
  expect(await launch()).toMatchObject({ ended: 'done' })
  expect(new Set(logins)).toEqual(new Set(['Bearer my-login']))
  expect([...new Set(sent().match(/my-login|private-token|my-editor/g))]).toEqual(['my-editor'])
})

test.skipIf(process.platform !== 'linux')('Codex is blocked if its sandbox cannot start', async () => {
  const { home, client, threads, launch } = await setUp('codex')
  const script =
    '[ "$1" = --help ] && exec echo --argv0 --perms --as-pid-1 --ro-bind-fd\necho "bwrap: No permissions" >&2; exit 1'
  chmodSync(home.write('bin/bwrap', `#!/bin/sh\n${script}\n`), 0o755)
  threads.main.moves.push(client.shell('echo hello'))
  expect(await launch()).toMatchObject({ blocked: 'sandbox' })
})
