// What a transcript says of a conversation: its prompts, what it loaded, and the list of skills that the model got.
import { basename } from 'node:path'
import type { ClientWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Prompt, UsageEvent } from '#core/foundation/transcripts/event.ts'
import { parseFields, time } from '#core/foundation/transcripts/json.ts'
import { LineFilter } from '#core/foundation/transcripts/lines.ts'
import type { TranscriptFile } from '#core/foundation/transcripts/transcript-files.ts'
import { bytesBetween } from '#core/services/usage/conversation.ts'

/** A client writes the list a moment after the prompt that it goes with. */
const LIST_DELAY_MS = 5000

export interface PastConversation {
  prompts: Map<string, Prompt>
  events: UsageEvent[]
  /** Descriptions by name, empty for a name alone. `undefined` if the transcript has no list by then. */
  listAt: (at: number) => Map<string, string> | undefined
}

export async function lookBack(
  ctx: Context,
  client: ClientWith<'transcripts'>,
  file: TranscriptFile,
): Promise<PastConversation> {
  const format = await client.transcripts.load()
  const inTranscript = client.listing?.inTranscript
  const prompts = new Map<string, Prompt>()
  const events: UsageEvent[] = []
  const lists: { at: number; isWhole: boolean; entries: [string, string][] }[] = []
  const reader = format.reader(
    {
      home: ctx.paths.home,
      file,
      transcript: basename(file.path),
      emit: (event) => events.push(event),
      onPrompt: (prompt) => prompts.set(prompt.id, prompt),
    },
    '',
  )
  const needles = [...format.needles, ...(format.promptNeedles ?? [])]
  const lines = new LineFilter(inTranscript ? [...needles, inTranscript.needle] : needles, (line) => {
    reader.read(line)
    if (!inTranscript || !line.includes(inTranscript.needle)) return
    const record = parseFields(line)
    const entries = inTranscript.entries(record)
    if (entries.length > 0)
      lists.push({ at: time(record.timestamp) ?? 0, isWhole: !!inTranscript.read(record), entries })
  })
  for await (const chunk of bytesBetween(file, 0, Infinity)) {
    lines.push(chunk)
    await ctx.job.step('transcripts', lines.consumed, file.size)
  }
  return {
    prompts,
    events,
    listAt(at) {
      // A later list may hold only what is new.
      const sent = lists.filter((list) => list.at <= at + LIST_DELAY_MS)
      const start = sent.findLastIndex(({ isWhole }) => isWhole)
      return start >= 0 ? new Map(sent.slice(start).flatMap(({ entries }) => entries)) : undefined
    },
  }
}
