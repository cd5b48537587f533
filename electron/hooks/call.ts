import { HOOKS } from '#core/foundation/clients/all-hooks.ts'
import type { HookMoment } from '#core/foundation/clients/common/hooks.ts'
import { homeOf, pathsAt, type Paths } from '#core/foundation/disk/paths.ts'
import { parseFields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import { mayHoldUse } from '#core/services/usage/hook-events.ts'
import type { Attempt } from '#core/features/agents/attempts.ts'
import { failureIn, type Failure } from '#core/features/agents/card-moments.ts'
import { mayConcernSkill } from '#core/features/agents/concerns-skill.ts'
import { attemptsOf, momentOf, subjectOf, withPosixCommand } from './events.ts'

export interface HookPlace {
  /** The tool whose settings the hook is in. */
  registeredFor: string
  paths: Paths
  programs: string
}

export const placeOf = (registeredFor: string, programs: string): HookPlace => ({
  registeredFor,
  paths: pathsAt(homeOf(process.env), process.env.SKILLS_MANAGER_HOME || undefined),
  programs,
})

export interface HookCall extends HookPlace {
  event: string
  moment: HookMoment
  payload: Fields
  attempts: Attempt[]
  failure: Failure | undefined
  /** An agent may have written a card, or be about to delete a worktree that holds one. */
  mayLoseCards: boolean
  /** The files that the call has just written, if one may be a card. */
  written: string[]
}

/** What a client sent to its hook, unless it is of no concern to us. */
export async function callIn(input: Uint8Array, place: HookPlace): Promise<HookCall | undefined> {
  const { registeredFor, paths } = place
  // PowerShell puts a byte order mark in front, which the decoder drops.
  const sent = parseFields(new TextDecoder().decode(input))
  const { reword, loads } = HOOKS.get(registeredFor) ?? {}
  const given = reword?.(sent, { env: process.env, paths }) ?? sent
  const payload = await withPosixCommand(given)
  const event = text(payload.hook_event_name) ?? ''
  const moment = momentOf(event)
  const attempts =
    moment === 'beforeTool'
      ? attemptsOf(payload, paths.home).filter((each) => mayConcernSkill(paths, each))
      : []
  const isAboutTool = moment === 'beforeTool' || moment === 'use'
  const failure = moment === 'use' ? failureIn(registeredFor, given) : undefined
  const mayLoseCards =
    moment === 'stop' ||
    (moment === 'use' ? /\blesson-/i : /worktree\s+remove|\brm\s.*worktrees/).test(subjectOf(payload))
  const written =
    moment === 'use' && mayLoseCards
      ? attemptsOf(payload, paths.home).flatMap((each) => (each.kind === 'write' ? each.path : []))
      : []
  const matters = (): boolean =>
    mayLoseCards ||
    attempts.length > 0 ||
    failure !== undefined ||
    mayHoldUse(registeredFor, payload) ||
    Boolean(loads?.(payload, paths.home).length)
  if (!moment || (isAboutTool && !matters())) return undefined
  return { ...place, event, moment, payload, attempts, failure, mayLoseCards, written }
}
