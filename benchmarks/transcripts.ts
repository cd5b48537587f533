import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { remove } from '#core/foundation/disk/remove.ts'
import { jsonLines } from '#support/captures.ts'
import { BIN, cliEnvironment } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { time, type Row } from './measure.ts'

const TOTAL_BYTES = 1e9
const SKILLS = Array.from({ length: 50 }, (_, index) => `skill-${index}`)
const SOURCE_TEXT = ['@types/node', 'zod/src', 'react-dom/cjs'].map((folder) =>
  fileURLToPath(new URL(`../node_modules/${folder}`, import.meta.url)),
)

// Decoding line by line is faster than splitting the whole text, so it is the harder baseline.
const PARSE_EVERY_LINE = `
  const fs = require('node:fs')
  for (const file of JSON.parse(fs.readFileSync(process.argv[1], 'utf8'))) {
    const bytes = fs.readFileSync(file)
    for (let start = 0, end; (end = bytes.indexOf(10, start)) > 0; start = end + 1)
      JSON.parse(bytes.toString('utf8', start, end))
  }`
const REPORT_MEMORY = `process.on('exit', () =>
  require('node:fs').writeFileSync('peak', String(process.resourceUsage().maxRSS)))`

interface Turn {
  prompt: string
  skill: string | undefined
  calls: { said: string; output: string }[]
}

