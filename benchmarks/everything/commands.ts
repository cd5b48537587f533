import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { cliFor } from '#support/cli.ts'
import type { Home } from '#support/home.ts'
import { startHub } from '#support/hub.ts'
import { startModel } from '#support/models.ts'
import { agent } from '#support/optimize-run.ts'
import { scriptedOptimizer } from '#support/optimizer.ts'
import { startWeb } from '#support/web.ts'
import type { Timer } from './run.ts'
import { LOOKUPS, SCRIPT } from './script.ts'
import { commandIn, COMMANDS } from './table.ts'

/** These exit with 1 when they find fault with a skill. */
const JUDGING = new Set(['lint', 'test', 'check', 'optimize', 'ready'])

const wordsOf = (line: string) =>
  [...line.matchAll(/"([^"]*)"(?!\S)|\S+/g)].map(([word, quoted]) => quoted ?? word)

/** Runs the script, with models and web services that answer at once, so that only our own time counts. */
export async function timeCommands(home: Home, timed: Timer) {
  const endings: (() => unknown)[] = []
  const model = await startModel(scriptedOptimizer({ otherwise: agent(() => true) }), (close) =>
    endings.push(close),
  )
  const [web, hub] = [
    await startWeb({ listings: [{ source: 'acme/skills', skillId: 'deploy' }] }),
    await startHub(),
  ]
  const cli = cliFor(home, { ...model.env, ...web.env, ...hub.env, SKILLS_MANAGER_OFFLINE: undefined })

  async function run(words: string[]) {
    const child = cli.start(...words)
    child.stdin.end()
    const [out, err, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    const isFinding = code === 1 && JUDGING.has(words[0]) && !/^error:/m.test(err)
    if (code !== 0 && !isFinding) throw new Error(err || out)
    return out
  }
  const json = async (line: string) => JSON.parse(await run([...wordsOf(line), '--json']))
  const lookups = { ...LOOKUPS, source: async () => pathToFileURL(home.path('source')).href }

  for (const step of SCRIPT) {
    if (typeof step !== 'string') {
      step(home)
      continue
    }
    const name = commandIn(step)
    const words = COMMANDS.get(name) ? [...wordsOf(step), '--yes'] : wordsOf(step)
    await timed(`\`${name}\``, async () => {
      const filled = await Promise.all(
        words.map(async (word) => String((await lookups[/^\{(\w+)\}$/.exec(word)?.[1]]?.(json)) ?? word)),
      )
      return () => run(filled)
    })
  }
  for (const end of [...endings, web.close, hub.close]) await end()
}
