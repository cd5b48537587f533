// An agent writes a card beside the SKILL.md that it read. Where that is a copy, the card is carried home.
import { join } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { decodeText, textIfAny } from '#core/foundation/disk/text.ts'
import { CARD_INDEX_PATH, cardAt, cardPath } from '#core/foundation/skill-text/card-paths.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { keptBytes, manifestOf, walkTree, type Tree } from '#core/foundation/trees/tree.ts'
import { survivingManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { updateCardIndex } from '#core/services/cards/card-index.ts'
import { filesOfCopy } from '#core/features/targets/pins.ts'
import { cardPathsIn, proseOfIndex, savedCardFolders } from '#core/features/targets/worktree-cards.ts'

interface Written {
  skill: SkillRow
  folder: string
  /** The files that the copy was made of. A folder of saved cards has none. */
  madeOf?: Tree
  paths: string[]
}

const VERSION = 'SELECT manifest FROM sm_iterations WHERE skill_uid = ? AND tree_hash = ?'

function filesOf(ctx: Context, placement: PlacementRow): Tree | undefined {
  if (placement.pinned) return filesOfCopy(ctx, placement)
  const version = ctx.db.get<{ manifest: string }>(VERSION, placement.skill_uid, placement.written)
  return version && survivingManifest(ctx, version.manifest)
}

/** By content alone, since a copy's disk may keep no modes. */
const hasOtherEdits = (folder: string, madeOf: Tree, cards: string[]): boolean =>
  changedEntries(madeOf, manifestOf(folder, walkTree(folder))).some(
    ({ path, before, after }) =>
      ![CARD_INDEX_PATH, ...cards].includes(path) &&
      !(before && after && 'hash' in before && 'hash' in after && before.hash === after.hash),
  )

function cardsInCopy(ctx: Context, placement: PlacementRow): Omit<Written, 'skill'> | undefined {
  const folder = pathOfPlacement(placement)
  const cards = cardPathsIn(folder)
  const madeOf = cards.length > 0 && filesOf(ctx, placement)
  if (!madeOf) return undefined
  const paths = cards.filter((path) => !madeOf.some((entry) => entry.path === path))
  // An edited copy that is not pinned is its editor's, and would not get the cards back.
  const isLeftAlone = paths.length === 0 || (!placement.pinned && hasOtherEdits(folder, madeOf, paths))
  return isLeftAlone ? undefined : { folder, madeOf, paths }
}

function cardsToCarry(ctx: Context): Written[] {
  const copies = ctx.db.all<PlacementRow>("SELECT * FROM sm_placements WHERE mode = 'copy' AND trial IS NULL")
  const isInOriginal = inOriginalHome(ctx)
  return [
    ...copies.map((placement) => [placement.skill_uid, cardsInCopy(ctx, placement)] as const),
    ...savedCardFolders(ctx).map(({ uid, folder }) => [uid, { folder, paths: cardPathsIn(folder) }] as const),
  ].flatMap(([uid, written]) => {
    const skill = written?.paths.length && !isInOriginal(written.folder) && skillByUid(ctx, uid)
    return skill && !skill.missing ? { ...written, skill } : []
  })
}

/** The list of cards goes back to what it was, unless someone has written more there. */
function restoreList(draft: Draft, folder: string, madeOf: Tree): void {
  const file = join(folder, CARD_INDEX_PATH)
  const bytes = keptBytes(
    draft.ctx.snapshots,
    madeOf.find(({ path }) => path === CARD_INDEX_PATH),
  )
  const isOnlyListed = proseOfIndex(bytes ? decodeText(bytes) : '') === proseOfIndex(textIfAny(file))
  if (isOnlyListed && entryAt(file)?.isFile()) draft.write(file, bytes)
}

function summaryFor(found: Written[]): Message {
  const cards = found.flatMap(({ skill, paths }) => paths.map((path) => `${skill.id}/${cardAt(path)?.slug}`))
  return message('op.carryPinnedCards', { cards: cards.join(', ') })
}

async function planCarry(draft: Draft): Promise<void> {
  const found = cardsToCarry(draft.ctx)
  draft.summary = summaryFor(found)
  for (const [first, ...others] of Map.groupBy(found, ({ skill }) => skill.uid).values()) {
    if (!first) continue
    const skill = await refreshSkill(draft.ctx, first.skill)
    const arriving = new Map<string, string>()
    for (const written of [first, ...others]) {
      for (const path of written.paths) {
        const from = join(written.folder, path)
        const [slug, text] = [cardAt(path)?.slug ?? '', textIfAny(from)]
        const placesOf = (each: string): string[] => [false, true].map((retired) => cardPath(each, retired))
        const isKnown = placesOf(slug).some(
          (at) => text !== undefined && text === (arriving.get(at) ?? textIfAny(join(skill.path, at))),
        )
        if (isKnown) {
          draft.write(from, null)
          continue
        }
        const to = cardPath(
          firstFree(slug, (each) => placesOf(each).some((at) => !draft.isVacant(join(skill.path, at)))),
        )
        arriving.set(to, text ?? '')
        draft.move(from, join(skill.path, to), skill.id)
      }
      if (written.madeOf) restoreList(draft, written.folder, written.madeOf)
      else for (const folder of ['references', '']) draft.removeEmptyFolder(join(written.folder, folder))
    }
    draft.about(skill, { reread: true })
    updateCardIndex(draft, skill, arriving)
  }
}

export async function carryCards(ctx: Context): Promise<void> {
  const found = cardsToCarry(ctx)
  const wasUndone = "SELECT 1 FROM sm_operations WHERE state = 'undone' AND summary = ?"
  if (found.length > 0 && !ctx.db.get(wasUndone, JSON.stringify(summaryFor(found))))
    await runOperation(ctx, {}, planCarry)
}
