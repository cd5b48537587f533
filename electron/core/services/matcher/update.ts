import { recorded } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { readBody } from '#core/kernel/skills/body.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { cardFilesIn } from '#core/services/cards/card-files.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import type { CheckedCards } from '#core/services/risks/checked-cards.ts'
import { indexCard, indexText } from './document.ts'
import { IndexWriter } from './index-writer.ts'
import { VOCABULARY_SLOT } from './postings.ts'
import { Tokeniser } from './tokens.ts'

/** What a card teaches. Its source says nothing about that. */
const wordsOfCard = ({ title, scenario, problem, rootCause, solution, antiPattern, extra }: Card): string =>
  [title, scenario, problem, rootCause, solution, antiPattern, extra].map(recorded).join('\n')

/** The live cards and the body, or `undefined` if the folder cannot be read just now. */
function readContent(skill: SkillRow): { body: string; cards: Card[] } | undefined {
  const body = readBody(skill)
  if (body === undefined) return undefined
  try {
    return { body, cards: readCards(skill).filter(({ retired }) => !retired) }
  } catch (error) {
    if (errorCode(error) === undefined) throw error
    return undefined
  }
}

async function checkedCardsOf(ctx: Context, { path }: SkillRow): Promise<CheckedCards | undefined> {
  const { checkCards } = await import('#core/services/risks/checked-cards.ts')
  try {
    return checkCards(ctx, path, cardFilesIn(path))
  } catch (error) {
    // One unreadable folder must not stop the indexing of the others.
    if (errorCode(error) === undefined) throw error
    return undefined
  }
}

/** `wanted` has the fingerprint of each skill that belongs in the index, by uid, among `uids` or all. Hold the index's lock. */
export async function updateIndex(ctx: Context, wanted: Map<string, string>, uids?: string[]): Promise<void> {
  const writer = new IndexWriter(ctx.paths)
  try {
    const pending = new Map(wanted)
    for (const { slot, uid, fingerprint } of writer.begin(uids)) {
      if (pending.get(uid) === fingerprint) pending.delete(uid)
      else writer.remove(slot)
    }

    const taken = writer.takenSlots()
    let [lastSlot, done] = [VOCABULARY_SLOT, 0]
    const freeSlot = (): number => {
      do lastSlot++
      while (taken.has(lastSlot))
      return lastSlot
    }
    const tokeniser = new Tokeniser()
    for (const [uid, fingerprint] of pending) {
      await ctx.job.step('indexing', done++, pending.size)
      const skill = skillByUid(ctx, uid)
      if (!skill) continue
      const slot = freeSlot()
      const content = readContent(skill)
      const cards = content?.cards ?? []
      const body = [...cards.map(wordsOfCard), content?.body ?? ''].join('\n')
      const text = indexText(tokeniser, slot, { name: skill.name, description: skill.description, body })
      // An unreadable skill is found by its name and description, and is tried again next time.
      writer.add({ slot, uid, fingerprint: content ? fingerprint : '' }, text)
      const checked = cards.length > 0 && (await checkedCardsOf(ctx, skill))
      if (checked) writer.addChecked(slot, checked)
      for (const card of cards) {
        const entry = {
          slot: freeSlot(),
          skill_slot: slot,
          slug: card.slug,
          title: card.title,
          path: card.path,
        }
        // The title counts twice.
        writer.addCard(entry, indexCard(tokeniser, entry.slot, `${card.title}\n${wordsOfCard(card)}`, text))
      }
    }
    await writer.commit(ctx.job)
  } finally {
    writer.close()
  }
}
