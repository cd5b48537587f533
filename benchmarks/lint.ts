import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { remove } from '#core/foundation/disk/remove.ts'
import { BIN, cliEnvironment } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { copyWritable, PUBLIC_SKILLS, writeCorpus } from './corpus.ts'
import { SKILLS_CLI } from './library.ts'
import { time, type Row } from './measure.ts'

const COUNT = 887

/** Side by side, as the baseline needs them. A skill that lies inside another is there only once. */
function install(folder: string) {
  if (!fs.existsSync(PUBLIC_SKILLS)) return writeCorpus(folder, COUNT)
  const skills = fs
    .readdirSync(PUBLIC_SKILLS, { recursive: true, encoding: 'utf8' })
    .filter((file) => basename(file) === 'SKILL.md')
    .map((file) => join(PUBLIC_SKILLS, dirname(file)))
    .sort((a, b) => a.length - b.length)
  assert.equal(skills.length, COUNT)
  for (const [index, skill] of skills.entries()) {
    const name = fs.existsSync(join(folder, basename(skill)))
      ? `${basename(skill)}-${index}`
      : basename(skill)
    copyWritable(skill, join(folder, name))
    for (const inner of skills.filter((other) => other.startsWith(`${skill}/`)))
      remove(join(folder, name, inner.slice(skill.length)))
  }
}

export function benchLint(runs: number): Row[] {
  const home = new Home()
  const folder = home.mkdir('.agents/skills')
  install(folder)
  const env = cliEnvironment(home, { DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1' })
  const run = (...args: string[]) => {
    const output = fs.openSync(home.path('output'), 'w')
    const took = time(() =>
      spawnSync(process.execPath, args, { cwd: home.root, env, stdio: ['ignore', output, 'inherit'] }),
    )
    fs.closeSync(output)
    assert(home.read('output').split('\n').length > COUNT / 2, `${args.join(' ')} printed too little`)
    return took
  }
  const row: Row = {
    work: `Lint ${COUNT} skills`,
    baseline: '`skills list -g`',
    ours: [],
    theirs: [],
    target: { atMost: 3 },
  }
  for (let turn = 0; turn < runs; turn++) {
    row.ours.push(run(BIN, 'lint', folder))
    row.theirs.push(run(SKILLS_CLI, 'list', '-g'))
  }
  return [row]
}
