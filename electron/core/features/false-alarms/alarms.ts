import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { placeText, type SecretPlace, type FalseAlarm } from '#shared/model/secrets.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context, LightContext } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { PREFIX, storedFalseAlarms } from '#core/foundation/secrets/false-alarms.ts'
import { FreeFolders } from '#core/foundation/secrets/free-folders.ts'
import { heldSecrets } from '#core/foundation/secrets/held.ts'
import { SkillSecrets, type Alarm } from '#core/foundation/secrets/skill.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { allSkills, assertPresent, requireSkill, requireSkills } from '#core/kernel/skills/skills.ts'
import { forgetSettled, markSettled } from '#core/kernel/records/settled-rows.ts'

const ID_LENGTH = 8

/** A `.env` file and what `.gitignore` names stay here whatever they hold, so they raise no alarm. */
function alarmsOf(
  secrets: SkillSecrets,
  skill: SkillRow,
  only?: string,
): (SecretPlace & Pick<Alarm, 'hash'>)[] {
  return secrets.files
    .filter(({ path }) => (only ?? path) === path && !isSecretFile(path) && !secrets.isIgnored(path))
    .flatMap(({ path }) =>
      secrets.alarmsInFile(path).map(({ at, hint, hash }) => {
        const { line = null, column = null } = at ?? {}
        return { skill: skill.id, path, line, column, hint, hash }
      }),
    )
}

export async function findAlarms(ctx: Context, { ids }: ParsedInput<'secrets.find'>): Promise<SecretPlace[]> {
  const skills = ids
    ? requireSkills(ctx, ids).map(assertPresent)
    : allSkills(ctx).filter(({ kind, missing }) => isManaged(kind) && !missing)
  const free = new FreeFolders(ctx, 'without-alarms', heldSecrets(ctx.env, ctx.keys))
  const places: SecretPlace[] = []
  for (const [done, skill] of skills.entries()) {
    await ctx.job.step('skills', done, skills.length)
    // The hash of a weak password would give it away.
    for (const { hash: _hash, ...place } of free.search(skill.path, (secrets) => alarmsOf(secrets, skill)))
      places.push(place)
  }
  free.save()
  return places
}

export function planAllow(draft: Draft, { id, path, line, column }: ParsedInput<'secrets.allow'>): void {
  const skill = assertPresent(requireSkill(draft.ctx, id))
  const [alarm, ...others] = alarmsOf(new SkillSecrets(draft.ctx, skill.path), skill, path).filter(
    (each) => (line ?? each.line) === each.line && (column ?? each.column) === each.column,
  )
  const asked = placeText({ skill: skill.id, path, line, column })
  if (!alarm) throw new Refusal('secrets.noAlarm', { place: asked })
  if (others.some(({ hash }) => hash !== alarm.hash))
    throw new Refusal('secrets.severalAlarms', { place: asked, skill: skill.id })
  const place = placeText({ ...alarm, column: null })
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
