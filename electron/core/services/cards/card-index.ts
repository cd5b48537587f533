import { basename, join } from 'node:path'
import { recorded } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { listFolder } from '#core/foundation/disk/locate.ts'
import { abridge, editableText, textIfAny } from '#core/foundation/disk/text.ts'
import { CARD_INDEX_PATH, cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { parseCard } from '#core/foundation/skill-text/card-text.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { mutablePath } from './skill-paths.ts'

/** Card files that an operation is about to write, or with `null` to take away, by relative path. */
type PendingCards = Map<string, string | null>

export function cardFrom(path: string, text: string): Card | undefined {
  const card = cardAt(path)
  if (!card) return undefined
  const content = parseCard(withLineFeeds(text))
  return { ...content, ...card, path, title: content.title || card.slug }
}

export function readCards(skill: Pick<SkillRow, 'path'>, pending: PendingCards = new Map()): Card[] {
  const onDisk = ['references', 'references/retired'].flatMap((folder) =>
    listFolder(join(skill.path, folder)).map(({ name }) => `${folder}/${name}`),
  )
  return [...new Set([...onDisk, ...pending.keys()])].sort().flatMap((path) => {
    const text = pending.has(path) ? pending.get(path) : cardAt(path) && textIfAny(join(skill.path, path))
    return (typeof text === 'string' && cardFrom(path, text)) || []
  })
}

const [START, END] = ['<!-- cards: kept up to date by Skills Manager -->', '<!-- end of cards -->']
const SCENARIO_CHARACTERS = 120

function indexLine({ title, path, scenario }: Card): string {
  const when = recorded(scenario).replaceAll(/\s+/g, ' ')
  const summary = abridge(when, SCENARIO_CHARACTERS)
  const file = path
    .replace('references/', '')
    .replaceAll(/[ ()]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)
  return `- [${title.replaceAll(/[[\]]/g, '\\$&')}](${file})${summary && `: ${summary}`}\n`.replaceAll(
    '<!--',
    '&lt;!--',
  )
}

/** The index with its list of cards brought up to date. Whatever a person wrote around the list stays. */
export function indexText(existing: string | null, cards: Card[]): string | null {
  const live = cards.filter(({ retired }) => !retired)
  if (existing === null && live.length === 0) return null
  const text = existing ?? (isChinese(live.map(({ title }) => title).join()) ? '# 经验卡片' : '# Lessons')
  const end = text.lastIndexOf(END)
  const start = end < 0 ? -1 : text.lastIndexOf(START, end)
  const [before, after] =
    start < 0 ? [`${text.trimEnd()}\n\n`, '\n'] : [text.slice(0, start), text.slice(end + END.length)]
  const unlisted = live.filter(({ path }) => !(before + after).includes(basename(path)))
  if (start < 0 && unlisted.length === 0) return text
  return `${before}${START}\n${unlisted.map(indexLine).join('')}${END}${after}`
}

const ONLY_GENERATED = /^# (?:Lessons|经验卡片)\n\n<!--[^\n]*-->\n<!--[^\n]*-->\n$/

/** The index with an empty list, or `null` if a person has written nothing in it. */
export function ownTextOfIndex(text: string): string | null {
  const written = indexText(text, []) ?? ''
  return ONLY_GENERATED.test(written) ? null : written
}

export function updateCardIndex(draft: Draft, skill: SkillRow, pending?: PendingCards): void {
  const path = mutablePath(skill, CARD_INDEX_PATH)
  const bytes = draft.read(path)
  const existing = bytes && editableText(bytes)
  if (bytes && existing === null) return draft.notice('error.notText', { path })
  const text = indexText(existing && withLineFeeds(existing), readCards(skill, pending))
  if (text !== null) draft.write(path, encodeLike(bytes, text), skill.id)
}
