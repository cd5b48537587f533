import { closeSync, openSync, readSync } from 'node:fs'
import { basename } from 'node:path'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import { fields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import { LineFilter } from '#core/foundation/transcripts/lines.ts'
import { Dictionary } from '#core/services/dictionary/dictionary.ts'
import { readQuery } from '#core/services/matcher/query.ts'

const TAIL_BYTES = 512_000

/** The last thing that a person typed, from the end of the transcript. It is used once and never stored. */
async function lastPrompt(ctx: LightContext, tool: string, path: string | undefined): Promise<string> {
  const stats = path === undefined ? undefined : targetAt(path)
  if (!path || !stats?.isFile() || !readSettings(ctx).readPrompts) return ''
  const format = await findClient(tool)?.transcripts?.load()
  if (!format) return ''
  const tail = Buffer.alloc(Math.min(stats.size, TAIL_BYTES))
  const descriptor = openSync(path, 'r')
  try {
    readSync(descriptor, tail, 0, tail.length, stats.size - tail.length)
  } finally {
    closeSync(descriptor)
  }
  let last = ''
  const file = { path, size: stats.size, changedAt: stats.ctimeMs, writtenAt: stats.mtimeMs }
  const reader = format.reader(
    {
      home: ctx.paths.home,
      file,
      transcript: basename(path),
      emit: () => {},
      onPrompt: (prompt) => (last = prompt.text),
    },
    '',
  )
  new LineFilter([...format.needles, ...(format.promptNeedles ?? [])], (line) => reader.read(line)).push(tail)
  return last
}

/** What the skill was loaded for, as far as a hook can tell. */
export async function requestOf(ctx: LightContext, tool: string, payload: Fields): Promise<string> {
  const typed = text(payload.prompt) ?? (await lastPrompt(ctx, tool, text(payload.transcript_path)))
  // A skill's own name says nothing about which of its cards is wanted.
  return `${typed.replaceAll(/(?<!\S)[/$][\w:-]+(?!\S)/g, ' ')}\n${text(fields(payload.tool_input).args) ?? ''}`
}

/** How well each text fits the request. A word that all of them have counts for nothing. */
export function fitsOf(texts: string[], request: string, programs: string): number[] {
  const wanted = readQuery(request, new Dictionary(programs)).terms.filter(({ kind }) => kind !== 'character')
  if (wanted.length === 0) return []
  const termSets = texts.map((each) => new Set(readQuery(each).terms.map(({ term }) => term)))
  const weights = wanted.map(({ term, certainty }) => {
    const holders = termSets.filter((terms) => terms.has(term)).length
    return { term, weight: holders && certainty * Math.log(texts.length / holders) }
  })
  return termSets.map((terms) =>
    weights.reduce((sum, { term, weight }) => sum + (terms.has(term) ? weight : 0), 0),
  )
}
