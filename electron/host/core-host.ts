// The process that holds the core, so that no database or disk work holds up a window or the server.
import { hash } from 'node:crypto'
import type { CommandInput, CommandName } from '#shared/commands/index.ts'
import { toFailure } from '#shared/errors.ts'
import type { Reply } from '#shared/ipc.ts'
import type { Progress } from '#shared/model/app.ts'
import type { Answers } from '#core/app/answers.ts'
import type { LibraryWatch } from '#core/app/watch.ts'
import { openCore, type Core } from '#core/index.ts'
import type { ToCore } from './core-protocol.ts'
import { releaseMemory } from './idle-memory.ts'
import { Lull } from './lull.ts'
import { connectToParent } from './parent.ts'

// Electron would take a skill's `.asar` file for a folder.
process.noAsar = true

/** The window's first list goes first. The window then scans, so a sweep before this would add nothing. */
const WATCH_DELAY_MS = 700
const FILE_POLL_MS = 5000
const PROGRESS_MS = 200

type Call = Extract<ToCore, { kind: 'call' }>

const send = connectToParent(receive)
const announce = () => send({ kind: 'changed' })
const running = new Map<string, { controller: AbortController; finished: Promise<void> }>()
const keys: Record<string, string | undefined> = {}
const lull = new Lull(() => running.size > 0)
let core: Core | undefined
const answersByPage = new Map<number, Answers>()
let Recorder: typeof Answers | undefined
let watcher: LibraryWatch | undefined
let watcherStart: NodeJS.Timeout | undefined
let stopping: Promise<void> | undefined
let focusedSkill: string | null = null

function answersOf(page: number): Answers | undefined {
  if (core && Recorder && !answersByPage.has(page)) answersByPage.set(page, new Recorder(core))
  return answersByPage.get(page)
}

async function watch(opened: Core): Promise<void> {
  const { watchLibrary } = await import('#core/app/watch.ts')
  // Not before, because recording what a query reads would delay the first list.
  Recorder = (await import('#core/app/answers.ts')).Answers
  try {
    watcher = watchLibrary(opened, announce, lull.isNow, () => lull.isLong)
    watcher.focus(focusedSkill)
    // Another process may have written since the window first asked.
    announce()
  } catch (error) {
    // The next call mends a damaged database, and tries again.
    watcherStart = undefined
    console.error('Cannot watch the library:', error)
  }
}

/** Every call tries again until the library opens, which is all that Retry needs. */
function openOnce(): Core {
  if (!core) {
    core = openCore({ env: process.env, keys, via: 'app', programs: __dirname })
    core.context.db.keepCacheSmall()
  }
  watcherStart ??= setTimeout((opened) => void watch(opened), WATCH_DELAY_MS, core)
  return core
}

/** A job reports forty times a second, and the window would draw each. The last report always arrives. */
function progressOf(id: string): (progress: Progress) => void {
  let unsent: Progress | undefined
  let pause: NodeJS.Timeout | undefined
  const sendLatest = (): void => {
    pause = unsent && setTimeout(sendLatest, PROGRESS_MS)
    if (unsent) send({ kind: 'progress', id, progress: unsent })
    unsent = undefined
  }
  return (progress) => {
    unsent = progress
    if (!pause) sendLatest()
  }
}

async function answer({ page, id, name, input, known }: Call, signal: AbortSignal): Promise<Reply> {
  try {
    const opened = openOnce()
    const answers = answersOf(page)
    // The core validates both the name and the input.
    const call = [
      name as CommandName,
      input as CommandInput<CommandName>,
      { signal, onProgress: progressOf(id), later: lull.defer },
    ] as const
    const json = answers ? await answers.ask(id, ...call) : JSON.stringify(await opened.call(...call))
    const digest = hash('sha256', json)
    return digest === known ? { unchanged: true } : { json, digest }
  } catch (error) {
    return { failure: toFailure(error) }
  }
}

function start(call: Call): Promise<void> {
  const controller = new AbortController()
  const finished = answer(call, controller.signal).then((reply) => {
    running.delete(call.id)
    lull.noteExchange()
    send({ kind: 'reply', id: call.id, reply })
  })
  running.set(call.id, { controller, finished })
  return finished
}

async function stop(): Promise<void> {
  clearTimeout(watcherStart)
  const calls = [...running.values()]
  for (const { controller } of calls) controller.abort()
  await Promise.allSettled([...calls.map(({ finished }) => finished), watcher?.stop()])
  await lull.deferred
  core?.close()
  process.exit(0)
}

// This opens the library while the window is still loading.
void start({ kind: 'call', page: 0, id: 'warm-up', name: 'app.overview', input: {} }).then(async () => {
  if (core) (await import('#core/app/answers.ts')).prepareStamps(core)
})

setInterval(() => {
  if (answersByPage.values().some((answers) => answers.haveFilesChanged())) announce()
}, FILE_POLL_MS).unref()

releaseMemory(
  () => (lull.isLong ? 'idle' : lull.hasLongCall ? 'working' : 'in use'),
  () => core?.context.db.releaseMemory(),
)

function receive(message: ToCore): void {
  lull.noteExchange()
  switch (message.kind) {
    case 'call':
      return void start(message)
    case 'outdated': {
      const json = JSON.stringify(answersOf(message.page)?.outdated(message.calls) ?? message.calls)
      return send({ kind: 'reply', id: message.id, reply: { json, digest: '' } })
    }
    case 'closed':
      return void answersByPage.delete(message.page)
    case 'cancel':
      return running.get(message.id)?.controller.abort()
    case 'focus':
      focusedSkill = message.skill
      return watcher?.focus(focusedSkill)
    case 'keys':
      Object.assign(keys, message.keys)
      // Any answer may depend on which keys there are.
      return answersByPage.forEach((answers) => answers.forget())
    case 'sweep':
      announce()
      return watcher?.sweep()
    case 'stop':
      return void (stopping ??= stop())
  }
}
