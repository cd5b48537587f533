import { readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { isReadable, peekFolder, selfAndParents } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { shellAccess } from '#core/foundation/shell/access.ts'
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
  absolutePath,
  accessEvents,
  saysReadFailed,
  fileAccess,
} from '#core/foundation/transcripts/skill-files.ts'
import { fileAt, searchTranscript } from '#core/foundation/transcripts/transcript-files.ts'
import { skillName } from '../common/hooks.ts'
import { LOAD_TOOL, mcpLoadEvents } from '../common/mcp-load.ts'
import {
  SKILL_FILE_NEEDLES,
  type Call,
  type TranscriptFormat,
  Reader,
  type ReaderOptions,
  type Session,
} from '../common/transcripts.ts'
import { TRANSCRIPT_SUBFOLDER } from './folders.ts'

interface GeminiSession extends Session {
  turn?: string
  /** In a subagent's transcript, once it has been looked up. */
  parentTurn?: string
}

const USER_RECORD = '"type":"user"'
const SHELL_TOOL = 'run_shell_command'
const FILE_TOOLS = new Map<string, 'read' | 'edit'>([
  ['read_file', 'read'],
  ['write_file', 'edit'],
  ['replace', 'edit'],
])
const FAILED = /^Exit Code: -?[1-9]/m
const LOADED_FROM = /Resources loaded from `([^`\n]+)`/

// Tool results come back as user records, and are most of a transcript's bytes.
const TOOL_RESULT = Buffer.from('"type":"user","content":[{"functionResponse"')
const HEAD_BYTES = 200
const MAX_MARKER_BYTES = 4096
const MAX_LOG_BYTES = 100_000_000

/** Records name no working folder. A file beside `chats/` does, and a subagent's transcript lies one level down. */
function projectOf(transcript: string): string | undefined {
  const marker = selfAndParents(transcript)
    .drop(2)
    .take(2)
    .map((folder) => join(folder, '.project_root'))
    .find((path) => isReadable(path) && (fileAt(path)?.size ?? Infinity) <= MAX_MARKER_BYTES)
  return marker && text(readFileSync(marker, 'utf8').trim())
}

const isToolResult = (line: Buffer): boolean => line.subarray(0, HEAD_BYTES).includes(TOOL_RESULT)

const isPrompt = (record: Fields): boolean =>
  record.type === 'user' && !list(record.content).some((part) => 'functionResponse' in fields(part))

/**
 * The prompt that a subagent worked on: its parent's last one before `at`. Its transcript is in a folder named after
 * the parent's session, and the name of the parent's ends with the start of that id.
 */
function parentTurnOf(transcript: string, at: number): string | undefined {
  const [session, chats] = [basename(dirname(transcript)), dirname(dirname(transcript))]
  let latest: { id: string | undefined; at: number } | undefined
  const notePrompt = (line: Buffer): void => {
    const record = isToolResult(line) ? {} : parseFields(line)
    const sent = time(record.timestamp) ?? Infinity
    if (isPrompt(record) && sent <= at && sent >= (latest?.at ?? 0))
      latest = { id: text(record.id), at: sent }
  }
  for (const { name } of peekFolder(chats))
    if (name.endsWith(`-${session.slice(0, 8)}.jsonl`))
      searchTranscript(join(chats, name), [USER_RECORD], notePrompt)
  return latest?.id
}

class GeminiReader extends Reader<GeminiSession> {
  #log: Buffer | undefined

  constructor(options: ReaderOptions, saved: string) {
    super(options, saved)
    this.session.cwd ??= projectOf(options.file.path)
  }

  protected newSession(): GeminiSession {
    return {}
  }

  read(line: Buffer): void {
    if (isToolResult(line)) return
    const record = parseFields(line)
    const { session } = this
    const [id, at] = [text(record.id), time(record.timestamp)]
    if (id === undefined || at === undefined) return
    this.noteRecord(at)
    const moment = { turn: session.turn ?? this.options.transcript, cwd: session.cwd, at }

    if (isPrompt(record)) {
      session.turn = id
      // The later parts hold the files that the prompt names, and what hooks added.
      const [typed = ''] = textsOf(record.displayContent ?? record.content)
      if (this.options.onPrompt && !this.#isSubagent && this.#wasTyped(typed))
        this.notePrompt({ ...moment, turn: id, id, text: typed })
    } else if (record.type === 'info' && textsOf(record.content)[0] === 'Request cancelled.') {
      this.#emit({ ...moment, id, kind: 'interrupt', status: 'ok' })
    } else if (record.type === 'gemini') {
      this.noteAgentText(id, textsOf(record.content))
      for (const call of list(record.toolCalls).map(fields)) this.#readCall(id, call, moment)
    }
  }

  /**
   * A headless run's transcript looks like any other, but only the interactive client writes `logs.json`. The words
   * are looked for too, since a resumed conversation may be logged under another id.
   */
  #wasTyped(prompt: string): boolean {
    const { path } = this.options.file
    this.#log ??= bytesIfAny(join(dirname(dirname(path)), 'logs.json'), MAX_LOG_BYTES) ?? Buffer.alloc(0)
    const idStart = basename(path, '.jsonl').slice(-8)
    return (
      this.#log.includes(`"sessionId": "${idStart}`) ||
      this.#log.includes(`"message": ${JSON.stringify(prompt.trim())}`)
    )
  }

  get #isSubagent(): boolean {
    return basename(dirname(this.options.file.path)) !== TRANSCRIPT_SUBFOLDER
  }

  /** A subagent works within its parent's turn. */
  #emit(event: UsageEvent): void {
    const { session } = this
    const { file, emit } = this.options
    if (this.#isSubagent)
      session.parentTurn ??= parentTurnOf(file.path, session.since ?? event.at) ?? event.turn
    emit({ ...event, turn: session.parentTurn ?? event.turn })
  }

  #eventsOf(call: Call, shown: string, moment: Moment): UsageEvent[] {
    const { id, tool, input } = call
    const place = this.place()
    const kind = FILE_TOOLS.get(tool)
    if (kind) return accessEvents(id, fileAccess(kind, text(input.file_path) ?? '', place), moment)
    if (tool === SHELL_TOOL)
      return accessEvents(
        id,
        shellAccess(text(input.command) ?? '', this.place(text(input.dir_path))),
        moment,
      )
    if (tool !== 'activate_skill') return mcpLoadEvents(call, moment)
    const name = skillName(input.name)
    const folder = LOADED_FROM.exec(shown)?.[1]
    return name
      ? [{ ...moment, id, kind: 'model', status: 'ok', name, path: folder && absolutePath(folder, place) }]
      : []
  }

  /** A command that ran has the status `success`, whatever its exit code. */
  #noteCall({ id, tool, input }: Call, record: Fields): void {
    if (record.status !== 'success') return
    if (FILE_TOOLS.get(tool) === 'edit') this.noteEdit(id, text(input.file_path))
    if (tool !== SHELL_TOOL || input.is_background === true) return
    const answer = text(fields(fields(fields(list(record.result)[0]).functionResponse).response).output) ?? ''
    this.startRun(id, text(input.command))
    this.endRun(id, { failed: FAILED.test(answer), output: text(record.resultDisplay) ?? answer })
  }

  /** A call is written again at each change of status, so only its last record says whether it loaded. */
  #readCall(recordId: string, record: Fields, moment: Moment): void {
    const [id, tool] = [text(record.id), text(record.name)]
    if (id === undefined || tool === undefined) return
    const call = { id: `${recordId}:${id}`, tool, input: fields(record.args) }
    const shown = text(record.resultDisplay) ?? ''
    if (this.options.onTurn) this.#noteCall(call, record)
    const at = time(record.timestamp) ?? moment.at
    for (const event of this.#eventsOf(call, shown, { ...moment, at })) {
      const failed = record.status === 'error' || (tool === SHELL_TOOL && saysReadFailed(event, shown))
      if (event.kind === 'edit' || (record.status === 'success' && !failed)) this.#emit(event)
      else if (failed && event.kind !== 'mcp') this.#emit({ ...event, status: 'failed' })
    }
  }
}

export const format: TranscriptFormat = {
  needles: [USER_RECORD, '"type":"info"', '"activate_skill"', LOAD_TOOL, ...SKILL_FILE_NEEDLES],
  turnNeedles: [USER_RECORD, '"type":"info"', '"type":"gemini"'],
  reader: (options, saved) => new GeminiReader(options, saved),
}
