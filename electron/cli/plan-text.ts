import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import { describe, describeForTerminal } from '#shared/messages.ts'
import type { Change, FileDiff, Plan } from '#shared/model/plan.ts'

export function diffText({ path, status, before, after }: FileDiff): string {
  const unshown = (before === null && status !== 'added') || (after === null && status !== 'removed')
  const options = { headerOptions: FILE_HEADERS_ONLY, maxEditLength: 5000 }
  const patch =
    !unshown && createTwoFilesPatch(`a/${path}`, `b/${path}`, before ?? '', after ?? '', '', '', options)
  return patch ? patch.trimEnd() : `${path}: ${status} (not shown: secret, large or not text)`
}

export function changeText({ action, path, from }: Change): string {
  const detail =
    !from || action === 'unlink'
      ? ''
      : action === 'link' || action === 'register'
        ? ` -> ${from}`
        : ` (from ${from})`
  return `  ${action.padEnd(10)} ${path}${detail}`
}

/** A plan that has been applied lists only its first changes: `log` has them all. */
export function planText(plan: Plan, mostChanges = Infinity): string {
  const hidden = plan.changes.length - mostChanges
  return [
    describe(plan.summary),
    ...plan.changes.slice(0, mostChanges).map(changeText),
    ...(hidden > 0 ? [`  and ${hidden} more`] : []),
    ...plan.diffs.map(diffText),
    ...plan.effects.map(
      ({ toolName, project, before, after }) =>
        `${toolName}${project ? ` in ${project}` : ''} sees ${after} ${after === 1 ? 'skill' : 'skills'} (before: ${before}).`,
    ),
    ...plan.notices.map((notice) => `Note: ${describeForTerminal(notice)}`),
  ].join('\n')
}
