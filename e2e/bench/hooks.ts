import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { callHook } from '#support/hooks.ts'
import { writeCorpus } from './corpus.ts'
import { time, type Row } from './measure.ts'

const CALLS_PER_RUN = 7

/** Each kind of call through the registered launcher, taking turns with a bare start of the same Node. */
export function benchHooks(runs: number): Row[] {
  const home = new Home()
  const { ok, json } = cliFor(home)
  writeCorpus(home.path('source'), 1000)
  ok('add', 'source', '--yes')
  ok('slim', 'claude-code', '--yes')
  const [{ id, path, description }] = json('list').slice(500)
  const tool = (hook_event_name: string, tool_name: string, tool_input: object) => ({
    hook_event_name,
    tool_name,
    tool_input,
    prompt_id: 'p',
  })

  const calls: [string, object, boolean][] = [
    ['Top 20 at the start', { hook_event_name: 'SessionStart' }, true],
    [
      'matching a prompt',
      { hook_event_name: 'UserPromptSubmit', prompt: `I need help. ${description}` },
      true,
    ],
    ['guard, an ordinary command', tool('PreToolUse', 'Bash', { command: 'npm test && rm -rf dist' }), false],
    ['guard, a denied edit', tool('PreToolUse', 'Edit', { file_path: `${path}/SKILL.md` }), true],
    [
      'recording a use',
      { ...tool('PostToolUse', 'Skill', { skill: id }), tool_response: { success: true } },
      false,
    ],
    ['end of a turn', { hook_event_name: 'Stop' }, false],
  ]
  const bare = () =>
    spawnSync(process.execPath, ['-e', '0'], { env: { ...home.env, ELECTRON_RUN_AS_NODE: '1' } })
  return calls.map(([name, payload, replies]) => {
    const row: Row = {
      work: `A hook call, 1,000 skills: ${name}`,
      baseline: '`node -e 0`',
      ours: [],
      theirs: [],
      target: { atMost: 2 },
    }
    for (let call = 0; call < runs * CALLS_PER_RUN; call++) {
      row.theirs.push(time(bare))
      row.ours.push(
        time(() => {
          const { reply, err } = callHook(home, 'claude-code', { ...payload, tool_use_id: `call-${call}` })
          assert.deepEqual([reply !== undefined, err], [replies, ''], name)
        }),
      )
    }
    return row
  })
}
