import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { withFrontMatterValue } from '#core/foundation/skill-text/set-field.ts'

/** A draft that was begun before a release does not take back the version that the release wrote. */
export function withReleasedVersion({ db }: Context, skill: SkillRow, live: string, draft: string): string {
  let text = withLineFeeds(draft)
  const [released, drafted] = [withLineFeeds(live), text].map((each) => readFrontMatter(each).fields)
  for (const field of ['metadata.version', 'version']) {
    const version = released?.get(field)
    const isOlder = version && (drafted?.get(field) ?? '').localeCompare(version, 'en', { numeric: true }) < 0
    const sql = "SELECT 1 FROM sm_releases WHERE skill_uid = ? AND ltrim(tag, 'vV') = ?"
    if (isOlder && db.get(sql, skill.uid, version))
      text = withFrontMatterValue(text, field.split('.'), version) ?? text
  }
  return text
}
