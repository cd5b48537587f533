import { clearedIn } from '#core/foundation/secrets/false-alarms.ts'
import { withoutSecrets } from '#core/foundation/secrets/hide.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

/** Text as a card or a note may keep it. The plan says so if a secret was taken out. */
export function fitToKeep(draft: Draft, text: string): string {
  const kept = withoutSecrets(draft.ctx, text, { isCleared: clearedIn(draft.ctx) })
  if (kept !== text && !draft.notices.some(({ code }) => code === 'lessons.secretHidden'))
    draft.notice('lessons.secretHidden')
  return kept
}

export const fieldsFitToKeep = <Fields extends Record<string, string | undefined>>(
  draft: Draft,
  fields: Fields,
): Fields =>
  Object.fromEntries(
    Object.entries(fields).map(([name, text]) => [name, text && fitToKeep(draft, text)]),
  ) as Fields
