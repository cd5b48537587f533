import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt, isReadable, peekFolder } from '#core/foundation/disk/locate.ts'
import { cardAt, isCardPath } from '#core/foundation/skill-text/card-paths.ts'
import { loadManifest } from '#core/kernel/history/iterations.ts'

export interface CardFile {
  path: string
  /** The key of its bytes in the snapshots. */
  hash: string
}

interface Step {
  iteration: number
  author: string
  manifest: string
}

const stepsFrom = (ctx: Context, uid: string, iteration: number): Step[] =>
  ctx.db.all(
    'SELECT iteration, author, manifest FROM sm_iterations WHERE skill_uid = ? AND iteration >= ? ORDER BY iteration',
    uid,
    iteration,
  )

/** The cards of one iteration, including retired ones. */
function cardsAt(ctx: Context, { manifest }: Step): CardFile[] {
  try {
    return loadManifest(ctx, manifest).flatMap((entry) =>
      'hash' in entry && entry.kept && cardAt(entry.path) ? entry : [],
    )
  } catch (error) {
    // Without its snapshots there is nothing to offer, and the rest of Review must still show.
    if (error instanceof Refusal) return []
    throw error
  }
}

/** A card that was edited, renamed or retired is still there. */
const isAmong = (card: CardFile, cards: CardFile[]): boolean =>
  cards.some(({ path, hash }) => hash === card.hash || cardAt(path)?.slug === cardAt(card.path)?.slug)

const lossesOf = (ctx: Context, uid: string): CardFile[] =>
  ctx.db.all('SELECT path, hash FROM sm_lost_cards WHERE skill_uid = ?', uid)

const recordLoss = (ctx: Context, uid: string, { path, hash }: CardFile): unknown =>
  ctx.db.run('INSERT OR IGNORE INTO sm_lost_cards (skill_uid, path, hash) VALUES (?, ?, ?)', uid, path, hash)

/** Skills that were edited outside or have lost cards, and have iterations that have not been looked at. */
export const UNCHECKED = `
  SELECT skill_uid AS uid, coalesce(checks.iteration, 0) AS checked
  FROM (SELECT skill_uid FROM sm_iterations INDEXED BY sm_iterations_outside WHERE author = 'outside' AND iteration > 1
        UNION SELECT skill_uid FROM sm_lost_cards) AS suspects
  LEFT JOIN sm_card_checks AS checks USING (skill_uid)
  WHERE EXISTS (SELECT 1 FROM sm_iterations AS later
                WHERE later.skill_uid = suspects.skill_uid AND later.iteration > coalesce(checks.iteration, 0))`

function checkSkill(ctx: Context, uid: string, checked: number): void {
  const steps = stepsFrom(ctx, uid, checked)
  let lost = lossesOf(ctx, uid)
  let before: CardFile[] = []
  for (const step of steps) {
    const cards = cardsAt(ctx, step)
    const atRisk = step.author === 'outside' ? before.filter(({ path }) => isCardPath(path)) : []
    lost = [...atRisk, ...lost].filter((card) => !isAmong(card, cards))
    before = cards
  }
  ctx.db.write(() => {
    ctx.db.run('DELETE FROM sm_lost_cards WHERE skill_uid = ?', uid)
    for (const card of lost) recordLoss(ctx, uid, card)
    ctx.db.run('INSERT OR REPLACE INTO sm_card_checks VALUES (?, ?)', uid, steps.at(-1)?.iteration ?? checked)
  })
}

/** Brings `sm_lost_cards` up to date with the history. Each iteration is read once, so this is cheap to repeat. */
export function noticeLostCards(ctx: Context): void {
  for (const { uid, checked } of ctx.db.all<{ uid: string; checked: number }>(UNCHECKED))
    checkSkill(ctx, uid, checked)
}

const LEFTOVER = /^\.(.+)\.backup-[\da-f-]+$/i

function rescueFrom(ctx: Context, uid: string, leftover: string): void {
  const paths = peekFolder(join(leftover, 'references'))
    .map(({ name }) => `references/${name}`)
    .filter(isCardPath)
  if (paths.length === 0) return
  // A card that the history knows is not rescued again from here.
  const known = [...stepsFrom(ctx, uid, 1).flatMap((step) => cardsAt(ctx, step)), ...lossesOf(ctx, uid)]
  for (const path of paths) {
    const file = join(leftover, path)
    const stats = isReadable(file) ? entryAt(file) : undefined
    if (!stats?.isFile() || stats.size > MAX_TEXT_BYTES) continue
    const card = { path, hash: ctx.snapshots.put(readFileSync(file)) }
    if (isAmong(card, known)) continue
    ctx.snapshots.save()
    recordLoss(ctx, uid, card)
  }
}

/** Another app's interrupted update leaves the old folder beside the skill, perhaps with the only copy of a card. */
export function noticeLeftoverCards(ctx: Context): void {
  const skills = ctx.db.all<{ uid: string; path: string }>(
    "SELECT uid, path FROM sm_skills WHERE kind = 'library'",
  )
  const uids = new Map(skills.map(({ uid, path }) => [path, uid]))
  for (const folder of new Set(skills.map(({ path }) => dirname(path)))) {
    for (const entry of peekFolder(folder)) {
      const name = entry.isDirectory() && LEFTOVER.exec(entry.name)?.[1]
      const uid = name && uids.get(join(folder, name))
      if (uid) rescueFrom(ctx, uid, join(folder, entry.name))
    }
  }
}
