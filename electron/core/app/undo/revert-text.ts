import { basename } from 'node:path'
import { editableText } from '#core/foundation/disk/text.ts'
import {
  dateChange,
  dateCommentOf,
  withDateComment,
  withoutDateComment,
} from '#core/foundation/skill-text/dating.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { mergeText } from '#core/foundation/skill-text/merge.ts'
import type { DependencyRules } from '#core/kernel/journal/footprint.ts'

const ANY_DAY = '2000-01-01'

export function revertLines(before: string, after: string, now: string): string | undefined {
  // Lists grow at the end, so what a later step added often follows the lines that go.
  const { merged, clean } = mergeText({ base: after, mine: now, theirs: before }, 'mine', {
    besideRemovals: true,
  })
  return clean ? merged : undefined
}

/** The date comment is not merged. It goes back too, unless a change that stays would have set it. */
function revertEntry(before: string, after: string, now: string): string | undefined {
  const original = withoutDateComment(before)
  const merged = revertLines(original, withoutDateComment(after), withoutDateComment(now))
  if (merged === undefined) return undefined
  const staysDated = dateCommentOf(dateChange(original, merged, ANY_DAY)) !== undefined
  return withDateComment(merged, dateCommentOf(staysDated ? now : before))
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

export const revertText: DependencyRules['revertText'] = (path, versions) => {
  const [before, after, now] = [versions.before, versions.after, versions.now].map((bytes) => {
    const text = editableText(bytes)
    return text === null ? undefined : withLineFeeds(text)
  })
  if (before === undefined || after === undefined || now === undefined) return undefined
  const merged = (isEntryName(basename(path)) ? revertEntry : revertLines)(before, after, now)
  // Lines that merge can still leave a comma too many in a tool's settings.
  if (merged === undefined || (/\.jsonc?$/.test(path) && !isJson(merged))) return undefined
  return encodeLike(versions.now, merged)
}
