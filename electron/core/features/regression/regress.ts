import { toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Comparison, Regression } from '#shared/model/optimize.ts'
import { isBad, type LintFinding } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { impactOf } from '#core/services/graph/impact.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { chooseModel } from '#core/services/models/choose.ts'
import { distinct } from '#core/features/testing/common/plans.ts'
import { subjectAt, type Subject } from '#core/features/testing/common/subject.ts'
import { candidateBytes, entryBytesOf, entryTextOf, withCandidate } from './candidate.ts'
import type { Compared } from './compare.ts'
import { gainOf } from './gate.ts'
import { triggerCasesOf } from './held-out.ts'
import { errorsOf, failingErrors, newErrors } from './lint.ts'
import { requireAllSeen, simulates, suitesOf, testOptionsFor, type RegressOptions } from './suites.ts'
import { compareBehavior, compareTriggers, type Versions } from './versions.ts'

const NOTHING: Regression = { verdict: 'untested', lint: [], comparisons: [], gain: null, notices: [] }

const WORST_FIRST = ['fail', 'error', 'inconclusive'] as const

const canGoOn = ({ verdict }: Regression): boolean => verdict === 'untested' || !isBad(verdict)
const linted = (lint: LintFinding[]): Regression => ({
  ...NOTHING,
  lint,
  verdict: lint.length > 0 ? 'fail' : 'untested',
})

const withNotices = (soFar: Regression, ...notices: Message[]): Regression => ({
  ...soFar,
  notices: distinct([...soFar.notices, ...notices]),
})

/** Turns a fault outside any comparison into an error verdict, and the first notice. Only cancelling rejects. */
async function faultAsVerdict(
  ctx: Context,
  soFar: Regression,
  work: () => Promise<Regression>,
): Promise<Regression> {
  try {
    return await work()
  } catch (error) {
    ctx.job.throwIfCancelled()
    return { ...soFar, verdict: 'error', gain: null, notices: [toFailure(error).said, ...soFar.notices] }
  }
}

/** Adds a comparison, unless an earlier one ended in an error. A case that got worse outranks a later error. */
async function addComparison(
  ctx: Context,
  soFar: Regression,
  about: Pick<Comparison, 'layer' | 'skill'>,
  compare: () => Promise<Compared>,
): Promise<Regression> {
  if (soFar.comparisons.some(({ error }) => error)) return soFar
  const { notices, ...compared } = await compare().catch((error: unknown): Compared => {
    ctx.job.throwIfCancelled()
    return { verdict: 'error', cases: [], error: toFailure(error).said, notices: [] }
  })
  const comparisons = [...soFar.comparisons, { ...about, ...compared }]
  // A real agent settles what a simulation of the same cases could not.
  const isSettled = ({ layer, skill, verdict }: Comparison): boolean =>
    verdict === 'inconclusive' &&
    (layer === 'simulated' || layer === 'dependent') &&
    comparisons.some((other) => other.layer === 'real' && other.skill === skill)
  const counted = comparisons.filter((each) => !isSettled(each))
  const verdict = WORST_FIRST.find((each) => counted.some((one) => one.verdict === each)) ?? 'pass'
  return withNotices(
    { ...soFar, verdict, comparisons, gain: compared.error ? null : gainOf(comparisons) },
    ...notices,
  )
}

async function addTriggers(
  ctx: Context,
  versions: Versions,
  options: RegressOptions,
  budget: Budget,
): Promise<Regression> {
  const { live, current, candidate } = versions
  const cases = candidate ? triggerCasesOf(live).heldOut : []
  if (!candidate || cases.length === 0) return NOTHING
  const keys = ['name', 'description', 'manualOnly'] as const
  // The router would be asked the very same thing on both sides, so any difference would be noise.
  if (keys.every((key) => current.document[key] === candidate.document[key]))
    return withNotices(NOTHING, message('regress.sameListing'))
  const model = chooseModel(ctx, budget, options.model)
  const start = model ? NOTHING : withNotices(NOTHING, message('trigger.offline'))
  return addComparison(ctx, start, { layer: 'trigger', skill: live.label }, () =>
    compareTriggers(ctx, { ...versions, candidate }, cases, model),
  )
}

function untestedNotice(ctx: Context, { live, current, candidate }: Versions, labels: string[]): Message[] {
  if (!live.skill || labels.length === 0) return []
  const breaks =
    !candidate ||
    impactOf(ctx, live.skill, { before: entryTextOf(current), after: entryTextOf(candidate) }).contractChanged
  return [
    message(breaks ? 'regress.contractUntested' : 'regress.dependentsUntested', {
      skills: labels.join(', '),
    }),
  ]
}