/** Writes sessions in the shape of the captured ones. Most bytes are tool output, cut from real source code. */
class Sessions {
  uses = 0
  readonly #home: Home
  readonly #timestamp = new Date().toISOString()
  readonly #text = SOURCE_TEXT.flatMap((folder) =>
    fs
      .globSync('**/*.{ts,js,md}', { cwd: folder })
      .sort()
      .map((file) => fs.readFileSync(join(folder, file), 'utf8')),
  ).join('\n')
  #state = 1

  constructor(home: Home) {
    this.#home = home
  }

  /** From `low` to `high`, as often in each order of magnitude. */
  #between(low: number, high: number): number {
    return Math.floor(low * (high / low) ** this.#random())
  }

  #random(): number {
    return (this.#state = (this.#state * 48_271) % 2_147_483_647) / 2_147_483_647
  }

  #excerpt(low: number, high: number): string {
    const start = Math.floor(this.#random() * (this.#text.length - high))
    // A flat copy, or one wide character in the source would slow every excerpt.
    return Buffer.from(this.#text.slice(start, start + this.#between(low, high))).toString()
  }

  #turns(): Turn[] {
    return Array.from({ length: this.#between(1, 40) }, () => {
      const skill = this.#random() < 0.2 ? SKILLS[this.#between(1, SKILLS.length + 1) - 1] : undefined
      if (skill) this.uses++
      const calls = Array.from({ length: this.#between(1, 40) }, () => ({
        said: this.#excerpt(50, 1500),
        output: this.#excerpt(100, 30_000),
      }))
      return { prompt: this.#excerpt(30, 2000), skill, calls }
    })
  }

  claudeCode(cwd: string): object[] {
    const common = {
      timestamp: this.#timestamp,
      userType: 'external',
      entrypoint: 'cli',
      cwd,
      sessionId: randomUUID(),
    }
    const usage = {
      input_tokens: 3,
      cache_read_input_tokens: 41_000,
      output_tokens: 50,
      service_tier: 'standard',
    }
    return this.#turns().flatMap(({ prompt, skill, calls }) => {
      const promptId = randomUUID()
      const link = () => ({ parentUuid: randomUUID(), isSidechain: false })
      const user = (content: unknown, extra = {}) => ({
        ...link(),
        promptId,
        type: 'user',
        message: { role: 'user', content },
        uuid: randomUUID(),
        ...extra,
        ...common,
      })
      const assistant = (block: object) => ({
        ...link(),
        message: {
          id: `msg_${randomUUID()}`,
          type: 'message',
          role: 'assistant',
          content: [block],
          stop_reason: 'tool_use',
          usage,
        },
        type: 'assistant',
        uuid: randomUUID(),
        ...common,
      })
      const call = (name: string, input: object, output: string, id = `toolu_${randomUUID()}`) => [
        assistant({ type: 'tool_use', id, name, input }),
        user([{ tool_use_id: id, type: 'tool_result', content: output }], {
          toolUseResult: { stdout: output },
        }),
      ]
      const load = (name: string, id = `toolu_${randomUUID()}`) => [
        ...call('Skill', { skill: name }, `Launching skill: ${name}`, id),
        user(`Base directory for this skill: ~/.claude/skills/${name}\n\n${this.#excerpt(1000, 15_000)}`, {
          isMeta: true,
          sourceToolUseID: id,
        }),
      ]
      return [
        user(prompt),
        ...(skill ? load(skill) : []),
        ...calls.flatMap(({ said, output }) => [
          assistant({ type: 'text', text: said }),
          ...call('Bash', { command: 'sed -n 1,200p src/index.ts' }, output),
        ]),
      ]
    })
  }

  codex(cwd: string): object[] {
    const record = (type: string, payload: object) => ({ timestamp: this.#timestamp, type, payload })
    const message = (role: string, text: string) =>
      record('response_item', { type: 'message', role, content: [{ type: 'input_text', text }] })
    const run = (cmd: string, output: string, id = `call_${randomUUID()}`) => [
      record('response_item', {
        type: 'function_call',
        name: 'exec_command',
        arguments: JSON.stringify({ cmd }),
        call_id: id,
      }),
      record('event_msg', {
        type: 'item_completed',
        item: {
          type: 'CommandExecution',
          id,
          command: ['/bin/bash', '-lc', cmd],
          status: 'completed',
          aggregated_output: output,
        },
      }),
      record('response_item', { type: 'function_call_output', call_id: id, output }),
      record('event_msg', { type: 'token_count', info: { input_tokens: 41_000, output_tokens: 50 } }),
    ]
    return [
      record('session_meta', {
        id: randomUUID(),
        cwd,
        base_instructions: { text: this.#excerpt(10_000, 20_000) },
      }),
      message('developer', SKILLS.map((name) => `- ${name}: (file: r0/${name}/SKILL.md)`).join('\n')),
      ...this.#turns().flatMap(({ prompt, skill, calls }) => [
        record('turn_context', { turn_id: randomUUID(), cwd }),
        message('user', prompt),
        ...(skill ? run(`cat ~/.claude/skills/${skill}/SKILL.md`, this.#excerpt(1000, 15_000)) : []),
        ...calls.flatMap(({ said, output }) => [
          message('assistant', said),
          ...run('sed -n 1,200p src/index.ts', output),
        ]),
      ]),
    ]
  }

  /** Two in three are Claude Code's. Returns the files. */
  write(bytes: number): string[] {
    const files: string[] = []
    for (let written = 0; written < bytes;) {
      const project = `project-${files.length % 20}`
      const cwd = this.#home.path(project)
      const [folder, records] =
        files.length % 3 === 2
          ? [`.codex/sessions/2026/12/${files.length % 29}`, this.codex(cwd)]
          : [`.claude/projects/${project}`, this.claudeCode(cwd)]
      const text = jsonLines(records)
      files.push(this.#home.write(`${folder}/${randomUUID()}.jsonl`, text))
      written += Buffer.byteLength(text)
    }
    return files
  }
}

/** Whole processes, taking turns, with the files in the system's cache. */
export function benchTranscripts(runs: number): Row[] {
  const home = new Home()
  for (const name of SKILLS) home.skill(`.claude/skills/${name}`)
  const sessions = new Sessions(home)
  const files = sessions.write(TOTAL_BYTES)
  const [list, probe] = [
    home.write('files.json', JSON.stringify(files)),
    home.write('probe.cjs', REPORT_MEMORY),
  ]
  const run = (...args: string[]) =>
    execFileSync(process.execPath, ['--require', probe, ...args], {
      cwd: home.root,
      env: cliEnvironment(home),
      encoding: 'utf8',
    })
  const timeScan = (expected: object) =>
    time(() => assert.partialDeepStrictEqual(JSON.parse(run(BIN, 'scan', '--json')), expected))

  const [ours, theirs, later, peaks, unlearned, laterUnlearned]: number[][] = [[], [], [], [], [], []]
  for (let round = 0; round < runs; round++) {
    theirs.push(time(() => run('-e', PARSE_EVERY_LINE, list)))
    for (const [learns, first, next] of [
      ['off', unlearned, laterUnlearned],
      ['on', ours, later],
    ] as const) {
      run(BIN, 'settings', '--read-prompts', learns)
      first.push(timeScan({ transcriptsRead: files.length, newUses: sessions.uses }))
      peaks.push(Number(home.read('peak')) / 1024)
      const before = sessions.uses
      fs.appendFileSync(files[0], jsonLines(sessions.claudeCode(home.root)))
      next.push(timeScan({ transcriptsRead: 1, newUses: sessions.uses - before }))
      home.delete('.skills-manager')
    }
  }
  remove(home.root)

  const input = `${files.length} files, ${sessions.uses} uses; peak ${Math.round(Math.max(...peaks))} MB, target under 250`
  const baseline = '`JSON.parse` of every line'
  return [
    { work: `First read of 1 GB of transcripts (${input})`, baseline, ours, theirs, target: { faster: 2 } },
    { work: 'A later read, after one transcript grew', baseline, ours: later, theirs, target: { faster: 2 } },
    {
      work: 'The first read, with learning',
      baseline: 'without',
      ours,
      theirs: unlearned,
      target: { atMost: 1.5 },
    },
    {
      work: 'The later read, with learning',
      baseline: 'without',
      ours: later,
      theirs: laterUnlearned,
      target: { atMost: 1.5 },
    },
  ]
}
