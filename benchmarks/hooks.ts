import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cliFor } from '#support/cli.ts'
import type { Home } from '#support/home.ts'
import { callHook } from '#support/hooks.ts'
import { counted } from './corpus.ts'
import { time, type Row } from './measure.ts'
import { libraryOf } from './workplace.ts'

const CALLS_PER_RUN = 7

/** A prompt to which the hook suggests a skill. It says nothing where several fit about equally well. */
export function answeredPrompt(home: Home, skills: { description: string }[]) {
  const payload = skills
    .slice(skills.length / 2)
    .map(({ description }) => ({
      hook_event_name: 'UserPromptSubmit',
      prompt: `I need help. ${description}`,
    }))
    .find((each) => callHook(home, 'claude-code', each).reply)
  assert.ok(payload)
  return payload
}

/** Each kind of call through the registered launcher, taking turns with a bare start of the same Node. */
function hookRows(runs: number, count: number): Row[] {
  const { home } = libraryOf(count).place
  const { ok, json } = cliFor(home)
  const skills = json('list')
  // A place in the Top N needs evidence.
  for (const { id } of skills.slice(0, 20)) ok('rate', id, 'good')
  ok('slim', 'claude-code', '--yes')
  // It waits for the index.
  ok('scan', '--no-community')
  const { id, path } = skills[count / 2]
  const tool = (hook_event_name: string, tool_name: string, tool_input: object) => ({
    hook_event_name,
    tool_name,
    tool_input,
    prompt_id: 'p',
  })

  const calls: [string, object, boolean][] = [
    ['Top 20 at the start', { hook_event_name: 'SessionStart' }, true],
    ['matching a prompt', answeredPrompt(home, skills), true],
    ['guard, an ordinary command', tool('PreToolUse', 'Bash', { command: 'npm test && rm -rf dist' }), false],
    ['guard, a denied edit', tool('PreToolUse', 'Edit', { file_path: `${path}/SKILL.md` }), true],
    [
      'recording a use',
      { ...tool('PostToolUse', 'Skill', { skill: id }), tool_response: { success: true } },
      false,
    ],
    ['after an ordinary edit', tool('PostToolUse', 'Edit', { file_path: home.path('app/main.ts') }), false],
    ['end of a turn', { hook_event_name: 'Stop' }, false],
  ]
  const bare = () =>
    spawnSync(process.execPath, ['-e', '0'], { env: { ...home.env, ELECTRON_RUN_AS_NODE: '1' } })
  return calls.map(([name, payload, replies]) => {
    const row: Row = {
      work: `A hook call, ${counted(count)} skills: ${name}`,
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

export const benchHooks = (runs: number, sizes: number[]): Row[] =>
  sizes.flatMap((count) => hookRows(runs, count))
