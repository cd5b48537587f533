// An agent writes a card beside the SKILL.md that it read. In a locked project that is a copy, so the card is carried home.
import { join } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, peekFolder } from '#core/foundation/disk/locate.ts'
import { decodeText, textIfAny } from '#core/foundation/disk/text.ts'
import { CARD_INDEX_PATH, cardAt, cardPath } from '#core/foundation/skill-text/card-paths.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { keptBytes, type Tree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { ownTextOfIndex, updateCardIndex } from '#core/services/cards/card-index.ts'
import { filesOfCopy } from '#core/features/targets/pins.ts'

interface Written {
  skill: SkillRow
  folder: string
  locked: Tree
  paths: string[]
}

function cardsInPinnedCopies(ctx: Context): Written[] {
  return ctx.db.all<PlacementRow>('SELECT * FROM sm_placements WHERE pinned').flatMap((placement) => {
    const folder = pathOfPlacement(placement)
    const cards = peekFolder(join(folder, 'references'))
      .flatMap((entry) => (entry.isFile() ? `references/${entry.name}` : []))
      .filter((path) => cardAt(path))
    const skill = cards.length > 0 && entryAt(folder)?.isDirectory() && skillByUid(ctx, placement.skill_uid)
    if (!skill || skill.missing) return []
    const locked = filesOfCopy(ctx, placement)
    const paths = cards.filter((path) => !locked?.some((entry) => entry.path === path))
    return locked && paths.length > 0 ? { skill, folder, locked, paths } : []
  })
}

/** The list of cards goes back to the locked one, unless someone has written more there. */
function restoreList(draft: Draft, { folder, locked }: Written): void {
  const file = join(folder, CARD_INDEX_PATH)
  const bytes = keptBytes(
    draft.ctx.snapshots,
    locked.find(({ path }) => path === CARD_INDEX_PATH),
  )
  const [before, now] = [bytes && decodeText(bytes), textIfAny(file)].map(
    (text) => (text && ownTextOfIndex(withLineFeeds(text))) || '',
  )
  if (before === now && entryAt(file)?.isFile()) draft.write(file, bytes)
}

function summaryFor(found: Written[]): Message {
  const cards = found.flatMap(({ skill, paths }) => paths.map((path) => `${skill.id}/${cardAt(path)?.slug}`))
  return message('op.carryPinnedCards', { cards: cards.join(', ') })
}

async function planCarry(draft: Draft): Promise<void> {
  const found = cardsInPinnedCopies(draft.ctx)
  draft.summary = summaryFor(found)
  for (const [first, ...others] of Map.groupBy(found, ({ skill }) => skill.uid).values()) {
    if (!first) continue
    const skill = await refreshSkill(draft.ctx, first.skill)
    const arriving = new Map<string, string>()
    for (const written of [first, ...others]) {
      for (const path of written.paths) {
        const from = join(written.folder, path)
        const isTaken = (slug: string): boolean =>
          [false, true].some((retired) => !draft.isVacant(join(skill.path, cardPath(slug, retired))))
        const to = cardPath(firstFree(cardAt(path)?.slug ?? '', isTaken), false)
        arriving.set(to, textIfAny(from) ?? '')
        draft.move(from, join(skill.path, to), skill.id)
      }
      restoreList(draft, written)
    }
    draft.about(skill, { reread: true })
    updateCardIndex(draft, skill, arriving)
  }
}

export async function carryPinnedCards(ctx: Context): Promise<void> {
  const found = cardsInPinnedCopies(ctx)
  const wasUndone = "SELECT 1 FROM sm_operations WHERE state = 'undone' AND summary = ?"
  if (found.length > 0 && !ctx.db.get(wasUndone, JSON.stringify(summaryFor(found))))
    await runOperation(ctx, {}, planCarry)
}
