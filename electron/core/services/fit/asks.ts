// Which skills fit what the user has asked for. Only where a prompt stands and what it fits is stored, never its words.
import { hash } from 'node:crypto'
import { DAY_MS, USAGE_WINDOW_DAYS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Database } from '#core/foundation/db/database.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { withoutPastedOutput } from '#core/foundation/transcripts/pasted-output.ts'
import { Dictionary, hasChinese } from '#core/services/dictionary/dictionary.ts'
import { findSkills } from '#core/services/matcher/find.ts'
import { wordTerms } from '#core/services/matcher/query.ts'
import { refreshMatchIndex } from '#core/services/matcher/refresh.ts'
import { searchSkills, type Found } from '#core/services/matcher/search.ts'
import type { SkillVectors } from '#core/services/meaning/vectors.ts'
import { orSkip, transcriptAt, transcriptRoots } from '#core/services/usage/ingest.ts'
import { readPrompts } from '#core/services/usage/prompts.ts'
import type { Bookmark } from '#core/services/usage/transcript-scan.ts'
import { readFit } from './fit-file.ts'
import type { Strengths } from './stack-matches.ts'

/** Reading goes back from the newest transcript, and stops at the first of these. */
const MOST = { transcripts: 3000, prompts: 1500, bytes: 1e9 }

const MATCHING = { limit: 5, minConfidence: 0, minShare: 0.5, unasked: true } as const
/**
 * The chance of a fit that the best match needs, or the prompt asks for no skill, and that the others need.
 * Chinese scores lower throughout, its chatter too.
 */
const LIKELY = { best: 0.65, bestInChinese: 0.4, other: 0.4 }
/** The confidence at which the best match clearly fits. */
const CLEAR = 0.7
const CODE_BLOCK = /```[^]*?(?:```|$)/g

/** A prompt without the code and the output that were pasted into it. */
export const askedWords = (prompt: string): string => withoutPastedOutput(prompt.replaceAll(CODE_BLOCK, '\n'))

type Vectors = Map<string, SkillVectors> | undefined

interface Saved extends Bookmark {
  path: string
  stamp: string
  /** The state of the library that its prompts were matched with. */
  edition: number
  prompts: number
}

/** Gives the edition in which each skill arrived, or last changed what it says it is for, by uid. */
function noteSkills(file: Database, skills: SkillRow[], vectors: Vectors): Map<string, number> {
  const rows = file.all<{ key: string; edition: number }>('SELECT * FROM skills')
  const known = new Map(rows.map(({ key, edition }) => [key, edition]))
  const next = rows.reduce((latest, { edition }) => Math.max(latest, edition), 0) + 1
  const editionOf = ({ uid, name, description }: SkillRow): number => {
    const key = hash('sha1', `${uid} ${vectors?.has(uid)} ${name} ${description}`, 'base64url')
    if (!known.has(key)) file.run('INSERT INTO skills VALUES (?, ?)', key, next)
    return known.get(key) ?? next
  }
  return file.write(() => new Map(skills.map((skill) => [skill.uid, editionOf(skill)])))
}

/** The skills that have arrived since some prompts were matched. */
interface Arrivals {
  has: (uid: string) => boolean
  /** A quick test that spares most prompts their search. */
  mayFit: (text: string) => boolean
}

const ALL_NEW: Arrivals = { has: () => true, mayFit: () => true }

function arrivalsOf(skills: SkillRow[], dictionary: Dictionary): Arrivals {
  const uids = new Set(skills.map(({ uid }) => uid))
  const named = new Set(skills.flatMap(({ name }) => wordTerms(name)))
  const described = new Set(skills.flatMap(({ description }) => wordTerms(description)))
  return {
    has: (uid) => uids.has(uid),
    mayFit(text) {
      const words = wordTerms(text, dictionary)
      return words.some((word) => named.has(word)) || words.filter((word) => described.has(word)).length > 1
    },
  }
}

/**
 * Words decide whether a prompt needs a skill at all, and meaning helps to say which. `undefined` if it fits none of
 * the arrivals, so that what is stored still holds.
 */
async function matchPrompt(
  ctx: Context,
  prompt: string,
  byMeaning: boolean,
  arrivals: Arrivals,
): Promise<Found[] | undefined> {
  const text = askedWords(prompt)
  const byWords = arrivals.mayFit(text) ? searchSkills(ctx, text, MATCHING) : []
  const needed = hasChinese(text) ? LIKELY.bestInChinese : LIKELY.best
  if ((byWords[0]?.fit ?? 0) < needed || !byWords.some(({ uid }) => arrivals.has(uid))) return undefined
  return (byMeaning ? await findSkills(ctx, text, MATCHING) : byWords).filter(
    ({ fit }) => fit >= LIKELY.other,
  )
}

// A scan has listed them.
const RECENT_TRANSCRIPTS = `SELECT path, size, size || ' ' || changed_at AS stamp, active_at AS until
  FROM sm_transcripts WHERE active_at >= ? ORDER BY active_at DESC, path LIMIT ?`

