// The utility process: it holds the core, so that no database or disk work runs on a thread that draws.
import { hash } from 'node:crypto'
import { openCore, type Core } from '#core/index.ts'
import { watchLibrary } from '#core/watch.ts'
import type { CommandInput, CommandName } from '#shared/commands/index.ts'
import { toFailure } from '#shared/errors.ts'
import type { Reply, Requests } from '#shared/ipc.ts'
import type { FromCore, ToCore } from './core-protocol.ts'
import { releaseMemoryWhen } from './idle-memory.ts'

// Electron would take a skill's `.asar` file for a folder.
process.noAsar = true

const send = (message: FromCore) => process.parentPort.postMessage(message)
const running = new Map<string, { controller: AbortController; finished: Promise<void> }>()
const keys: Record<string, string | undefined> = {}
let opened: { core: Core; watcher: ReturnType<typeof watchLibrary> } | undefined
let focusedSkill: string | null = null

/** Every call tries again until the library opens, which is all that Retry needs. */
function openOnce(): Core {
  if (!opened) {
    const core = openCore({ env: process.env, keys, via: 'app', programs: __dirname })
    opened = { core, watcher: watchLibrary(core, () => send({ kind: 'changed' })) }
    opened.watcher.focus(focusedSkill)
  }
  return opened.core
}

async function answer(
  { id, name, input, known }: Requests['call']['input'],
  signal: AbortSignal,
): Promise<Reply> {
  try {
    // The core validates both the name and the input.
    const result = await openOnce().call(name as CommandName, input as CommandInput<CommandName>, {
      signal,
      onProgress: (progress) => send({ kind: 'progress', id, progress }),
    })
    const json = JSON.stringify(result)
    const digest = hash('sha256', json)
    return digest === known ? { unchanged: true } : { json, digest }
  } catch (error) {
    return { failure: toFailure(error) }
  }
}

function start(call: Requests['call']['input']): void {
  const controller = new AbortController()
  const finished = answer(call, controller.signal).then((reply) => {
    running.delete(call.id)
    send({ kind: 'reply', id: call.id, reply })
  })
  running.set(call.id, { controller, finished })
}

async function stop(): Promise<void> {
  const calls = [...running.values()]
  for (const { controller } of calls) controller.abort()
  await Promise.allSettled([...calls.map(({ finished }) => finished), opened?.watcher.stop()])
  opened?.core.close()
  process.exit(0)
}

// This opens the library and loads what the window's first question needs, while the window is still loading.
start({ id: 'warm-up', name: 'app.overview', input: {} })

releaseMemoryWhen(
  () => running.size === 0,
  () => opened?.core.context.db.releaseMemory(),
)

process.parentPort.on('message', ({ data: message }: { data: ToCore }) => {
  switch (message.kind) {
    case 'call':
      return start(message)
    case 'cancel':
      return running.get(message.id)?.controller.abort()
    case 'focus':
      focusedSkill = message.skill
      return opened?.watcher.focus(focusedSkill)
    case 'keys':
      return void Object.assign(keys, message.keys)
    case 'sweep':
      return opened?.watcher.sweep()
    case 'stop':
      return void stop()
  }
})
