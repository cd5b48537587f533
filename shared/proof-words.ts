import { message, type Message } from './messages.ts'
import type { CardProof, ProblemCount } from './model/lessons.ts'

const counted = ({ problems, uses }: ProblemCount) => ({ problems, count: uses })

/** How often a card's problem came up, a sentence at a time. */
export function proofCounts(proof: CardProof | null): Message[] {
  if (!proof) return [message('proof.off')]
  const { before, since, sinceChange } = proof
  if (before.uses + since.uses === 0) return [message('proof.noUses')]
  return [
    before.uses > 0 ? message('proof.before', counted(before)) : message('proof.noneBefore'),
    since.uses === 0
      ? message('proof.noneSince')
      : message(before.uses > 0 ? 'proof.since' : 'proof.sinceOnly', counted(since)),
    ...(sinceChange ? [message('proof.sinceChange', counted(sinceChange))] : []),
  ]
}

export const proofVerdict = (proof: CardProof | null): Message[] =>
  proof && proof.before.uses + proof.since.uses > 0 ? [message(`proof.verdict.${proof.verdict}`)] : []
