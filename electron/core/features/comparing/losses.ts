import { clip } from '#core/foundation/disk/text.ts'
import { cardAt } from '#core/foundation/skill-text/card-paths.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { diffsBetween, linesLost, namedLike, withoutCards, type Content } from './content.ts'
import type { Side } from './pair.ts'

const QUOTED_LINES = 3
const NAMED_FILES = 8

/** Says which lines, files and cards of the dropped skill are given up, and shows them all in the plan's diffs. */
export function reportLosses(draft: Draft, dropped: Side, { tree, slugs }: Content): void {
  const { snapshots } = draft.ctx
  const skill = dropped.skill.id
  const before = namedLike(snapshots, tree, withoutCards(snapshots, dropped.tree))
  const cardsLeft = dropped.tree.filter(({ path }) => {
    const card = cardAt(path)
    return card && !slugs.has(card.slug)
  })
  const losses = diffsBetween(snapshots, [...before, ...cardsLeft], withoutCards(snapshots, tree)).filter(
    (diff) => diff.status !== 'added' && (diff.before === null || linesLost(diff).length > 0),
  )
  if (losses.length === 0) draft.notice('compare.nothingLost', { skill })
  for (const diff of losses.slice(0, NAMED_FILES)) {
    const lost = linesLost(diff)
    const quoted = lost.slice(0, QUOTED_LINES).map((line) => `“${clip(line.trim(), 80)}”`)
    const lines = [...quoted, ...(lost.length > QUOTED_LINES ? ['…'] : [])].join(', ')
    if (diff.status === 'removed' || diff.before === null)
      draft.consent('compare.fileLost', { skill, file: diff.path })
    else draft.consent('compare.linesLost', { skill, file: diff.path, count: lost.length, lines })
  }
  if (losses.length > NAMED_FILES) draft.consent('compare.moreLost', { count: losses.length - NAMED_FILES })
  draft.diffs.push(...losses.map((diff) => ({ ...diff, path: `${skill}/${diff.path}` })))
}
