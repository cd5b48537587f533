import { basename } from 'node:path'
import type { ReaderOptions } from '#core/foundation/clients/common/transcripts.ts'
import type { ClientWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { UsageEvent } from '#core/foundation/transcripts/event.ts'
import { LineFilter } from '#core/foundation/transcripts/lines.ts'
import {
  CHUNK_BYTES,
  decompressedChunks,
  isCompressed,
  OpenTranscript,
  type TranscriptFile,
} from '#core/foundation/transcripts/transcript-files.ts'
import type { Turn } from '#core/foundation/transcripts/turn.ts'

/** The start of a line, and what the reader knew there. It holds no words. */
export interface Position {
  offset: number
  session: string
}

export interface PlacedTurn {
  /** The client's own id, the same wherever the turn is copied. For a skill, it is the id of the usage event. */
  id: string
  turn: Turn
  /** Reading from `from` up to `to` gives the turn again. */
  from: Position
  to: number
  at: number
  cwd: string | null
}

export async function* bytesBetween(file: TranscriptFile, from: number, to: number): AsyncGenerator<Buffer> {
  if (isCompressed(file.path)) {
    let offset = 0
    for await (const chunk of decompressedChunks(file)) {
      yield chunk.subarray(Math.max(0, from - offset), to - offset)
      offset += chunk.length
      if (offset >= to) return
    }
    // Nothing is appended to a compressed file, so its last line is complete even without a line break.
    yield Buffer.from('\n')
    return
  }
  const open = new OpenTranscript({ ...file, size: Math.min(file.size, to) })
  try {
    yield* open.chunks(from, Buffer.allocUnsafe(Math.min(CHUNK_BYTES, file.size + 1)))
  } finally {
    open.close()
  }
}

/**
 * The turns in a part of a transcript, and where its last whole line ends. Only what a person typed is a person's turn.
 */
export async function readConversation(
  ctx: Context,
  client: ClientWith<'transcripts'>,
  file: TranscriptFile,
  start: Position,
  until: number,
): Promise<{ turns: PlacedTurn[]; end: Position }> {
  const format = await client.transcripts.load()
  const turns = new Map<string, PlacedTurn>()
  const starts = new Map<string, Position>()
  const reads = new Map<string, string | undefined>()
  let line = { from: start, to: start.offset }

  function note(key: string, id: string, turn?: Turn): void {
    const from = starts.get(key) ?? line.from
    starts.set(key, from)
    const { until: at = file.writtenAt, cwd = null } = reader.session
    if (turn) turns.set(key, { id, turn, from, to: line.to, at, cwd })
  }

  function emit({ id, kind, status, name, path }: UsageEvent): void {
    const key = `event ${id}`
    if (kind === 'interrupt') note(key, id, { kind })
    else if (kind === 'edit') {
      // An agent that reads a skill in order to edit it is not using it.
      for (const [read, folder] of reads) if (folder === path) turns.delete(read)
    } else if (status === 'failed') turns.delete(key)
    else if (status === 'ok' || kind === 'mcp') {
      if (kind === 'read') reads.set(key, path)
      note(key, id, { kind: 'skill', name: name ?? basename(path ?? '') })
    }
  }

  const options: ReaderOptions = {
    home: ctx.paths.home,
    file,
    transcript: basename(file.path),
    emit,
    onPrompt: ({ id, text }) => note(`prompt ${id}`, id, { kind: 'person', text }),
    onTurn: (id, turn) => note(`step ${id}`, id, turn),
  }
  const reader = format.reader(options, start.session)
  const here = (offset: number) => ({
    offset: start.offset + offset,
    session: JSON.stringify(reader.session),
  })
  const lines = new LineFilter(format.turnNeedles, (bytes, offset) => {
    line = { from: here(offset), to: start.offset + offset + bytes.length + 1 }
    reader.read(bytes)
  })
  for await (const chunk of bytesBetween(file, start.offset, until)) {
    lines.push(chunk)
    await ctx.job.step('transcripts', start.offset + lines.consumed, file.size)
  }
  return { turns: [...turns.values()], end: here(lines.consumed) }
}
