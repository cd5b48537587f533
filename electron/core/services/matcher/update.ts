import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { parseSkill, readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { indexText } from './document.ts'
import { IndexWriter } from './index-writer.ts'
import { VOCABULARY_SLOT } from './postings.ts'
import { Tokeniser } from './tokens.ts'

/** The live cards and the body, or `undefined` if the folder cannot be read just now. */
function readBody(skill: SkillRow): string | undefined {
  try {
    const { body } = parseSkill(
      readEntryBytes(join(skill.path, skill.entry_file)),
      skill.link_name,
      skill.entry_file,
    )
    const cards = readCards(skill)
      .filter(({ retired }) => !retired)
      .flatMap((card) => [
        card.title,
        card.scenario,
        card.problem,
        card.rootCause,
        card.solution,
        card.antiPattern,
        card.extra,
      ])
    return [...cards, body].join('\n')
  } catch (error) {
    if (errorCode(error) === undefined) throw error
    return undefined
  }
}

/** `wanted` has the fingerprint of each skill that belongs in the index, by uid. Hold the index's lock. */
export async function updateIndex(ctx: Context, wanted: Map<string, string>): Promise<void> {
  const writer = new IndexWriter(ctx.paths)
  try {
    const pending = new Map(wanted)
    const taken = new Set<number>()
    for (const { slot, uid, fingerprint } of writer.begin()) {
      if (pending.get(uid) === fingerprint) {
        pending.delete(uid)
        taken.add(slot)
      } else writer.remove(slot)
    }

    const tokeniser = new Tokeniser()
    let [slot, done] = [VOCABULARY_SLOT, 0]
    for (const [uid, fingerprint] of pending) {
      await ctx.job.step('indexing', done++, pending.size)
      const skill = skillByUid(ctx, uid)
      if (!skill) continue
      do slot++
      while (taken.has(slot))
      const body = readBody(skill)
      // An unreadable skill is found by its name and description, and is tried again next time.
      writer.add(
        { slot, uid, fingerprint: body === undefined ? '' : fingerprint },
        indexText(tokeniser, slot, { name: skill.name, description: skill.description, body: body ?? '' }),
      )
    }
    await writer.commit(ctx.job)
  } finally {
    writer.close()
  }
}
