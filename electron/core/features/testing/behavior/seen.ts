import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import type { Risk } from '#shared/model/sources.ts'
import type { BehaviorCase, TestPlan } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import { isHeld } from '#core/kernel/skills/skills.ts'
import { risksInFolder } from '#core/services/risks/scan.ts'
import type { Subject } from '../common/subject.ts'
import { inputsOf } from './files.ts'

/** A skill that is synced counts even if it began here, since anyone on the remote can change its cases. */
function isThirdParty(ctx: Context, { skill }: Subject): boolean {
  if (!skill) return false
  if (skill.kind === 'plugin' || skill.kind === 'builtin') return true
  if ((originOf(skill)?.kind ?? 'folder') !== 'folder') return true
  return ctx.db.get('SELECT 1 FROM sm_synced_skills WHERE skill_uid = ?', skill.uid) !== undefined
}

/** Nothing says who wrote a plain folder. It counts as a stranger's if it would be held on its way into the library. */
export function unreadRisks({ skill, path }: Subject): Risk[] {
  if (skill && skill.kind !== 'found' && !isHeld(skill)) return []
  const dismissed = skill ? parseList(skill.dismissed_risks) : []
  return risksInFolder(path).filter(({ severity, key }) => severity === 'serious' && !dismissed.includes(key))
}

/** An input file can instruct an agent as well as a prompt can, so its bytes are part of the case. */
function caseDigest(subject: Subject, testCase: BehaviorCase, risks: Risk[]): string {
  const inputs = [...inputsOf(subject, testCase)].map(([path, bytes]) => [path, hashOf(bytes)])
  return hashOf(JSON.stringify([subject.skill?.uid, testCase, inputs, ...risks.map(({ key }) => key)]))
}

function findUnseen(ctx: Context, subject: Subject, options: TestOptions, cases: BehaviorCase[]) {
  // Grading saved output runs no case.
  const risks = options.savedRuns ? [] : unreadRisks(subject)
  const isGated = risks.length > 0 || (!options.savedRuns && isThirdParty(ctx, subject))
  const unseen = (isGated ? cases : [])
    .map((testCase) => ({ testCase, digest: caseDigest(subject, testCase, risks) }))
    .filter(({ digest }) => !ctx.db.get('SELECT 1 FROM sm_seen_cases WHERE digest = ?', digest))
  const digests = unseen.map(({ digest }) => digest)
  return { cases: unseen.map(({ testCase }) => testCase), digests, digest: hashOf(digests.join()) }
}

export function unseenCases(
  ctx: Context,
  subject: Subject,
  options: TestOptions,
  chosen: BehaviorCase[],
): TestPlan['unseen'] {
  const { cases, digest } = findUnseen(ctx, subject, options, chosen)
  return cases.length > 0 ? { digest, cases } : null
}

/** Refuses unless a person has seen these very cases, and remembers that they have. */
export function requireSeen(
  ctx: Context,
  subject: Subject,
  options: TestOptions,
  chosen: BehaviorCase[],
): void {
  const { digests, digest } = findUnseen(ctx, subject, options, chosen)
  if (digests.length === 0) return
  if (options.seen !== digest) throw new Refusal('behavior.unseen', { skill: subject.label })
  ctx.db.write(() => {
    for (const each of digests) ctx.db.run('INSERT OR IGNORE INTO sm_seen_cases (digest) VALUES (?)', each)
  })
}
