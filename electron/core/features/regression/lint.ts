import { join, relative } from 'node:path'
import type { LintFinding } from '#shared/model/testing.ts'
import { Folders } from '#core/features/lint/folders.ts'
import { isAboutLoading } from '#core/features/lint/rules.ts'
import { lintSkill } from '#core/features/lint/lint-skills.ts'
import type { Subject } from '#core/features/testing/common/subject.ts'

/** A version's lint errors, at the paths that they would have in the live skill. */
export async function errorsOf(
  live: Subject,
  version: Subject,
  entryBytes?: Uint8Array,
): Promise<LintFinding[]> {
  return (await lintSkill(version, new Folders(), { entryBytes }))
    .filter(({ severity }) => severity === 'error')
    .map((finding) => ({ ...finding, path: join(live.path, relative(version.path, finding.path)) }))
}

/** An old error stays the same one when its line moves, or a length in its message changes. */
const findingKey = ({ path, rule, said }: LintFinding): string =>
  JSON.stringify([path, rule, said], (_, value: unknown) => (typeof value === 'number' ? 0 : value))

/** An old error is let through, unless it makes the front matter invalid or keeps the skill from loading. */
export const failingErrors = (before: LintFinding[], after: LintFinding[]): LintFinding[] =>
  newErrors(
    before.filter((error) => !isAboutLoading(error)),
    after,
  )

export function newErrors(before: LintFinding[], after: LintFinding[]): LintFinding[] {
  const known = Map.groupBy(before, findingKey)
  return after.filter((finding) => !known.get(findingKey(finding))?.pop())
}
