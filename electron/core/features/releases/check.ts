import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Comparison, Regression } from '#shared/model/optimize.ts'
import type { CheckPlan, CheckResult } from '#shared/model/releases.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { diffIterations } from '#core/kernel/history/iterations.ts'
import { Draft } from '#core/kernel/journal/draft.ts'
import { assertPresent, requireManaged } from '#core/kernel/skills/skills.ts'
import { noticeImpact, noticeImpactOfFiles } from '#core/services/graph/impact.ts'
import { budgetFor } from '#core/services/models/choose.ts'
import { entryTextOf, withCandidate, withScratch } from '#core/features/regression/candidate.ts'
import { planRegression } from '#core/features/regression/plan.ts'
import { compareVersions } from '#core/features/regression/regress.ts'
import { saveCheck, type Checked } from '#core/features/review/checks.ts'
import { proposedTextNow } from '#core/features/review/proposals.ts'
import { chooseAgent, defaultAgentNotice } from '#core/features/testing/agents/agent-model.ts'
import { sideFolder, iterationSide } from '#core/features/testing/benchmark/sides.ts'
import { liveIteration } from '#core/features/testing/common/runs.ts'
import { subjectOf, type Subject } from '#core/features/testing/common/subject.ts'
import { acceptedReleases, releasableIteration } from './release.ts'

type Input = ParsedInput<'checks.run'>
type Folders = Parameters<typeof compareVersions>[2]

/** The two versions that a check compares. */
interface Pair {
  compares: Message
  /** Set if the result belongs on a proposal. */
  checked?: Checked
  noteImpact: (draft: Draft, skill: SkillRow) => void
  withFolders: (work: (folders: Folders) => Promise<Regression>) => Promise<Regression>
}

function revisionPair(ctx: Context, subject: Subject, text: string, compares: Message): Pair {
  if (text.trim() === '') throw new Refusal('error.emptyEntry')
  const [before, after] = [entryTextOf(subject), withLineFeeds(text)]
  return {
    compares,
    noteImpact: (draft, skill) => noticeImpact(draft, skill, { before, after }),
    // Both are copies, so that they differ in SKILL.md alone.
    withFolders: (work) =>
      withCandidate(ctx, subject, before, (current) =>
        withCandidate(ctx, subject, after, (candidate) =>
          work({ current: current.path, candidate: candidate.path }),
        ),
      ),
  }
}

function releasePair(ctx: Context, subject: Subject, skill: SkillRow): Pair {
  const live = releasableIteration(ctx, skill)
  const last = acceptedReleases(ctx, skill).at(-1)
  const iteration = last?.iteration ?? live
  const side = iterationSide(ctx, subject, iteration)
  return {
    compares: last ? message('check.release', { tag: last.tag }) : message('check.firstRelease'),
    noteImpact: (draft) => noticeImpactOfFiles(draft, skill, diffIterations(ctx, skill, iteration, live)),
    withFolders: (work) =>
      withScratch(ctx, (scratch) =>
        work({ current: sideFolder(ctx, subject, side, scratch) ?? subject.path, candidate: subject.path }),
      ),
  }
}

function pairOf(ctx: Context, subject: Subject, skill: SkillRow, before: Input['before']): Pair {
  switch (before.kind) {
    case 'release':
      return releasePair(ctx, subject, skill)
    case 'revision':
      return revisionPair(ctx, subject, before.text, message('check.revision'))
    case 'proposal': {
      const { proposal } = before
      const proposed = proposedTextNow(ctx, proposal, before)
      if (proposed.skill.uid !== skill.uid) throw new Refusal('error.noSuchProposal', { proposal })
      const pair = revisionPair(ctx, subject, proposed.text, message('check.proposal', { proposal }))
      return { ...pair, checked: proposed.checked }
    }
    case 'removal':
      return {
        compares: message('check.removal', { skill: skill.id }),
        noteImpact: (draft) => noticeImpact(draft, skill, 'removal'),
        withFolders: (work) => work({ current: subject.path, candidate: null }),
      }
  }
}

async function open(ctx: Context, input: Input) {
  const { id, before, model, judge, seen } = input
  const known = assertPresent(requireManaged(ctx, id))
  const subject = await subjectOf(ctx, known.id)
  const skill = subject.skill ?? known
  const options = { model, judge, seen, agent: input.real ? chooseAgent(ctx, input) : undefined }
  return { subject, skill, options, ...pairOf(ctx, subject, skill, before) }
}

export async function planCheck(ctx: Context, input: Input): Promise<CheckPlan> {
  const { subject, skill, options, compares, noteImpact } = await open(ctx, input)
  const draft = new Draft(ctx)
  noteImpact(draft, skill)
  const plan = await planRegression(ctx, subject, { ...options, removal: input.before.kind === 'removal' })
  if (plan.agent) plan.notices.push(...(await defaultAgentNotice(ctx, input)))
  return { ...plan, maxCostUsd: budgetFor(ctx, input.maxCostUsd).maxUsd, compares, impact: draft.notices }
}

/** No worse than before is not enough for a release: the skill's own behaviour cases must mostly pass. */
function failIfOwnCasesFail(regression: Regression, skill: string): Regression {
  const failing = ({ layer, skill: owner, cases }: Comparison): string[] =>
    layer === 'trigger' || owner !== skill
      ? []
      : cases.flatMap((each) => (each.candidate <= 0.5 ? each.case : []))
  const cases = [...new Set(regression.comparisons.flatMap(failing))]
  if (cases.length === 0) return regression
  return {
    ...regression,
    verdict: 'fail',
    comparisons: regression.comparisons.map((each) =>
      failing(each).length > 0 ? { ...each, verdict: 'fail' } : each,
    ),
    notices: [message('check.casesFail', { cases: cases.join(', ') }), ...regression.notices],
  }
}

export async function runCheck(ctx: Context, input: Input): Promise<CheckResult> {
  const { subject, skill, options, compares, checked, withFolders } = await open(ctx, input)
  const iteration = liveIteration(ctx, subject) ?? 0
  const budget = budgetFor(ctx, input.maxCostUsd)
  const spent = budget.meter()
  const compared = await withFolders((folders) => compareVersions(ctx, subject, folders, options, budget))
  const regression = new SkillSecrets(ctx, subject.path).hide(
    input.before.kind === 'release' ? failIfOwnCasesFail(compared, skill.id) : compared,
  )
  // An error says nothing about the proposal, and must not replace a result that does.
  if (checked && regression.verdict !== 'error') saveCheck(ctx, checked, regression)
  return { compares, iteration, regression, cost: spent() }
}
