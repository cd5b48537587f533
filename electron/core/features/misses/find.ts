// Past prompts that a skill clearly fitted, in conversations that never loaded it.
import { hash } from 'node:crypto'
import { basename, sep } from 'node:path'
import type { Miss, MissedPrompt } from '#shared/model/misses.ts'
import type { VariantOf } from '#shared/model/skill.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { abridge } from '#core/foundation/disk/text.ts'
import { withoutSecrets } from '#core/foundation/secrets/hide.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { SkillLookup } from '#core/kernel/skills/lookup.ts'
import { isForProjects } from '#core/kernel/skills/scope.ts'
import { isHeld, requireSkill } from '#core/kernel/skills/skills.ts'
import { knownProjects, type Tool } from '#core/kernel/tools/catalogue.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'
import { askedWords, clearAsks, type ClearAsk } from '#core/services/fit/asks.ts'
import { searchSkills } from '#core/services/matcher/search.ts'
import { Attribution } from '#core/services/usage/attribution.ts'
import { orSkip, transcriptAt } from '#core/services/usage/ingest.ts'
import { usesAround, wasEverUsed } from '#core/services/usage/uses.ts'
import { latestFindings, lessonKey } from '#core/features/learning/findings.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { sizedList, type SizedEntry } from '#core/features/targets/sized-list.ts'
import { ToolLists } from '#core/features/targets/tool-lists.ts'
import { causeOf } from './cause.ts'
import { noteInferred, readInferred, type Listed } from './inferred.ts'
import { lookBack, type PastConversation } from './look-back.ts'

/** Reading goes back from the newest prompt, and stops at the first of these. */
const MOST = { transcripts: 200, bytes: 3e8 }
const MOST_FINDINGS = 5000
const PROMPT_CHARACTERS = 600
const KEY_LENGTH = 8
/** A skill that shares fewer words with the prompt was loaded for something else. */
const FEWEST_RIVAL_WORDS = 2
/** The model's own choice is evidence too, so it takes this confidence to call it wrong. */
const OVERRULES_MODEL = 0.85

const TIDIES = `SELECT at, coalesce(summary ->> '$.params.tools', summary ->> '$.params.tool') AS tools
  FROM sm_operations WHERE state = 'done' AND summary ->> 'code' IN ('op.tidy', 'op.slim')`

export type FoundMiss = Pick<Miss, 'project' | 'cause' | 'rival' | 'isInferred' | 'fix'> &
  Omit<MissedPrompt, 'isSaved'> & { skill: SkillRow; tool: Tool }

export const keyOf = ({ tool, prompt }: ClearAsk): string =>
  hash('sha1', `${tool} ${prompt}`).slice(0, KEY_LENGTH)

type Lineage = Record<'original' | 'name', string>

const lineageOf = ({ id, variant_of, link_name }: SkillRow): Lineage => ({
  original: variant_of ? (JSON.parse(variant_of) as VariantOf).id : id,
  name: nameKey(link_name),
})

const areRelated = (a: Lineage, b: Lineage): boolean => a.original === b.original || a.name === b.name

/** Copies and variants of a skill do its job. */
const isSame = (a: SkillRow, b: SkillRow): boolean => areRelated(lineageOf(a), lineageOf(b))

interface Load {
  skill: SkillRow
  turn: string
  typed: boolean
}

class Judge {
  readonly #ctx: Context
  readonly #layout: Layout
  readonly #lists: ToolLists
  readonly #attribution: Attribution
  readonly #projects: string[]
  readonly #inferred: Map<string, Listed>
  readonly #tidies: { at: number; tools: string }[]
  readonly #today = new Map<string, { entry: SizedEntry; lineage: Lineage }[]>()
  readonly #loads = new WeakMap<PastConversation, { named: Load[]; all?: Load[] }>()

  constructor(ctx: Context) {
    this.#ctx = ctx
    this.#layout = new Layout(ctx)
    this.#lists = new ToolLists(this.#layout)
    this.#attribution = new Attribution(ctx)
    this.#projects = knownProjects(ctx).toSorted((a, b) => b.length - a.length)
    this.#inferred = readInferred(ctx)
    this.#tidies = ctx.db.all(TIDIES)
  }

