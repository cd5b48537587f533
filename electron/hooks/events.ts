import type { HookMoment, Hooks } from '#core/foundation/clients/common/hooks.ts'
import { HOOKS } from '#core/foundation/clients/all-hooks.ts'
import { mayBeForWindows } from '#core/foundation/shell/windows-signs.ts'
import { fields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import { absolutePath } from '#core/foundation/transcripts/skill-files.ts'
import { attemptsInPatch, attemptsInScript, writesOf, type Attempt } from '#core/features/agents/attempts.ts'

const ALL_HOOKS = [...HOOKS.values()]

// A client may run another's hooks under either's names, so every client's names count.
export const momentOf = (event: string): HookMoment | undefined =>
  ALL_HOOKS.find(({ moments }) => Object.hasOwn(moments, event))?.moments[event]

const isToolFor = (kind: keyof Hooks['tools'], name: string): boolean =>
  ALL_HOOKS.some(({ tools }) => tools[kind]?.includes(name))

/** The client that sent the payload, which need not be the one whose settings the hook is in. */
export const senderOf = (payload: Fields, registeredFor: string): string =>
  HOOKS.entries().find(([, { isSender }]) => isSender?.(payload))?.[0] ?? registeredFor

export const folderOf = (payload: Fields): string | undefined =>
  text(payload.cwd) ?? ALL_HOOKS.map(({ workingFolder }) => workingFolder?.(payload)).find(Boolean)

export const conversationOf = (payload: Fields): string | undefined =>
  text(payload.session_id) ?? text(payload.conversation_id)

/** The payload, with a command for PowerShell or cmd translated into the POSIX one that touches the same files. */
export async function withPosixCommand(payload: Fields): Promise<Fields> {
  const input = fields(payload.tool_input)
  const command = text(input.command) ?? ''
  if (!isToolFor('shell', text(payload.tool_name) ?? '') || !mayBeForWindows(command)) return payload
  const { asPosixScript } = await import('#core/foundation/shell/windows-translate.ts')
  return { ...payload, tool_input: { ...input, command: asPosixScript(command) } }
}

/** The file that a call edits, or else its script or patch. */
export function subjectOf(payload: Fields): string {
  const input = fields(payload.tool_input)
  const isEdit = isToolFor('edit', text(payload.tool_name) ?? '')
  return (isEdit ? (text(input.file_path) ?? text(input.path)) : text(input.command)) ?? ''
}

/** What a tool call is about to write, remove or approve. */
export function attemptsOf(payload: Fields, home: string): Attempt[] {
  const input = fields(payload.tool_input)
  const tool = text(payload.tool_name) ?? ''
  const workingFolder =
    text(input.workdir) || text(input.working_directory) || text(input.dir_path) || text(input.cwd) || '.'
  const place = { home, cwd: absolutePath(workingFolder, { home, cwd: folderOf(payload) }) }
  const subject = subjectOf(payload)
  if (isToolFor('edit', tool)) return writesOf(subject ? [subject] : [], place)
  if (isToolFor('patch', tool)) return attemptsInPatch(subject, place)
  return isToolFor('shell', tool) ? attemptsInScript(subject, place) : []
}
