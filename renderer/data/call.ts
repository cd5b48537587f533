import { create } from 'zustand'
import type { CommandInput, CommandName, CommandResult } from '#shared/commands/index.ts'
import { causeOf, type Failure } from '#shared/errors.ts'
import type { Progress } from '#shared/model/app.ts'
import { say, t } from '../text/language.ts'
import { listen, request } from './bridge.ts'

/** A refusal from the core. Its details let a screen offer a next step, such as a merge. */
export class CallError extends Error {
  readonly failure: Failure

  constructor(failure: Failure) {
    super(say(failure.said))
    this.failure = failure
  }
}

export const isOverCap = (error: unknown): error is CallError =>
  error instanceof CallError && error.failure.details?.kind === 'principle-cap'

export const isCancelled = (error: unknown) =>
  error instanceof CallError && error.failure.said.code === 'error.cancelled'

export const explain = (error: unknown): string =>
  error instanceof CallError ? say(error.failure.said) : t('app.unexpected', { cause: causeOf(error) })

/** The calls that have run long enough to report progress, by id. */
export const useJobs = create<Record<string, Progress>>(() => ({}))

/** `null` takes the job off the screen. */
export function showJob(id: string, progress: Progress | null): void {
  const { [id]: shown, ...others } = useJobs.getState()
  if (progress) useJobs.setState({ [id]: progress })
  else if (shown) useJobs.setState(others, true)
}

/** The window makes these calls by itself, at any moment. */
const UPKEEP = new Set<CommandName>(['app.scan', 'community.refresh', 'fit.refresh', 'patrols.run'])

/** By id, when the person asked for it, if they did. */
const running = new Map<string, number | undefined>()

export const isAskedSince = (id: string, time: number): boolean => (running.get(id) ?? -1) >= time

listen((event) => {
  if (event.kind === 'progress' && running.has(event.id)) showJob(event.id, event.progress)
})

interface CallOptions {
  signal?: AbortSignal
  id?: string
  known?: string
  askedAt?: number
}

/** Resolves to `undefined` if the answer is still the `known` one. */
export async function callForJson(
  name: CommandName,
  input: unknown,
  { signal, id = crypto.randomUUID(), known, askedAt }: CallOptions,
): Promise<{ json: string; digest: string } | undefined> {
  running.set(id, askedAt)
  signal?.addEventListener('abort', () => void request('cancel', id))
  const reply = await request('call', { id, name, input, known })
  running.delete(id)
  showJob(id, null)
  if ('failure' in reply) throw new CallError(reply.failure)
  return 'json' in reply ? reply : undefined
}

/** Pass an `id` to follow this call's own progress in `useJobs`. */
export async function call<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
  signal?: AbortSignal,
  id?: string,
): Promise<CommandResult<Name>> {
  const askedAt = UPKEEP.has(name) ? undefined : performance.now()
  const reply = await callForJson(name, input, { signal, id, askedAt })
  return JSON.parse(reply?.json ?? 'null') as CommandResult<Name>
}