/** Matches the prompts that are new, and the older ones again if skills have arrived since. */
export async function readAsks(
  ctx: Context,
  file: Database,
  skills: SkillRow[],
  vectors: Vectors,
): Promise<void> {
  const since = ctx.now() - USAGE_WINDOW_DAYS * DAY_MS
  const editions = noteSkills(file, skills, vectors)
  const edition = editions.values().reduce((latest, each) => Math.max(latest, each), 0)
  const roots = transcriptRoots(ctx)
  const known = new Map(file.all<Saved>('SELECT * FROM transcripts').map((row) => [row.path, row]))
  const recent = ctx.db.all<{ path: string; size: number; stamp: string }>(
    RECENT_TRANSCRIPTS,
    since,
    MOST.transcripts,
  )

  const arrived = new Map<number, Arrivals>()
  function arrivedAfter(matchedWith: number): Arrivals {
    const isNew = ({ uid }: SkillRow): boolean => (editions.get(uid) ?? 0) > matchedWith
    const arrivals =
      arrived.get(matchedWith) ?? arrivalsOf(skills.filter(isNew), new Dictionary(ctx.programs))
    arrived.set(matchedWith, arrivals)
    return arrivals
  }

  async function readOne(path: string, stamp: string): Promise<void> {
    const [transcript, before] = [await transcriptAt(ctx, path), known.get(path)]
    const client = roots.find(({ folder }) => isInside(path, folder))?.client
    if (!transcript || !client) return
    await refreshMatchIndex(ctx)
    const resumed = before?.edition === edition ? before : undefined
    const { prompts, bookmark, isWhole } = await readPrompts(ctx, client, transcript, resumed)
    const arrivals = before?.stamp === stamp ? arrivedAfter(before.edition) : ALL_NEW
    for (const { id, turn, cwd = null, at, text } of prompts.slice(-MOST.prompts)) {
      await ctx.job.step('transcripts', done, recent.length)
      const found = at >= since && (await matchPrompt(ctx, text, vectors !== undefined, arrivals))
      if (!found) continue
      file.write(() => {
        file.run('DELETE FROM asks WHERE tool = ? AND prompt = ?', client.id, id)
        for (const { uid, share, confidence } of found)
          file.run(
            'INSERT INTO asks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
            client.id,
            id,
            uid,
            share / (found[0]?.share ?? 1),
            turn,
            cwd,
            at,
            path,
            confidence,
          )
      })
    }
    const count = prompts.length + (isWhole ? 0 : (before?.prompts ?? 0))
    const saved = { ...bookmark, path, stamp, edition, prompts: count }
    file.run(
      'INSERT OR REPLACE INTO transcripts VALUES (@path, @stamp, @edition, @prompts, @read_to, @seal, @session)',
      saved,
    )
    known.set(path, saved)
  }

  let [done, prompts, bytes] = [0, 0, 0]
  for (const { path, size, stamp } of recent) {
    if (prompts >= MOST.prompts || bytes >= MOST.bytes) break
    const before = known.get(path)
    const isCurrent = before?.stamp === stamp && (before.edition === edition || before.prompts === 0)
    // The scan reports a transcript that cannot be read.
    if (!isCurrent) await orSkip(path, [], () => readOne(path, stamp))
    prompts += known.get(path)?.prompts ?? 0
    bytes += size
    done++
  }
  file.run('DELETE FROM asks WHERE at < ?', since)
  file.run(
    'DELETE FROM transcripts WHERE path NOT IN (SELECT value FROM json_each(?))',
    JSON.stringify(recent.map(({ path }) => path)),
  )
}

/** A prompt that was answered with no skill. */
export interface Ask {
  cwd: string | null
  strengths: Strengths
}

export function storedAsks(ctx: Context, file: Database): Ask[] {
  const helped =
    "SELECT 1 FROM sm_events WHERE turn = ? AND +tool = ? AND kind != 'interrupt' AND status = 'ok'"
  type Row = Record<'tool' | 'prompt' | 'turn' | 'skill_uid', string> & {
    cwd: string | null
    strength: number
  }
  const rows = file.all<Row>('SELECT * FROM asks').filter(({ tool, turn }) => !ctx.db.get(helped, turn, tool))
  return [...Map.groupBy(rows, ({ tool, prompt }) => `${tool} ${prompt}`).values()].map((matches) => ({
    cwd: matches[0]?.cwd ?? null,
    strengths: new Map(matches.map(({ skill_uid, strength }) => [skill_uid, strength])),
  }))
}

export type ClearAsk = Record<'tool' | 'prompt' | 'path' | 'skill_uid', string> & { confidence: number }

/** The prompts that one skill clearly fits, and that did not load it at once. Newest first. */
export function clearAsks(ctx: Context, wanted: (ask: ClearAsk) => boolean): ClearAsk[] {
  const sql = `SELECT tool, prompt, path, turn, skill_uid, confidence FROM asks
    WHERE strength = 1 AND confidence >= ? GROUP BY tool, prompt ORDER BY at DESC, prompt`
  const asks = readFit(ctx.paths, (file) => file.all<ClearAsk & { turn: string }>(sql, CLEAR)) ?? []
  const loaded = 'SELECT 1 FROM sm_events WHERE turn = ? AND +tool = ? AND skill_uid = ?'
  return asks.filter(wanted).filter(({ tool, turn, skill_uid }) => !ctx.db.get(loaded, turn, tool, skill_uid))
}
