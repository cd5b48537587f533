import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { listFolder, realPath } from '#core/foundation/disk/locate.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { diffOfBytes } from '#core/foundation/trees/diff.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { locateTarget } from '#core/kernel/skills/target.ts'
import { openForChange } from '#core/features/editing/immutable.ts'
import { readBehaviorCases } from '../behavior/cases.ts'
import { distinct } from '../common/plans.ts'
import { triggerCasesIn } from '../trigger/cases.ts'
import { casePath, parseCaseFile, caseFileText, TRIGGER_FILE } from './case-file.ts'

/** Whether `after` has every field and list item of `before`. A case counts only if it is exactly as it was. */
function keeps(after: unknown, before: unknown): boolean {
  if (Array.isArray(before))
    return (
      Array.isArray(after) && before.every((item) => after.some((other) => isDeepStrictEqual(item, other)))
    )
  if (!before || !after || typeof before !== 'object' || typeof after !== 'object') return before === after
  const fields = new Map(Object.entries(after))
  return Object.entries(before).every(([key, value]) => keeps(fields.get(key), value))
}

export async function planSaveDrafts(draft: Draft, input: ParsedInput<'tests.saveDrafts'>): Promise<void> {
  const { path: folder, skill } = locateTarget(draft.ctx, input.target)
  if (!entryAmong(folder, listFolder(folder))) throw new Refusal('error.notASkillFolder', { path: folder })
  // A skill that was only found is a folder like any other.
  if (skill?.kind === 'found') draft.about(skill, { reread: true })
  else if (skill) await openForChange(draft, skill.id)
  draft.summary = message('op.saveDrafts', { skill: skill?.id ?? basename(folder) })

  for (const file of input.files) {
    const path = casePath(realPath(folder), file.path)
    const text = withLineFeeds(file.text)
    const { root } = parseCaseFile(path, text)
    const said: Message[] = []
    if (file.path === TRIGGER_FILE) triggerCasesIn(path, text, said)
    else {
      const { problems, notices } = readBehaviorCases({ path: realPath(folder) }, text)
      said.push(...problems, ...notices)
    }
    draft.notices.push(...distinct(said))

    const current = draft.read(path)
    const before = caseFileText(current, path)
    if (before === text) continue
    if (before !== null && !keeps(root, parseCaseFile(path, before).root))
      throw new Refusal('drafts.stale', { path })
    const bytes = encodeLike(current, text)
    draft.diffs.push(diffOfBytes(file.path, current, bytes))
    draft.write(path, bytes, skill?.id)
  }
}