async function addBehavior(
  ctx: Context,
  versions: Versions,
  options: RegressOptions & { real: boolean },
  budget: Budget,
  soFar: Regression,
): Promise<Regression> {
  const { live, candidate } = versions
  const { real } = options
  const suites = await suitesOf(ctx, live)
  // A skill that is removed has no job of its own left to do.
  const runnable = suites.filter(({ owner, cases }) => cases.length > 0 && (candidate || owner !== live))
  requireAllSeen(ctx, suites, options, runnable)

  const untested = suites.flatMap(({ owner, cases }) =>
    owner !== live && cases.length === 0 ? owner.label : [],
  )
  let regression = withNotices(soFar, ...untestedNotice(ctx, versions, untested))
  if (real && runnable.length === 0) regression = withNotices(regression, message('regress.nothingForReal'))
  for (const suite of runnable) {
    const { owner } = suite
    const layer = real ? 'real' : owner === live ? 'simulated' : 'dependent'
    regression = await addComparison(ctx, regression, { layer, skill: owner.label }, () =>
      compareBehavior(ctx, versions, suite, testOptionsFor(ctx, owner, options, real), budget),
    )
  }
  return regression
}

/** Compares the live text with another. Both are copies, so that an edit meanwhile cannot change one side. */
const withVersions = (
  ctx: Context,
  live: Subject,
  text: string,
  work: (versions: Versions) => Promise<Regression>,
): Promise<Regression> =>
  withCandidate(ctx, live, entryTextOf(live), (current) =>
    withCandidate(ctx, live, text, (candidate) => work({ live, current, candidate })),
  )

/** L1. The text is linted in the live skill's place, where its links lead somewhere. */
export const lintCandidate = (ctx: Context, subject: Subject, text: string): Promise<Regression> =>
  faultAsVerdict(ctx, NOTHING, async () =>
    linted(
      failingErrors(
        await errorsOf(subject, subject),
        await errorsOf(subject, subject, candidateBytes(subject, text)),
      ),
    ),
  )

/** L1, L2, and the cases of the skills that depend on this one. */
export async function regressCandidate(
  ctx: Context,
  subject: Subject,
  text: string,
  options: RegressOptions,
  budget: Budget,
): Promise<Regression> {
  const lint = await lintCandidate(ctx, subject, text)
  if (!canGoOn(lint)) return lint
  return faultAsVerdict(ctx, NOTHING, () =>
    withVersions(ctx, subject, text, async (versions) => {
      const triggers = await addTriggers(ctx, versions, options, budget)
      return addBehavior(ctx, versions, { ...options, real: false }, budget, triggers)
    }),
  )
}

/** Adds L3. What has already failed is not worth an agent's runs. */
export async function regressForReal(
  ctx: Context,
  subject: Subject,
  text: string,
  options: RegressOptions,
  budget: Budget,
  soFar: Regression,
): Promise<Regression> {
  if (!canGoOn(soFar)) return soFar
  return faultAsVerdict(ctx, soFar, () =>
    withVersions(ctx, subject, text, (versions) =>
      addBehavior(ctx, versions, { ...options, real: true }, budget, soFar),
    ),
  )
}

const versionAt = (live: Subject, folder: string): Subject => ({
  ...subjectAt(realPath(folder), live.skill),
  skill: undefined,
})

async function lintVersions(ctx: Context, { live, current, candidate }: Versions): Promise<Regression> {
  if (!candidate) return NOTHING
  const fresh = failingErrors(await errorsOf(live, current), await errorsOf(live, candidate))
  if (fresh.length === 0 || candidate.path === live.path) return linted(fresh)
  // In a copy, links to siblings and cases lead nowhere. That is no fault of the candidate's.
  const asCopy = await withCandidate(ctx, live, entryTextOf(candidate), (copy) => errorsOf(live, copy))
  const ofCopying = newErrors(await errorsOf(live, live, entryBytesOf(candidate)), asCopy)
  return linted(newErrors(ofCopying, fresh))
}

/** Every layer on two folders, with the live skill's cases. A `candidate` of `null` is the skill's removal. */
export const compareVersions = (
  ctx: Context,
  subject: Subject,
  folders: { current: string; candidate: string | null },
  options: RegressOptions,
  budget: Budget,
): Promise<Regression> =>
  faultAsVerdict(ctx, NOTHING, async () => {
    const candidate = folders.candidate === null ? null : versionAt(subject, folders.candidate)
    const versions = { live: subject, current: versionAt(subject, folders.current), candidate }
    const lint = await lintVersions(ctx, versions)
    if (!canGoOn(lint)) return lint
    let regression = await addTriggers(ctx, versions, options, budget)
    if (simulates(ctx, options))
      regression = await addBehavior(ctx, versions, { ...options, real: false }, budget, regression)
    return options.agent && canGoOn(regression)
      ? addBehavior(ctx, versions, { ...options, real: true }, budget, regression)
      : regression
  }).then((regression) => (folders.candidate === null ? { ...regression, removal: true } : regression))