  #ofKnownSkills(loads: (Omit<Load, 'skill'> & { uid: string | null | undefined })[]): Load[] {
    return loads.flatMap(({ uid, ...load }) => {
      const skill = this.#layout.skills.get(uid ?? '')
      return skill ? { ...load, skill } : []
    })
  }

  /** The attempts to load a skill that the transcript itself names, since the last scan too. */
  #namedIn({ events }: PastConversation): Load[] {
    return this.#ofKnownSkills(
      events.map(({ name, path, turn, kind }) => ({
        uid: this.#attribution.byName(name ?? basename(path ?? '')),
        turn,
        typed: kind === 'user',
      })),
    )
  }

  /** The loads that are on record for the conversation, by its subagents too. */
  #recordedFor({ tool, path }: ClearAsk, { prompts, events }: PastConversation): Load[] {
    const turns = new Set([...prompts.values(), ...events].map(({ turn }) => turn))
    const inner = 'SELECT path FROM sm_transcripts WHERE path > @folder AND path < @folder || char(1114111)'
    const folder = path.replace(/\.\w+$/, '') + sep
    const files = new Set(
      this.#ctx.db.all<{ path: string }>(inner, { folder }).map((row) => basename(row.path)),
    )
    const near = [...usesAround(this.#ctx, 'turn', turns), ...usesAround(this.#ctx, 'transcript', files)]
    const once = new Map(near.filter((use) => use.tool === tool).map((use) => [use.serial, use]))
    const used = [...once.values()].flatMap(({ uid, typed, loads }) =>
      loads.flatMap(({ turn, transcript }) =>
        turns.has(turn) || files.has(transcript ?? '') ? { uid, turn, typed } : [],
      ),
    )
    return this.#ofKnownSkills(used)
  }

  #entryToday(tool: Tool, project: string | null, skill: SkillRow): SizedEntry | undefined {
    const key = `${tool.id} ${project}`
    const entries =
      this.#today.get(key) ??
      sizedList(this.#lists, tool, project).entries.flatMap((entry) =>
        this.#layout.skillsOf([entry.uid]).map((each) => ({ entry, lineage: lineageOf(each) })),
      )
    this.#today.set(key, entries)
    const own = lineageOf(skill)
    const same = entries.filter(({ lineage }) => areRelated(own, lineage)).map(({ entry }) => entry)
    return same.find(({ uid }) => uid === skill.uid) ?? same[0]
  }

  #wasInTool(tool: Tool, { uid }: SkillRow): boolean {
    const hidden = 'SELECT 1 FROM sm_hidden WHERE tool = ? AND skill_uid = ?'
    return (
      wasEverUsed(this.#ctx, uid, tool.id) ||
      this.#layout.targets.some((target) => target.tool.id === tool.id && target.off.includes(uid)) ||
      this.#ctx.db.get(hidden, tool.id, uid) !== undefined
    )
  }

  #matching(text: string, loads: Load[]): Load[] {
    if (loads.length === 0) return []
    const among = [...new Set(loads.map(({ skill }) => skill.id))]
    return searchSkills(this.#ctx, text, { among, limit: among.length, minConfidence: 0 })
      .filter(({ words }) => words.length >= FEWEST_RIVAL_WORDS)
      .flatMap(({ uid }) => loads.filter(({ skill }) => skill.uid === uid))
  }

  missOf(ask: ClearAsk, past: PastConversation): FoundMiss | undefined {
    const ctx = this.#ctx
    const prompt = past.prompts.get(ask.prompt)
    const fitted = this.#layout.skills.get(ask.skill_uid)
    const tool = this.#layout.tools.find(({ id }) => id === ask.tool)
    if (!prompt || !fitted || !tool) return undefined
    const folder = prompt.cwd && inRepository(ctx, realPath(prompt.cwd))
    const project = this.#projects.find((each) => folder && isInside(folder, each)) ?? null
    const entry = this.#entryToday(tool, project, fitted)
    // Of several copies, it is about the one that this tool has.
    const skill = this.#layout.skills.get(entry?.uid ?? '') ?? fitted
    if (skill.missing || isHeld(skill)) return undefined
    if (!entry && (skill.kind === 'builtin' || !isForProjects(ctx, project ? [project] : [])(skill)))
      return undefined

    const isAnswer = (load: Load): boolean =>
      isSame(load.skill, skill) ||
      (load.turn === prompt.turn && (load.typed || ask.confidence < OVERRULES_MODEL))
    const known = this.#loads.get(past) ?? { named: this.#namedIn(past) }
    this.#loads.set(past, known)
    // The transcript mostly settles it, and looking up the records takes far longer.
    if (known.named.some(isAnswer)) return undefined
    const loads = (known.all ??= [...this.#recordedFor(ask, past), ...known.named])
    if (loads.some(isAnswer)) return undefined
    const wasStopped = past.events.some(({ kind, turn }) => kind === 'interrupt' && turn === prompt.turn)
    const inTurn = loads.filter(({ turn }) => turn === prompt.turn)
    const words = askedWords(withoutSecrets(ctx, prompt.text)).trim()
    const matching = this.#matching(words, loads)
    const rival = matching.find(({ turn }) => turn === prompt.turn)?.skill
    // The model had no time to choose, or was at work with another skill.
    if (!rival && (wasStopped || inTurn.length > 0 || matching.length > 0)) return undefined

    const { at } = prompt
    const wasInTool = this.#wasInTool(tool, skill)
    const wasTidied = this.#tidies.some((tidy) => tidy.at > at && tidy.tools.split(', ').includes(tool.name))
    const subject = `${keyOf(ask)} ${nameKey(skill.link_name)}`
    const inferred = this.#inferred.get(subject)
    const cause = causeOf({ skill, at, sent: past.listAt(at), entry, wasInTool, wasTidied, inferred, rival })
    if (cause?.isInferred && !inferred)
      noteInferred(
        ctx,
        subject,
        cause.cause === 'absent' || cause.cause === 'dropped' ? cause.cause : 'described',
      )
    const text = abridge(words, PROMPT_CHARACTERS)
    const isLocal = entry ? entry.folder.project !== null : skill.project !== null
    return cause && { ...cause, key: keyOf(ask), skill, tool, project: isLocal ? project : null, at, text }
  }
}

/** "No, use uv" names a subject, but asks for no task. */
function withoutCorrections(ctx: Context, asks: ClearAsk[]): ClearAsk[] {
  if (asks.length === 0) return asks
  const lessons = new Set(latestFindings(ctx, MOST_FINDINGS, []).map(({ finding }) => finding.key))
  return asks.filter(({ tool, prompt }) => !lessons.has(lessonKey(tool, prompt)))
}

/** Newest first. */
export async function findMisses(ctx: Context, wanted: (ask: ClearAsk) => boolean): Promise<FoundMiss[]> {
  const asks = readSettings(ctx).readPrompts ? withoutCorrections(ctx, clearAsks(ctx, wanted)) : []
  if (asks.length === 0) return []
  const judge = new Judge(ctx)
  const misses: FoundMiss[] = []
  let [bytes, judged] = [0, 0]
  for (const [path, inFile] of [...Map.groupBy(asks, (ask) => ask.path)].slice(0, MOST.transcripts)) {
    const file = await transcriptAt(ctx, path)
    const client = clientsWith('transcripts').find(({ id }) => id === inFile[0]?.tool)
    if (!file || !client || bytes + file.size > MOST.bytes) continue
    bytes += file.size
    // The scan reports a transcript that cannot be read.
    await orSkip(path, [], async () => {
      const past = await lookBack(ctx, client, file)
      for (const ask of inFile) {
        misses.push(...[judge.missOf(ask, past) ?? []].flat())
        await ctx.job.step('transcripts', judged++, asks.length)
      }
    })
  }
  return misses.sort((a, b) => b.at - a.at || a.key.localeCompare(b.key))
}

export async function missesOf(ctx: Context, skill: SkillRow): Promise<FoundMiss[]> {
  const skills = new SkillLookup(ctx)
  const misses = await findMisses(ctx, ({ skill_uid }) => {
    const fitted = skills.get(skill_uid)
    return fitted !== undefined && isSame(skill, fitted)
  })
  return misses.filter((miss) => miss.skill.uid === skill.uid)
}

/** The prompts that a better description might have won, newest first and with secrets hidden. Never store them. */
export async function missedPrompts(ctx: Context, id: string): Promise<string[]> {
  const misses = await missesOf(ctx, requireSkill(ctx, id))
  return [
    ...new Set(misses.flatMap(({ cause, text }) => (cause === 'wording' || cause === 'rival' ? text : []))),
  ]
}
