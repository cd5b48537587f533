import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import type { Risk } from '#shared/model/sources.ts'
import type { BehaviorCase, TestPlan } from '#shared/model/testing.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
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

type Unseen = NonNullable<TestPlan['unseen']>
type Options = Pick<TestOptions, 'agent' | 'simulated' | 'savedRuns' | 'seen'>

/** `warnings` are what the person was warned of. An input file can instruct an agent too, so its bytes count. */
function caseDigest(subject: Subject, testCase: BehaviorCase, warnings: string[]): string {
  const inputs = [...inputsOf(subject, testCase)].map(([path, bytes]) => [path, hashOf(bytes)])
  return hashOf(JSON.stringify([subject.skill?.uid, testCase, inputs, ...warnings]))
}

function findUnseen(ctx: Context, subject: Subject, options: Options, cases: BehaviorCase[]) {
  // Grading saved output runs no case.
  if (options.savedRuns) return undefined
  const agent = options.agent ?? readSettings(ctx).testAgent
  const openAgent = !options.simulated && findClient(agent)?.tests?.readsAnyFile ? agent : undefined
  const warnings = unreadRisks(subject)
    .map(({ key }) => key)
    .concat(openAgent ?? [])
  if (warnings.length === 0 && !isThirdParty(ctx, subject)) return undefined
  const found = cases
    .map((testCase) => ({ testCase, digest: caseDigest(subject, testCase, warnings) }))
    .filter(({ digest }) => !ctx.db.get('SELECT 1 FROM sm_seen_cases WHERE digest = ?', digest))
  if (found.length === 0) return undefined
  const digests = found.map(({ digest }) => digest)
  const unseen: Unseen = {
    digest: hashOf(digests.join()),
    cases: found.map(({ testCase }) => testCase),
    ...(openAgent && { openAgent }),
  }
  return { unseen, digests }
}

/** The cases that a person must see before they run. */
export const unseenCases = (
  ctx: Context,
  subject: Subject,
  options: Options,
  cases: BehaviorCase[],
): Unseen | null => findUnseen(ctx, subject, options, cases)?.unseen ?? null

export const unseenRefusal = ({ label }: Subject, { openAgent }: Unseen): Refusal =>
  openAgent
    ? new Refusal('behavior.openAgent', { agent: openAgent })
    : new Refusal('behavior.unseen', { skill: label })

/** Refuses unless a person has seen these very cases, and remembers that they have. */
export function requireSeen(ctx: Context, subject: Subject, options: Options, cases: BehaviorCase[]): void {
  const found = findUnseen(ctx, subject, options, cases)
  if (!found) return
  if (options.seen !== found.unseen.digest) throw unseenRefusal(subject, found.unseen)
  ctx.db.write(() => {
    for (const each of found.digests)
      ctx.db.run('INSERT OR IGNORE INTO sm_seen_cases (digest) VALUES (?)', each)
  })
}
