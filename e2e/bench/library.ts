import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { fileURLToPath } from 'node:url'
import { BIN, cliEnvironment } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { writeCorpus } from './corpus.ts'
import { time, type Row } from './measure.ts'

export const SKILLS_CLI = fileURLToPath(new URL('../../node_modules/skills/bin/cli.mjs', import.meta.url))
const COUNT = 1000

/** Both programs make one link a skill in each of these. For Cursor and Codex the baseline would make none. */
const TOOLS = { 'claude-code': '.claude', 'qwen-code': '.qwen', roo: '.roo' }

function freshHome() {
  const home = new Home()
  for (const folder of Object.values(TOOLS)) home.mkdir(folder)
  const env = cliEnvironment(home, { DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1' })
  // Into a file, because the baseline exits before a pipe has taken all of its output.
  const run = (...args: string[]) => {
    const output = fs.openSync(home.path('output'), 'w')
    execFileSync(process.execPath, args, { cwd: home.root, env, stdio: ['ignore', output, 'pipe'] })
    fs.closeSync(output)
  }
  const expectLinks = (count: number) => {
    for (const folder of Object.values(TOOLS)) assert.equal(home.list(`${folder}/skills`).length, count)
  }
  return { home, run, expectLinks }
}

/** Whole commands, each a new process, with the two programs taking turns. */
export function benchLibrary(runs: number): Row[] {
  const source = new Home().mkdir('skills')
  writeCorpus(source, COUNT)
  const tools = Object.keys(TOOLS)
  const row = (work: string, baseline: string, faster: number): Row => ({
    work,
    baseline,
    ours: [],
    theirs: [],
    target: { faster },
  })
  const add = row('Add 1,000 skills, score them, link to three tools', '`skills add`', 10)
  const list = row('List 1,000', '`skills list -g`', 5)
  const unlink = row('Unlink 1,000 from three tools', '`skills remove --all -g`', 20)

  const programs = {
    ours: {
      add: [
        [BIN, 'add', source, '--yes'],
        [BIN, 'preset', 'create', 'all', '--all'],
        [BIN, 'apply', 'all', '--tool', ...tools],
      ],
      list: [BIN, 'list'],
      unlink: [BIN, 'unapply', '--tool', ...tools],
    },
    theirs: {
      add: [[SKILLS_CLI, 'add', source, '-g', '-y', '--skill', '*', '--agent', ...tools]],
      list: [SKILLS_CLI, 'list', '-g'],
      unlink: [SKILLS_CLI, 'remove', '--all', '-g'],
    },
  }
  for (let round = 0; round < runs; round++) {
    for (const side of ['ours', 'theirs'] as const) {
      const { home, run, expectLinks } = freshHome()
      add[side].push(time(() => programs[side].add.forEach((command) => run(...command))))
      if (side === 'ours') run(BIN, 'list', '--json')
      const held = side === 'ours' ? JSON.parse(home.read('output')).filter((skill) => skill.held).length : 0
      assert.ok(held < COUNT / 100)
      expectLinks(COUNT - held)
      list[side].push(time(() => run(...programs[side].list)))
      assert.ok(home.read('output').split('\n').length > COUNT)
      unlink[side].push(time(() => run(...programs[side].unlink)))
      expectLinks(0)
      fs.rmSync(home.root, { recursive: true })
    }
  }
  return [add, list, unlink]
}
