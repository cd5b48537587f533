import { basename, join } from 'node:path'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { secretHider } from '#core/foundation/secrets/held.ts'
import { CARD_INDEX_NAME } from '#core/foundation/skill-text/card-paths.ts'
import { text, type Fields } from '#core/foundation/transcripts/json.ts'
import { cardFilesIn, checksumOf } from '#core/services/cards/card-files.ts'
import { noteDeliveries } from '#core/services/cards/deliveries.ts'
import { FailedCommand } from '#core/services/cards/known-errors.ts'
import { cardsWithErrorWords, indexedCards } from '#core/services/matcher/indexed-cards.ts'
import type { CheckedCard } from '#core/services/risks/checked-cards.ts'
import type { Audience } from './audience.ts'
import type { Failure } from './card-moments.ts'
import type { Loaded } from './loaded-skills.ts'
import type { Told } from './told.ts'

const MOST_CARDS = { load: 3, error: 2 }
const INTRODUCTION = {
  load: "Lessons from earlier uses, on the skill's experience cards. Follow those that apply to this task:",
  error: 'This error has come up before. What was learnt then, if it applies here:',
}

type SkillsCard = CheckedCard & { skill: SkillRow; changedAt: number }

/** A card and its skill quote the error, so a command that prints them looks as if it had met it. */
function onlyPrints({ command, output }: Failure, { skill, path, text: card }: SkillsCard): boolean {
  const both = `${command}\n${output}`.replaceAll('\\', '/')
  const folder = basename(skill.path)
  const files = [basename(path), CARD_INDEX_NAME, `${folder}/${skill.entry_file}`, `${folder}/references/`]
  const [title = '', problem = ''] = card.split('\n').map((line) => line.replace(/^ +\w+: /, ''))
  return (
    files.some((file) => both.includes(file)) ||
    output.split(/\r?\n/).some((line) => line === `name: ${skill.name}` || line === `# ${title}`) ||
    // An error has the quoted words, but not the sentence around them.
    (/\S `.{8,}`/.test(problem) && output.includes(problem)) ||
    /(?:^|[\s/])skills-manager (?:cards?|show|learn|notes|review)\b/.test(command)
  )
}

/** Chooses the cards that one hook call hands to an agent. */
export class CardDelivery {
  readonly #audience: Audience
  readonly #told: Told
  readonly #payload: Fields
  readonly #programs: string

  constructor(audience: Audience, told: Told, payload: Fields, programs: string) {
    this.#audience = audience
    this.#told = told
    this.#payload = payload
    this.#programs = programs
  }

  /** A subagent shares its parent's conversation id, but sees nothing that the parent was told. */
  #item(skill: SkillRow, slug = ''): string {
    return JSON.stringify([text(this.#payload.agent_id) ?? '', skill.uid, slug])
  }

  /** The skill's cards as they are now, or none if the agent must not have them. */
  async #cardsOf(skill: SkillRow, isLoaded: boolean): Promise<SkillsCard[]> {
    const { ctx } = this.#audience
    if (this.#audience.objectionTo(skill, { isLoaded })) return []
    const files = cardFilesIn(skill.path)
    let checked = indexedCards(ctx.paths, skill.uid)
    if (checked?.checksum !== checksumOf(files)) {
      const { checkCards } = await import('#core/services/risks/checked-cards.ts')
      checked = checkCards({ ...ctx, keys: {} }, skill.path, files)
    }
    const dismissed = parseList(skill.dismissed_risks)
    if (checked.risks.some((key) => !dismissed.includes(key))) return []
    const times = new Map(files.map(({ path, changedAt }) => [path, changedAt]))
    return checked.cards.map((card) => ({ ...card, skill, changedAt: times.get(card.path) ?? 0 }))
  }

  #handOver(chosen: SkillsCard[], cause: 'load' | 'error'): string {
    const { ctx } = this.#audience
    const cards = chosen.filter(({ skill, slug }) => this.#told.claim(this.#item(skill, slug)))
    if (cards.length === 0) return ''
    const lines = cards.map((card) => {
      noteDeliveries(ctx, card.skill.uid, [card.slug], cause)
      const file = join(card.skill.path, card.path)
        .replaceAll(/\p{Cc}/gu, ' ')
        .replaceAll('</', '< /')
      return `- ${card.text}\n  Whole card: ${file}`
    })
    return secretHider(ctx.env)([INTRODUCTION[cause], ...lines].join('\n'))
  }

  /** The best fit to the request first, then the card whose problem came up most often, then the newest. */
  async #inOrder(cards: SkillsCard[]): Promise<SkillsCard[]> {
    if (cards.length <= MOST_CARDS.load) return cards
    const { ctx, tool = '' } = this.#audience
    const { fitsOf, requestOf } = await import('./card-order.ts')
    const texts = cards.map((card) => `${card.text}\n${card.scenario}`)
    const fits = fitsOf(texts, await requestOf(ctx, tool, this.#payload), this.#programs)
    const sql = 'SELECT count(*) AS notes FROM sm_notes WHERE skill_uid = ? AND card = ?'
    return cards
      .map((card, at) => ({
        card,
        fit: fits[at] ?? 0,
        notes: ctx.db.get<{ notes: number }>(sql, card.skill.uid, card.slug)?.notes ?? 0,
      }))
      .sort((a, b) => b.fit - a.fit || b.notes - a.notes || b.card.changedAt - a.card.changedAt)
      .map(({ card }) => card)
  }

  async forLoads(loads: Loaded[]): Promise<string> {
    const cards: SkillsCard[] = []
    for (const { skill, kind } of loads) {
      // Reading a skill's file does not show that the tool has it switched on.
      const isLoaded = kind !== 'read' || skill.kind !== 'plugin'
      const own = await this.#cardsOf(skill, isLoaded)
      if (isLoaded) this.#told.add([this.#item(skill)])
      // Our MCP server has just sent them all.
      if (kind === 'mcp') this.#told.add(own.map(({ slug }) => this.#item(skill, slug)))
      else cards.push(...own)
    }
    return this.#handOver((await this.#inOrder(cards)).slice(0, MOST_CARDS.load), 'load')
  }

  async forFailure(failure: Failure): Promise<string> {
    const { ctx } = this.#audience
    const failed = new FailedCommand(failure.command, failure.output)
    const matches: { card: SkillsCard; score: number }[] = []
    for (const { uid, cards } of cardsWithErrorWords(ctx.paths, failed.lookupWords)) {
      if (!cards.some((card) => failed.match(card) > 0)) continue
      const skill = ctx.db.get<SkillRow>('SELECT * FROM sm_skills WHERE uid = ?', uid)
      for (const card of skill ? await this.#cardsOf(skill, this.#told.has(this.#item(skill))) : [])
        matches.push({ card, score: failed.match(card) })
    }
    const best = matches
      .filter(({ card, score }) => score > 0 && !onlyPrints(failure, card))
      .sort((a, b) => b.score - a.score || b.card.skill.score - a.card.skill.score)
      .map(({ card }) => card)
      // Copies of a skill have the same cards.
      .filter((card, at, all) => all.findIndex((each) => each.text === card.text) === at)
    return this.#handOver(best.slice(0, MOST_CARDS.error), 'error')
  }
}
