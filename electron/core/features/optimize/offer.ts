import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { CandidateEvidence } from '#shared/model/optimize.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { openForChange, readEntryText } from '#core/features/editing/immutable.ts'
import { putProposal, updateProposal } from '#core/features/editing/proposal-rows.ts'
import { gainOf, hasLowerCase, opensGate } from '#core/features/regression/gate.ts'
import { planApproveProposal } from '#core/features/review/proposals.ts'
import { newRisks, sameProposals } from './candidate.ts'
import { howChosen, testedCount } from './choose.ts'
import { workOn } from './store.ts'
import { reachedThreshold, textOfRound, totalOf, type Work } from './work.ts'

const REASON_CHARACTERS = 1000

const isUnchanged = (draft: Draft, skill: SkillRow, { base }: Work): boolean =>
  withLineFeeds(readEntryText(draft, skill)) === base

/** What the optimiser said of each round that the candidate grew from. */
function summariesOf(work: Work, index: number | null): string[] {
  const round = work.rounds[index ?? 0]
  return round?.summary ? [...summariesOf(work, round.parent ?? 0), round.summary] : []
}

/** Puts the best candidate in Review. One that is there already, as after a crash, only gets the new evidence. */
export async function offer(ctx: Context, { id }: SkillRow, work: Work): Promise<Partial<Work>> {
  const { base, best, rounds, ending, regression } = work
  if (!ending || !regression) throw new Error('A candidate is offered only after its tests')
  const text = textOfRound(work, best)
  let result: Partial<Work> = {}

  await runOperation(ctx, {}, async (draft) => {
    const skill = await openForChange(draft, id)
    const same = sameProposals(ctx, work, text)
    if (same.some(({ state }) => state === 'rejected')) {
      result = { outcome: 'not-offered', notices: [...work.notices, message('optimize.rejected')] }
      return
    }
    const warnings = [
      ...newRisks(skill, base, text).map(({ line, said }) =>
        message('optimize.newRisk', { line, risk: said }),
      ),
      ...(isUnchanged(draft, skill, work) ? [] : [message('optimize.changedMeanwhile')]),
    ]
    const evidence: CandidateEvidence = {
      kind: 'candidate',
      run: work.id,
      ending,
      scores: { current: totalOf(rounds[0]), candidate: totalOf(rounds[best ?? 0]) },
      regression: {
        ...regression,
        gain: gainOf(regression.comparisons, Math.max(1, testedCount(work))),
        notices: [...regression.notices, howChosen(work), ...warnings],
      },
    }
    const reason = clip(summariesOf(work, best).join(' '), REASON_CHARACTERS)
    const waiting = same.find(({ state }) => state === 'open')
    draft.summary = message('op.propose', { skill: skill.id })
    draft.defaultReason = reason
    if (waiting) updateProposal(draft, waiting, { evidence: JSON.stringify(evidence) })
    const author = `optimize (${work.model})`
    const proposal = waiting?.id ?? putProposal(draft, skill, { base, text, author, reason, evidence })
    result = { outcome: 'in-review', proposal, regression: evidence.regression }
  })
  return result
}

function whyNotMerged(draft: Draft, skill: SkillRow, work: Work): Message | undefined {
  const text = textOfRound(work, work.best)
  if (!skill.mutable) return message('optimize.gateProtected')
  if (!reachedThreshold(work, work.best)) return message('optimize.gateScore')
  if (work.regression && hasLowerCase(work.regression)) return message('optimize.gateLower')
  if (!work.regression || !opensGate(work.regression)) return message('optimize.gateNoGain')
  if (newRisks(skill, work.base, text).length > 0) return message('optimize.gateRisk')
  if (!isUnchanged(draft, skill, work)) return message('optimize.gateChanged')
  // A repeated candidate is already in Review, or was undone. Retrying until it passes by luck must not work either.
  const offeredBefore = workOn(draft.ctx, skill.uid).some(
    (other) => other.id !== work.id && other.proposal !== null && textOfRound(other, other.best) === text,
  )
  return offeredBefore ? message('optimize.gateOfferedBefore') : undefined
}

/** The confidence gate approves the proposal in an operation of its own, so undoing that puts it back in Review. */
export async function passGate(ctx: Context, { id }: SkillRow, work: Work): Promise<Partial<Work>> {
  const { proposal } = work
  if (proposal === null || !readSettings(ctx).confidenceGate) return {}
  const shut = (why: Message) => ({ notices: [...work.notices, message('optimize.gateShut', { why })] })
  const stored = sameProposals(ctx, work, textOfRound(work, work.best)).find((row) => row.id === proposal)
  if (stored?.state === 'approved') return { outcome: 'merged' }
  if (stored?.state !== 'open') return { outcome: 'not-offered' }
  try {
    const { status, plan } = await runOperation(ctx, {}, async (draft) => {
      const why = whyNotMerged(draft, await openForChange(draft, id), work)
      if (why) throw Refusal.of(why)
      await planApproveProposal(draft, { proposal })
      draft.summary = message('op.gateMerge', { skill: id, run: work.id })
    })
    return status === 'applied' ? { outcome: 'merged' } : shut(plan.consents[0] ?? plan.summary)
  } catch (error) {
    ctx.job.throwIfCancelled()
    if (!(error instanceof Refusal)) throw error
    return shut(error.said)
  }
}
