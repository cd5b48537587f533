// Cursor documents no format. Its records have no ids, times or tool results.
import { basename, dirname, join, parse } from 'node:path'
import { isFolder, peekFolder, selfAndParents } from '#core/foundation/disk/locate.ts'
import { shellAccess } from '#core/foundation/shell/access.ts'
import type { Moment, UsageEvent } from '#core/foundation/transcripts/event.ts'
import { fields, list, parseFields, text, textsOf, type Fields } from '#core/foundation/transcripts/json.ts'
import {
  absolutePath,
  accessEvents,
  fileAccess,
  patchAccess,
  type Access,
} from '#core/foundation/transcripts/skill-files.ts'
import { LOAD_TOOL, mcpLoadEvents } from '../common/mcp-load.ts'
import {
  noteRecord,
  SKILL_FILE_NEEDLES,
  type TranscriptFormat,
  type Reader,
  type ReaderOptions,
  type Session,
} from '../common/transcripts.ts'
import { TRANSCRIPT_SUBFOLDER } from './folders.ts'

interface CursorSession extends Session {
  /** An event's id is its turn's number and what it did, so reading a file again gives the same ids. */
  turns: number
}

const READ_TOOLS = new Set(['Read', 'ReadFile'])
const EDIT_TOOLS = new Set(['Write', 'StrReplace', 'Edit', 'MultiEdit', 'Delete'])
const ATTACHED_SKILL = /^Skill Name: ([^\r\n]{1,128})\r?\nPath: ([^\r\n]+)/gm

const slugOf = (path: string): string => path.replaceAll(/[^a-z0-9]+/gi, '-').replaceAll(/^-|-$/g, '')

/** A project's folder is named after its path with dashes for all else, so only the disk can say which path. */
function findBySlug(folder: string, slug: string): string | undefined {
  if (slug === '') return folder
  for (const { name } of peekFolder(folder)) {
    const [part, path] = [slugOf(name), join(folder, name)]
    const fits = part !== '' && `${slug}-`.startsWith(`${part}-`) && isFolder(path)
    const found = fits ? findBySlug(path, slug.slice(part.length + 1)) : undefined
    if (found !== undefined) return found
  }
  return undefined
}

function projectOf(transcript: string, home: string): string | undefined {
  const folder =
    selfAndParents(transcript).find((path) => basename(path) === TRANSCRIPT_SUBFOLDER) ?? transcript
  const slug = slugOf(basename(dirname(folder)))
  // Windows may write the drive letter in either case.
  const start = [home, parse(home).root].find(
    (path) => slugOf(path) === '' || `${slug}-`.toLowerCase().startsWith(`${slugOf(path)}-`.toLowerCase()),
  )
  if (start === undefined || slug === '') return undefined
  return findBySlug(start, slug.slice(slugOf(start).length).replace(/^-/, ''))
}

class CursorReader implements Reader {
  readonly session: CursorSession
  readonly #options: ReaderOptions

  constructor(options: ReaderOptions, saved: string) {
    this.#options = options
    this.session = saved
      ? (JSON.parse(saved) as CursorSession)
      : { turns: 0, cwd: projectOf(options.file.path, options.home) }
    noteRecord(this.session, options.file.writtenAt)
  }

  read(line: Buffer): void {
    const record = parseFields(line)
    const { session } = this
    const { transcript, file } = this.#options
    if (record.role === 'user') session.turns++
    const moment = { turn: `${transcript}:${session.turns}`, cwd: session.cwd, at: file.writtenAt }
    for (const event of this.#eventsOf(record, moment)) {
      const subject = event.path ?? event.name ?? ''
      this.#options.emit({ ...event, id: `${moment.turn}:${event.kind}:${subject}` })
    }
  }

  #eventsOf(record: Fields, moment: Moment): Omit<UsageEvent, 'id'>[] {
    const { content } = fields(record.message)
    if (record.role === 'user') return textsOf(content).flatMap((said) => this.#attached(said, moment))
    if (record.role === 'assistant') {
      const calls = list(content)
        .map(fields)
        .filter(({ type }) => type === 'tool_use')
      return calls.flatMap((call) => this.#called(text(call.name) ?? '', call.input, moment))
    }
    const aborted = record.status === 'aborted' || /^User aborted/i.test(text(record.error) ?? '')
    return record.type === 'turn_ended' && aborted ? [{ ...moment, kind: 'interrupt', status: 'ok' }] : []
  }

  #attached(said: string, moment: Moment): Omit<UsageEvent, 'id'>[] {
    const start = said.indexOf('<manually_attached_skills>')
    if (start < 0) return []
    const [block = ''] = said.slice(start).split('</manually_attached_skills>', 1)
    const place = { home: this.#options.home, cwd: moment.cwd }
    return [...block.matchAll(ATTACHED_SKILL)].flatMap(([, name, file = '']) =>
      fileAccess('read', file.trim(), place).map(({ path }) => ({
        ...moment,
        kind: 'user',
        status: 'ok',
        name,
        path,
      })),
    )
  }

  #accessOf(tool: string, given: unknown, cwd: string | undefined): Access[] {
    const input = fields(given)
    const place = { home: this.#options.home, cwd }
    if (tool === 'ApplyPatch') return patchAccess(text(given) ?? text(input.patch) ?? '', place)
    if (tool === 'Shell') {
      const folder = absolutePath(text(input.working_directory) ?? '.', place)
      return shellAccess(text(input.command) ?? '', { ...place, cwd: folder })
    }
    if (!READ_TOOLS.has(tool) && !EDIT_TOOLS.has(tool)) return []
    return fileAccess(READ_TOOLS.has(tool) ? 'read' : 'edit', text(input.path) ?? '', place)
  }

  #called(tool: string, given: unknown, moment: Moment): UsageEvent[] {
    if (tool !== 'CallMcpTool') return accessEvents('', this.#accessOf(tool, given, moment.cwd), moment)
    const { server, toolName, arguments: input } = fields(given)
    const call = { id: '', tool: `${text(server)}/${text(toolName)}`, input: fields(input) }
    // Only our server can say whether the load was refused.
    return mcpLoadEvents(call, moment).map((event) => ({ ...event, status: 'unconfirmed' }))
  }
}

export const format: TranscriptFormat = {
  needles: ['"role":"user"', '"turn_ended"', LOAD_TOOL, ...SKILL_FILE_NEEDLES],
  reader: (options, saved) => new CursorReader(options, saved),
}
