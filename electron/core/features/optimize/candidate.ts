import { Refusal } from '#shared/errors.ts'
import type { Risk } from '#shared/model/sources.ts'
import type { LintFinding } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { ProposalRow, SkillRow } from '#core/foundation/db/rows.ts'
import { withoutDateComment } from '#core/foundation/skill-text/dating.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { carryOver } from '#core/foundation/skill-text/merge.ts'
import { findRisks } from '#core/services/risks/find.ts'
import { assertWithinCap } from '#core/features/editing/immutable.ts'
import { isAboutLoading } from '#core/features/lint/rules.ts'
import { candidateBytes } from '#core/features/regression/candidate.ts'
import { errorsOf } from '#core/features/regression/lint.ts'
import type { Subject } from '#core/features/testing/common/subject.ts'
import type { Revision } from './prompts.ts'
import { textOfRound, type Work } from './work.ts'

/** A round may take out or put in half the text's length, or this many characters in a short skill. */
const SMALL = { from: 600, to: 3000 }

export function applyRevision(text: string, { replacements }: Revision): string {
  for (const side of ['from', 'to'] as const) {
    const length = replacements.reduce((sum, each) => sum + each[side].length, 0)
    if (length > Math.max(SMALL[side], text.length / 2)) throw new Refusal('optimize.rewrite')
  }
  return replacements.reduce((changed, { from, to }) => {
    const parts = changed.split(withLineFeeds(from))
    if (parts.length !== 2) throw new Refusal('optimize.notFoundOnce', { count: parts.length - 1 })
    return parts.join(withLineFeeds(to))
  }, text)
}

export function newRisks(skill: SkillRow, base: string, text: string): Risk[] {
  const known = new Set(findRisks(skill.entry_file, Buffer.from(base)).map(({ key }) => key))
  return findRisks(skill.entry_file, Buffer.from(text)).filter(({ key }) => !known.has(key))
}

/** The skill's proposals that would turn `base` into `text`, though they may have been made before other edits. */
export function sameProposals(ctx: Context, { skillUid, base }: Work, text: string): ProposalRow[] {
  const [now, wanted] = [withoutDateComment(base), withoutDateComment(text)]
  return ctx.db.all<ProposalRow>('SELECT * FROM sm_proposals WHERE skill_uid = ?', skillUid).filter((row) => {
    const [from, proposed] = [withoutDateComment(row.base), withoutDateComment(row.text)]
    return proposed === wanted || carryOver(from, now, proposed).merged === wanted
  })
}

/** What makes this text's front matter invalid, or would keep a client from loading it. */
export const loadErrorsOf = async (subject: Subject, text: string): Promise<LintFinding[]> =>
  (await errorsOf(subject, subject, candidateBytes(subject, text))).filter(isAboutLoading)

/** Of the front matter only the description may change, so no round could fix any other error there. */
export async function assertFixable(subject: Subject, base: string): Promise<void> {
  const described = base.replace(/^description\s*[:：].*(?:\n[ \t].*)*/m, 'description: Sound.')
  const errors = await loadErrorsOf(subject, described)
  const lasting = errors.find(({ rule }) => rule !== 'description-missing')
  if (!lasting) return
  const { line, said } =
    (await loadErrorsOf(subject, base)).find(({ rule }) => rule === lasting.rule) ?? lasting
  throw new Refusal('optimize.mendFirst', { skill: subject.label, line, problem: said })
}

/** Other fields grant tools, run hooks or name the skill, and none of that is a matter of wording. */
function assertKeepsFrontMatter(base: string, text: string): void {
  const [had, has] = [readFrontMatter(base), readFrontMatter(text)]
  const lostDescription = had.fields.get('description') && !has.fields.get('description')
  if (has.findings.length > had.findings.length || lostDescription)
    throw new Refusal('optimize.breaksFrontMatter')
  const field = [...had.fields.keys(), ...has.fields.keys()].find(
    (key) => !/^description(?:\.|$)/.test(key) && had.fields.get(key) !== has.fields.get(key),
  )
  if (field) throw new Refusal('optimize.changesField', { field })
}

/** Refuses a candidate that is not worth paying to evaluate, or not safe to give to an agent. */
export function assertWorthEvaluating(ctx: Context, skill: SkillRow, work: Work, text: string): void {
  const { base, rounds } = work
  if (rounds.some((round, index) => !round.discarded && textOfRound(work, index).trim() === text.trim()))
    throw new Refusal('optimize.nothingNew')
  if (text.trim() === '') throw new Refusal('error.emptyEntry')
  assertKeepsFrontMatter(base, text)
  assertWithinCap(base, text)
  const serious = newRisks(skill, base, text).find(({ severity }) => severity === 'serious')
  if (serious) throw new Refusal('optimize.newRisk', { line: serious.line, risk: serious.said })
  if (sameProposals(ctx, work, text).some(({ state }) => state === 'rejected'))
    throw new Refusal('optimize.rejected')
}
