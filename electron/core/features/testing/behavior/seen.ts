import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Risk } from '#shared/model/sources.ts'
import type { BehaviorCase, TestPlan } from '#shared/model/testing.ts'
import { assertPerson } from '#core/foundation/clients/caller.ts'
import { webToolsAmong } from '#core/foundation/clients/common/recipe.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { parseList } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { decodeText, editableText } from '#core/foundation/disk/text.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import { isHeld } from '#core/kernel/skills/skills.ts'
import { maskOf } from '#core/services/models/masked.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { risksInFolder } from '#core/services/risks/scan.ts'
import type { Subject } from '../common/subject.ts'
import { USUAL_TURNS } from './attempt.ts'
import { inputsOf } from './files.ts'
import { receivedCaseTest } from './received.ts'
import { readCheckCode, type CheckCode } from './script.ts'

/** Returns a test for whether someone else wrote a case. Sharing a skill does not make its cases theirs. */
function thirdPartyTest(ctx: Context, subject: Subject): (testCase: BehaviorCase) => boolean {
  const { skill } = subject
  const isInstalled =
    skill && (['plugin', 'builtin'].includes(skill.kind) || (originOf(skill)?.kind ?? 'folder') !== 'folder')
  return isInstalled ? () => true : receivedCaseTest(ctx, subject)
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

const isSeen = (ctx: Context, digest: string): boolean =>
  ctx.db.get('SELECT 1 FROM sm_seen_cases WHERE digest = ?', digest) !== undefined

const widens = ({ allowedTools, maxTurns = 0 }: BehaviorCase): boolean =>
  maxTurns > USUAL_TURNS || webToolsAmong(allowedTools).length > 0

/** One stray byte must not keep a script from being shown. */
const textOf = (bytes: Buffer): string | null =>
  bytes.subarray(0, 80).includes(0) ? editableText(bytes) : decodeText(bytes)

function shownCode(ctx: Context, codes: CheckCode[]): Unseen['code'] {
  const scripts = new Set(codes.map(({ file }) => file))
  return Array.from(new Map(codes.flatMap(({ files }) => [...files])), ([path, bytes]) => {
    const text = scripts.has(path) || isScript(path, 0) ? textOf(bytes) : null
    return { path, text: text && maskOf(ctx).hide(text, path) }
  })
}

/** A folder may be anyone's clone, so a check script or a wider grant is asked about whoever wrote it. */
function findUnseen(ctx: Context, subject: Subject, options: Options, cases: BehaviorCase[]) {
  // Grading saved output runs no case, but does run its script.
  const runsCases = !options.savedRuns
  const agent = options.agent ?? readSettings(ctx).testAgent
  const openAgent =
    runsCases && !options.simulated && findClient(agent)?.tests?.readsAnyFile ? agent : undefined
  const warnings = (runsCases ? unreadRisks(subject) : []).map(({ key }) => key).concat(openAgent ?? [])
  const isTheirs = thirdPartyTest(ctx, subject)
  const found = cases.flatMap((testCase) => {
    const code = testCase.checks.script && readCheckCode(subject, testCase.checks.script)
    const isAsked = runsCases && (warnings.length > 0 || isTheirs(testCase) || widens(testCase))
    const digests = [
      ...(isAsked ? [caseDigest(subject, testCase, warnings)] : []),
      ...(code ? [code.digest] : []),
    ]
    return digests.every((digest) => isSeen(ctx, digest)) ? [] : { testCase, digests, code }
  })
  if (found.length === 0) return undefined
  const digests = found.flatMap((each) => each.digests)
  const codes = found.flatMap(({ code }) => (code && !isSeen(ctx, code.digest) ? code : []))
  const unseen: Unseen = {
    digest: hashOf(digests.join()),
    cases: found.map(({ testCase }) => testCase),
    ...(openAgent && { openAgent }),
    ...((found.some(({ testCase }) => isTheirs(testCase)) || (warnings.length > 0 && !openAgent)) && {
      isThirdParty: true,
    }),
    powers: [
      ...(codes.length > 0 ? [message('behavior.runsScript')] : []),
      ...(runsCases && found.some(({ testCase }) => widens(testCase)) ? [message('behavior.widens')] : []),
    ],
    code: shownCode(ctx, codes),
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

export const unseenRefusal = ({ label }: Subject, { openAgent, powers }: Unseen): Refusal =>
  openAgent
    ? new Refusal('behavior.openAgent', { agent: openAgent })
    : new Refusal(powers.length > 0 ? 'behavior.unseenPowers' : 'behavior.unseen', { skill: label })

/** Refuses unless a person has seen these very cases, and remembers that they have. */
export function requireSeen(ctx: Context, subject: Subject, options: Options, cases: BehaviorCase[]): void {
  const found = findUnseen(ctx, subject, options, cases)
  if (!found) return
  if (options.seen !== found.unseen.digest) throw unseenRefusal(subject, found.unseen)
  if (found.unseen.code.length > 0) assertPerson(ctx)
  ctx.db.write(() => {
    for (const each of found.digests)
      ctx.db.run('INSERT OR IGNORE INTO sm_seen_cases (digest) VALUES (?)', each)
  })
}

/** Asked of the very bytes that will run, since the files can change while a test is under way. */
export function requireAgreedCode(ctx: Context, { file, digest }: CheckCode): void {
  if (!isSeen(ctx, digest)) throw new Refusal('behavior.scriptChanged', { file })
}
