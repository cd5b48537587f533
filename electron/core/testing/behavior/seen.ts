import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import type { BehaviorCase, TestPlan } from '#shared/model/testing.ts'
import type { Context } from '../../context.ts'
import { originOf } from '../../sources/origin.ts'
import { hashOf } from '../../storage/snapshots.ts'
import type { Subject } from '../subject.ts'
import { inputsOf } from './files.ts'

/** A skill that is synced counts even if it began here, since anyone on the remote can change its cases. */
function isThirdParty(ctx: Context, { skill }: Subject): boolean {
  if (!skill) return false
  if (skill.kind === 'plugin' || skill.kind === 'builtin') return true
  if ((originOf(skill)?.kind ?? 'folder') !== 'folder') return true
  return ctx.db.get('SELECT 1 FROM sm_synced_skills WHERE skill_uid = ?', skill.uid) !== undefined
}

/** An input file can instruct an agent as well as a prompt can, so its bytes are part of the case. */
function digestOf(subject: Subject, testCase: BehaviorCase): string {
  const inputs = [...inputsOf(subject, testCase)].map(([path, bytes]) => [path, hashOf(bytes)])
  return hashOf(JSON.stringify([subject.skill?.uid, testCase, inputs]))
}

function findUnseen(ctx: Context, subject: Subject, options: TestOptions, cases: BehaviorCase[]) {
  // Grading saved output runs no case.
  const unseen = (options.savedRuns || !isThirdParty(ctx, subject) ? [] : cases)
    .map((testCase) => ({ testCase, digest: digestOf(subject, testCase) }))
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
