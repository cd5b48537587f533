import { overlapsIn } from '#shared/conflict-markers.ts'
import { type Incoming, type ReviewItem, filesRemovedBy } from '#shared/model/app.ts'
import type { FileConflict } from '#shared/model/sources.ts'
import { trialText } from './commands/trial.ts'
import { diffText, riskText } from './plan-text.ts'
import { proposalText } from './proposal-text.ts'
import { lines } from './terminal.ts'

/** Only the marked passages: `review ID --merged PATH` prints the whole file. */
function conflictText({ path, merged, removedBy }: FileConflict): string {
  if (removedBy)
    return `Conflict in ${path}: ${removedBy === 'mine' ? 'you removed it, and they changed it' : 'they removed it, and you changed it'}.`
  const passages = merged ? overlapsIn(merged) : ['Both sides changed it, and it cannot be merged as text.']
  return [`Conflict in ${path}:`, ...passages].join('\n')
}

function incomingText(item: Incoming): string {
  const { skill, via, deletes, renames, from, author, reason, diffs, conflicts, risks } = item
  const change = via === 'update' ? 'an update' : renames ? `a rename to ${renames}` : 'a change'
  const removed = filesRemovedBy(item)
  const ways = conflicts.length > 0 ? ' with --mine, --theirs or --merged PATH=FILE' : ''
  return lines(
    `${skill}: ${deletes ? `the ${deletes}'s deletion` : change} from ${author ?? from}${reason ? `: ${reason}` : ''}`,
    ...diffs.map(diffText),
    ...conflicts.map(conflictText),
    ...risks.map(riskText),
    removed.length > 0 && `Approving moves these to the trash: ${removed.join(', ')}`,
    `Next: approve ${skill}${ways}, or dismiss ${skill}`,
  )
}

export function reviewText(item: ReviewItem): string {
  const { skill } = item
  switch (item.kind) {
    case 'incoming':
      return incomingText(item)
    case 'held':
      return [
        `${skill}: kept from agents.`,
        ...item.risks.map(riskText),
        `Next: dismiss ${skill} to release it, or remove ${skill}`,
      ].join('\n')
    case 'lost-cards':
      return `${skill}: something else removed its cards: ${item.titles.join('; ')}\nNext: approve ${skill} to bring them back, or dismiss ${skill}`
    case 'canary':
      return `${trialText(item.trial)}\nNext: trial promote ${skill}, or trial withdraw ${skill}`
    case 'proposal':
      return proposalText(item)
    case 'changed':
      return `${skill}: SKILL.md was edited outside.\n${diffText(item.diff)}\nNext: approve ${skill} --reason TEXT, or revert ${skill}`
    case 'pointer':
      return `${skill}: SKILL.md does not point to its cards.\n${diffText(item.diff)}\nNext: approve ${skill}, or dismiss ${skill}`
    case 'missing':
      return `${skill}: missing from ${item.path}.\nNext: ${item.iteration ? `rollback ${skill} ${item.iteration}, or ` : ''}remove ${skill}`
  }
}
