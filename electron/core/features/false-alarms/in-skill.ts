import type { SecretPlace } from '#shared/model/secrets.ts'
import type { Task } from '#core/foundation/base/second-thread.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { searchUnlessFree, type Answer, type Question } from '#core/foundation/secrets/free-folders.ts'
import type { Alarm, SkillSecrets } from '#core/foundation/secrets/skill.ts'

type PlacedAlarm = Omit<SecretPlace, 'skill'> & Pick<Alarm, 'hash'>

/** A `.env` file and what `.gitignore` names stay here whatever they hold, so they raise no alarm. */
export function alarmsOf(secrets: SkillSecrets, only?: string): PlacedAlarm[] {
  return secrets.files
    .filter(({ path }) => (only ?? path) === path && !isSecretFile(path) && !secrets.isIgnored(path))
    .flatMap(({ path }) =>
      secrets.alarmsInFile(path).map(({ at, hint, hash }) => {
        const { line = null, column = null } = at ?? {}
        return { path, line, column, hint, hash }
      }),
    )
}

export const FIND_ALARMS: Task<Question, Answer<PlacedAlarm>> = {
  name: 'find-alarms',
  run: (question) => searchUnlessFree(question, alarmsOf),
}
