import { describe, message, type Message, type MessageCode, type MessageParams } from './messages.ts'

/** Facts that let a front end offer a way forward. */
export type RefusalDetails =
  /** `merged` holds conflict markers unless it is `clean`. Save it again with `current` as the base. */
  | { kind: 'merge'; current: string; merged: string; clean: boolean }
  | { kind: 'principle-cap'; principles: string[] }

/** An expected "no": its message names the cause, and nothing was changed. */
export class Refusal extends Error {
  readonly said: Message
  readonly details: RefusalDetails | undefined

  constructor(code: MessageCode, params: MessageParams = {}, details?: RefusalDetails) {
    super(describe(message(code, params)))
    this.name = 'Refusal'
    this.said = message(code, params)
    this.details = details
  }
}

/** An error in a form that crosses process boundaries. */
export interface Failure {
  said: Message
  details?: RefusalDetails
}

export const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

const SYSTEM_ERRORS: Record<string, MessageCode> = {
  EACCES: 'error.notAllowed',
  EPERM: 'error.notAllowed',
  EROFS: 'error.notAllowed',
  ENOSPC: 'error.diskFull',
  SQLITE_FULL: 'error.diskFull',
}

export function toFailure(error: unknown): Failure {
  if (error instanceof Refusal) return { said: error.said, details: error.details }
  const { code, path } = (error ?? {}) as { code?: string; path?: string }
  const known = SYSTEM_ERRORS[code ?? '']
  if (known) return { said: message(known, { path: path ?? causeOf(error) }) }
  return { said: message('error.unexpected', { cause: causeOf(error) }) }
}
