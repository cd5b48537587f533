import { agedLibrary, describeAge, type Age } from '../aged.ts'
import { settleDisk } from '../workplace.ts'
import { timeHooks, timeMcpTools } from './agents.ts'
import { timeCommands } from './commands.ts'
import { timeWindow } from './window.ts'

/** `prepare` is not timed, and gives the work that is. */
export type Timer = (name: string, prepare: () => (() => unknown) | Promise<() => unknown>) => Promise<void>

export const AGES: Age[] = [200, 10_000].flatMap((skills) => [200, 200_000].map((uses) => ({ skills, uses })))

/** Times everything once at each age, and prints it with the slowest first. */
export async function benchEverything(ages: Age[]) {
  const times = new Map<string, number[]>()
  for (const [column, age] of ages.entries()) {
    const place = agedLibrary(age)
    const timed: Timer = async (name, prepare) => {
      const row = times.get(name) ?? ages.map(() => 0)
      times.set(name, row)
      try {
        const work = await prepare()
        const start = performance.now()
        await work()
        row[column] = Math.max(row[column], performance.now() - start)
      } catch (error) {
        console.error(`${name} failed at ${describeAge(age)}: ${(error as Error).message.slice(0, 300)}`)
        row[column] = NaN
        process.exitCode = 1
      }
    }
    const [best] = place.json('list')
    settleDisk()
    await timeHooks(place.home, best, timed)
    await timeMcpTools(place.home, best, timed)
    await timeWindow(place.home, timed)
    await timeCommands(place.home, timed)
    place.remove()
  }
  const slowest = (row: number[]) => Math.max(...row.map((took) => took || 0))
  console.log(`| Work, in ms | ${ages.map(describeAge).join(' | ')} |\n|---${'|---'.repeat(ages.length)}|`)
  for (const [name, row] of [...times].sort(([, a], [, b]) => slowest(b) - slowest(a)))
    console.log(
      `| ${name} | ${row.map((took) => (Number.isNaN(took) ? 'failed' : Math.round(took))).join(' | ')} |`,
    )
}
