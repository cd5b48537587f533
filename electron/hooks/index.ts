// Runs before and after most of an agent's tool calls, so it loads only what this one call needs.
// Whatever goes wrong, it prints nothing and exits 0: the agent's work goes on.
import { readFileSync, writeSync } from 'node:fs'
import { noteReachedByAgent } from '#core/features/connections/reached.ts'
import { callIn, placeOf } from './call.ts'

async function main(): Promise<void> {
  const call = await callIn(readFileSync(0), placeOf(process.argv[2] ?? '', __dirname))
  if (!call) return

  noteReachedByAgent(call.paths)
  const { answer } = await import('./answer.ts')
  await answer(call)
}

// Electron would take a skill's `.asar` file for a folder.
process.noAsar = true
main().catch((error: unknown) => writeSync(2, `Skills Manager's hook was skipped: ${String(error)}\n`))
