import { clearedIn } from '#core/foundation/secrets/false-alarms.ts'
import { withoutSecrets } from '#core/foundation/secrets/hide.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

/** Removes secrets from the text of a card or a note, and says so in the plan. */
export function hideSecrets(draft: Draft, text: string): string {
  const kept = withoutSecrets(draft.ctx, text, { isCleared: clearedIn(draft.ctx) })
  if (kept !== text && !draft.notices.some(({ code }) => code === 'lessons.secretHidden'))
    draft.notice('lessons.secretHidden')
  return kept
}

export const hideSecretsInFields = <Fields extends Record<string, string | undefined>>(
  draft: Draft,
  fields: Fields,
): Fields =>
  Object.fromEntries(
    Object.entries(fields).map(([name, text]) => [name, text && hideSecrets(draft, text)]),
  ) as Fields
