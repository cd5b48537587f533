import { fileURLToPath } from 'node:url'
import { argvAccess, shellAccess } from '#core/foundation/shell/access.ts'
import { MAX_SCRIPT_LENGTH } from '#core/foundation/shell/commands.ts'
import type { Moment, UsageEvent } from '#core/foundation/transcripts/event.ts'
import {
  fields,
  list,
  parseFields,
  text,
  textsOf,
  time,
  type Fields,
} from '#core/foundation/transcripts/json.ts'
import {
  accessEvents,
  saysReadFailed,
  fileAccess,
  patchAccess,
  type Access,
  type Place,
} from '#core/foundation/transcripts/skill-files.ts'
import { LOAD_TOOL, mcpLoadEvents } from '../common/mcp-load.ts'
import { SKILL_FILE_NEEDLES, type TranscriptFormat, Reader, type Session } from '../common/transcripts.ts'

interface CodexSession extends Session {
  turn?: string
  subagent?: boolean
  /** A program started it, and no person. */
  headless?: boolean
  /** Records below this ordinal are a copy of the parent's history. */
  firstOwnOrdinal?: number
  /** This turn's direct shell reads, which may yet fail. */
  calls: { id: string; events: UsageEvent[] }[]
}

const TYPED_SKILL = /^<skill>\s*<name>([^<\n]+)<\/name>\s*<path>([^<\n]+)<\/path>/
const SCRIPTED_COMMAND = /\bcmd["']?\s*:\s*("(?:[^"\\]|\\.)*")/g
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)$|"metadata":\{"exit_code":(-?\d+)/m
const PATCHED_FILE = /\*\*\* (?:Add|Update|Delete) File: ([^\n]+)/
const AFTER_EDITOR_CONTEXT = '## My request for Codex:'
const SHELL_TOOLS = new Set(['exec_command', 'shell', 'shell_command'])

// Each session opens with a long list of every SKILL.md, which is not worth parsing.
const SKILL_LISTING = Buffer.from('"role":"developer"')
const HEAD_BYTES = 300

function folderOf(cwd: string | undefined): string | undefined {
  try {
    return cwd?.startsWith('file:') ? fileURLToPath(cwd) : cwd
  } catch {
    return undefined
  }
}

function commandAccess(command: unknown, place: Place): Access[] {
  if (typeof command === 'string') return shellAccess(command, place)
  return argvAccess(
    list(command).map((word) => text(word) ?? ''),
    place,
  )
}

/** A command as it was written, without the shell that was started for it. */
function scriptOf(command: unknown): string | undefined {
  if (typeof command === 'string') return command
  const words = list(command).map((word) => text(word) ?? '')
  return words.length === 3 && /^-(?:l?c|Command)$/.test(words[1] ?? '') ? words[2] : words.join(' ')
}

/** The result of a direct call, in versions that write no item for it. */
function resultIn(answer: string): { failed: boolean; output: string } | undefined {
  const [, code, olderCode] = EXIT_CODE.exec(answer) ?? []
  if (code === undefined && olderCode === undefined) return undefined
  const output = code ? answer.replace(/^[^]*?\nOutput:\n/, '') : (text(parseFields(answer).output) ?? '')
  return { failed: (code ?? olderCode) !== '0', output }
}

/** The edits in a patch, or in a script that calls the tools. A refused one leaves no other record. */
function scriptedEdits(script: string, place: Place): Access[] {
  const commands = [...script.slice(0, MAX_SCRIPT_LENGTH).matchAll(SCRIPTED_COMMAND)].map(
    ([, literal]) => parseFields(`{"cmd":${literal}}`).cmd,
  )
  return [
    ...patchAccess(script, place),
    ...commands.flatMap((command) => commandAccess(command, place)),
  ].filter(({ kind }) => kind === 'edit')
}

class CodexReader extends Reader<CodexSession> {
  protected newSession(): CodexSession {
    return { calls: [] }
  }

  read(line: Buffer): void {
    if (line.subarray(0, HEAD_BYTES).includes(SKILL_LISTING)) return
    const { type, ordinal, timestamp, payload: content } = parseFields(line)
    const { session } = this
    const at = time(timestamp)
    if (at === undefined || (typeof ordinal === 'number' && ordinal < (session.firstOwnOrdinal ?? 0))) return
    const payload = fields(content)
    const moment = { turn: session.turn ?? this.options.transcript, cwd: session.cwd, at }

    if (type === 'session_meta') this.#readHeader(payload, at)
    else if (type === 'turn_context') this.#startTurn(payload, at)
    else if (type === 'response_item') this.#readResponse(payload, moment)
    else if (payload.type === 'item_completed') this.#readItem(fields(payload.item), moment)
    // A subagent is stopped by its parent. If the person stopped both, the parent's file says so.
    else if (payload.type === 'turn_aborted' && payload.reason === 'interrupted' && !session.subagent) {
      const turn = text(payload.turn_id) ?? moment.turn
      this.options.emit({ ...moment, turn, id: `${turn}:interrupt`, kind: 'interrupt', status: 'ok' })
    }
  }

  #readHeader(payload: Fields, at: number): void {
    const { session } = this
    if (session.since !== undefined) return
    const start = payload.subagent_history_start_ordinal
    this.noteRecord(at)
    session.cwd = text(payload.cwd)
    session.subagent = fields(payload.source).subagent !== undefined
    session.headless = payload.source === 'exec' || payload.source === 'mcp'
    session.firstOwnOrdinal = typeof start === 'number' ? start : undefined
  }

  #startTurn(payload: Fields, at: number): void {
    const { session } = this
    this.noteRecord(at)
    // A subagent works within the turn of the person who set it going.
    const root = session.subagent ? text(payload.root_turn_id) : undefined
    session.turn = root ?? text(payload.turn_id) ?? String(at)
    session.cwd = text(payload.cwd) ?? session.cwd
    session.calls = []
  }

  #emit(events: UsageEvent[]): void {
    for (const event of events) this.options.emit(event)
  }

  #readResponse(payload: Fields, moment: Moment): void {
    const id = text(payload.call_id)
    if (payload.type === 'message' && payload.role === 'user') {
      this.#readTyped(payload, moment)
      this.#readPrompt(payload, moment)
    } else if (payload.type === 'message' && payload.role === 'assistant') {
      this.noteAgentText(text(payload.id) ?? `said:${moment.at}`, textsOf(payload.content))
    } else if (id === undefined) return
    else if (payload.type === 'custom_tool_call') {
      if (payload.name === 'apply_patch') this.noteEdit(id, PATCHED_FILE.exec(text(payload.input) ?? '')?.[1])
      this.#emit(accessEvents(id, scriptedEdits(text(payload.input) ?? '', this.place()), moment))
    } else if (payload.type === 'function_call') this.#readCall(id, payload, moment)
    else if (payload.type === 'function_call_output') {
      const output = textsOf(payload.output).join('\n')
      if (this.running.has(id)) this.endRun(id, resultIn(output))
      const reads = this.session.calls.find((call) => call.id === id)?.events ?? []
      this.#emit(
        reads.filter((read) => saysReadFailed(read, output)).map((read) => ({ ...read, status: 'failed' })),
      )
    }
  }

  /** The client's own context comes as user messages too. Newer versions say which parts the user wrote. */
  #readPrompt(payload: Fields, moment: Moment): void {
    if (this.session.subagent || this.session.headless) return
    const about = fields(payload.internal_chat_message_metadata_passthrough)
    const kinds = list(about.content_item_kinds)
    const parts = list(payload.content).filter((_, at) => (kinds[at] ?? 'user.text') === 'user.text')
    const typed = textsOf(parts).filter((part) => !part.startsWith('# AGENTS.md instructions'))
    this.notePrompt({
      ...moment,
      turn: text(about.turn_id) ?? moment.turn,
      id: text(payload.id) ?? `${this.options.transcript}:${moment.at}`,
      text: typed.join('\n').split(AFTER_EDITOR_CONTEXT).at(-1) ?? '',
    })
  }

  #readTyped(payload: Fields, moment: Moment): void {
    for (const part of textsOf(payload.content)) {
      const [, name, file = ''] = TYPED_SKILL.exec(part) ?? []
      if (name === undefined) continue
      const path = fileAccess('read', file, this.place())[0]?.path
      const id = `${text(payload.id) ?? moment.turn}:${name}`
      this.options.emit({ ...moment, id, kind: 'user', status: 'ok', name, path })
    }
  }

  /** The finished item of a direct call has the call's id, so the two forms make one event. */
  #readCall(id: string, payload: Fields, moment: Moment): void {
    const input = parseFields(text(payload.arguments) ?? '')
    const place = this.place(text(input.workdir))
    if (payload.name === 'apply_patch') {
      this.noteEdit(id, PATCHED_FILE.exec(text(input.input) ?? '')?.[1])
      this.#emit(accessEvents(id, patchAccess(text(input.input) ?? '', place), moment))
    } else if (SHELL_TOOLS.has(text(payload.name) ?? '')) {
      this.startRun(id, scriptOf(input.cmd ?? input.command))
      const events = accessEvents(id, commandAccess(input.cmd ?? input.command, place), moment)
      this.#emit(events)
      const reads = events.filter(({ kind }) => kind === 'read')
      if (reads.length > 0) this.session.calls.push({ id, events: reads })
    }
  }

  #readItem(item: Fields, moment: Moment): void {
    const id = text(item.id)
    if (id === undefined) return
    const place = this.place(folderOf(text(item.cwd)))
    if (item.type === 'FileChange') {
      this.noteEdit(id, Object.keys(fields(item.changes))[0])
      const edits = Object.keys(fields(item.changes)).flatMap((file) => fileAccess('edit', file, place))
      this.#emit(accessEvents(id, edits, moment))
    }
    if (item.type === 'McpToolCall' && item.status === 'completed' && fields(item.result).isError !== true) {
      const tool = `${text(item.server)}/${text(item.tool)}`
      this.#emit(mcpLoadEvents({ id, tool, input: fields(item.arguments) }, moment))
    }
    if (item.type === 'CommandExecution') this.#readCommand(id, item, place, moment)
  }

  #readCommand(id: string, item: Fields, place: Place, moment: Moment): void {
    const parts = list(item.parsed_cmd).map(fields)
    const found = commandAccess(item.command, place)
    const reported = parts.flatMap(({ type, path }) =>
      type === 'read' ? fileAccess('read', text(path) ?? '', place) : [],
    )
    const output = text(item.aggregated_output) ?? ''
    const ran = item.status !== 'declined' && typeof item.exit_code === 'number'
    this.startRun(id, scriptOf(item.command))
    this.endRun(id, ran ? { failed: item.exit_code !== 0, output } : undefined)
    // The exit code of a longer command may come from any part of it, so there the output decides.
    const onlyRead = parts.length === 1 && reported.length === 1
    const refused = item.status === 'declined' || (item.status === 'failed' && onlyRead)
    for (const event of accessEvents(id, found.length > 0 ? found : reported, moment)) {
      const failed = event.kind === 'read' && (refused || saysReadFailed(event, output))
      this.options.emit(failed ? { ...event, status: 'failed' } : event)
    }
  }
}

export const format: TranscriptFormat = {
  needles: ['"type":"turn_', '"type":"session_meta"', LOAD_TOOL, ...SKILL_FILE_NEEDLES],
  promptNeedles: ['"role":"user"'],
  turnNeedles: ['"type":"turn_', '"type":"session_meta"', '"response_item"', '"item_completed"'],
  reader: (options, saved) => new CodexReader(options, saved),
}
