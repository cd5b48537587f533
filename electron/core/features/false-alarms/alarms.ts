import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { placeText, type SecretPlace, type FalseAlarm } from '#shared/model/secrets.ts'
import { isManaged } from '#shared/model/skill.ts'
import { noteUncheckableRead } from '#core/foundation/base/reads.ts'
import { SecondThread } from '#core/foundation/base/second-thread.ts'
import type { Context, LightContext } from '#core/foundation/context/context.ts'
import { PREFIX, storedFalseAlarms } from '#core/foundation/secrets/false-alarms.ts'
import { FreeFolders } from '#core/foundation/secrets/free-folders.ts'
import { heldSecrets } from '#core/foundation/secrets/held.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { allSkills, assertPresent, requireSkill, requireSkills } from '#core/kernel/skills/skills.ts'
import { forgetSettled, markSettled } from '#core/kernel/records/settled-rows.ts'
import { alarmsOf, FIND_ALARMS } from './in-skill.ts'

const ID_LENGTH = 8

/** Fewer are searched before a second thread is up. */
const MANY_SKILLS = 150

export async function findAlarms(ctx: Context, { ids }: ParsedInput<'secrets.find'>): Promise<SecretPlace[]> {
  const skills = ids
    ? requireSkills(ctx, ids).map(assertPresent)
    : allSkills(ctx).filter(({ kind, missing }) => isManaged(kind) && !missing)
  const free = new FreeFolders(ctx, 'without-alarms')
  const questions = free.questionsOn(skills, heldSecrets(ctx.env, ctx.keys))
  const thread = new SecondThread(ctx.programs)
  if (questions.filter(({ freeAt }) => !freeAt).length >= MANY_SKILLS) {
    noteUncheckableRead()
    thread.start()
  }
  const answers = await thread
    .share(FIND_ALARMS, questions, { job: ctx.job, stage: 'skills' })
    .finally(() => thread.end())
  free.note(answers)
  // The hash of a weak password would give it away.
  return skills.flatMap(
    ({ id }, at) => answers[at]?.found.map(({ hash: _hash, ...place }) => ({ skill: id, ...place })) ?? [],
  )
}

export function planAllow(draft: Draft, { id, path, line, column }: ParsedInput<'secrets.allow'>): void {
  const skill = assertPresent(requireSkill(draft.ctx, id))
  const [alarm, ...others] = alarmsOf(new SkillSecrets(draft.ctx, skill.path), path).filter(
    (each) => (line ?? each.line) === each.line && (column ?? each.column) === each.column,
  )
  const asked = placeText({ skill: skill.id, path, line, column })
  if (!alarm) throw new Refusal('secrets.noAlarm', { place: asked })
  if (others.some(({ hash }) => hash !== alarm.hash))
    throw new Refusal('secrets.severalAlarms', { place: asked, skill: skill.id })
  const place = placeText({ ...alarm, skill: skill.id, column: null })
  markSettled(draft, `${PREFIX}${alarm.hash} ${place}`)
  draft.summary = message('op.allowFalseAlarm', { place })
}

export function planRevoke(draft: Draft, { id }: { id: string }): void {
  const alarm = storedFalseAlarms(draft.ctx).find(({ hash }) => hash.slice(0, ID_LENGTH) === id)
  if (!alarm) throw new Refusal('secrets.noSuchAlarm', { id })
  forgetSettled(draft, alarm)
  draft.summary = message('op.revokeFalseAlarm', { place: alarm.place })
}

export const listFalseAlarms = (ctx: LightContext): FalseAlarm[] =>
  storedFalseAlarms(ctx)
    .map(({ hash, place }) => ({ id: hash.slice(0, ID_LENGTH), place }))
    .sort((a, b) => a.place.localeCompare(b.place))
