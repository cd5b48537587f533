import { countOverlaps } from '#shared/conflict-markers.ts'
import { Refusal } from '#shared/errors.ts'
import { hunksOf, withHunks } from '#shared/hunks.ts'
import type { ProposalItem } from '#shared/model/app.ts'
import type { ProposalRow, SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { withoutDateComment } from '#core/foundation/skill-text/dating.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { carries, carryOver } from '#core/foundation/skill-text/merge.ts'
import { placedIn } from '#core/features/lessons/standing.ts'
import type { Choice } from '#core/features/pending/pending-change.ts'

interface Offer extends Pick<ProposalItem, 'stale' | 'rebased' | 'hunks'> {
  before: string
  after: string
  /** The proposal as it is offered. */
  placed: ProposalRow
}

const KEY_LENGTH = 6

/** Our own date comment is no reason for a conflict. */
const plain = (text: string): string => withoutDateComment(withLineFeeds(text))

/** The proposal carried over to SKILL.md as it is now, or as it was written if it is stale. */
export function offerOf(row: ProposalRow, current: string): Offer {
  const placed = placedIn(current, row)
  const [base, now, text] = [plain(placed.base), plain(current), plain(placed.text)]
  const { merged, clean } = carryOver(base, now, text)
  const [before, after] = clean ? [now, merged] : [base, text]
  const shown = hashOf(`${before}\0${after}`)
  const hunks = hunksOf(before, after).map((hunk) => ({
    ...hunk,
    key: hashOf(`${shown} ${hunk.start}`).slice(0, KEY_LENGTH),
  }))
  return { before, after, placed, hunks, stale: !clean, rebased: clean && base !== now }
}

export function assertKeepsFields(before: string, after: string): void {
  const [had, has] = [before, after].map((each) => readFrontMatter(each).fields)
  const lost = ['name', 'description'].find((field) => had?.get(field) && !has?.get(field))
  if (lost) throw new Refusal('error.losesField', { field: lost })
  if (after.trim() === '') throw new Refusal('error.emptyEntry')
}

/** An edit is merged with later changes, as a proposal is, so that it does not silently revert them. */
function editedText(skill: SkillRow, base: string, current: string, text: string): string {
  if (countOverlaps(text) > countOverlaps(current)) throw new Refusal('error.editHasMarkers')
  const merge = carryOver(plain(base), plain(current), plain(text))
  if (!merge.clean) throw new Refusal('error.editOverlaps', { skill: skill.id }, merge)
  return merge.merged
}

function chosenText(
  row: ProposalRow,
  skill: SkillRow,
  current: string,
  offer: Offer,
  choice: Choice,
): string {
  const { hunks: keys, text, base } = choice
  if (text !== undefined && keys) throw new Refusal('error.hunksOrEdit')
  if (text !== undefined) {
    // A copy that was printed after the latest change has that change in it.
    const isRecent = carries(plain(row.base), plain(current), plain(text))
    return editedText(skill, base ?? (isRecent ? current : row.base), current, text)
  }
  if (offer.stale) throw new Refusal('error.staleProposal', { skill: skill.id, proposal: row.id })
  if (!keys) return offer.after
  const unknown = keys.find((key) => !offer.hunks.some((hunk) => hunk.key === key))
  if (unknown) throw new Refusal('error.noSuchHunk', { hunk: unknown, proposal: row.id, skill: skill.id })
  return withHunks(
    offer.before,
    offer.hunks.filter(({ key }) => keys.includes(key)),
  )
}

/** The SKILL.md that results from a person's choice. Only `whole` is exactly the text that was proposed. */
export function resolveChoice(
  row: ProposalRow,
  skill: SkillRow,
  current: string,
  choice: Choice,
): { text: string; how: 'whole' | 'rebased' | 'part' | 'edited' } {
  const offer = offerOf(row, current)
  const text = chosenText(row, skill, current, offer, choice)
  assertKeepsFields(plain(current), text)
  if (text === offer.after) return { text, how: offer.rebased ? 'rebased' : 'whole' }
  return { text, how: choice.hunks ? 'part' : 'edited' }
}
