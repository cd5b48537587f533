import { posix } from 'node:path'
import { createTwoFilesPatch, OMIT_HEADERS } from 'diff'
import { describe, describeForTerminal } from '#shared/messages.ts'
import type { Change, FileDiff, Plan } from '#shared/model/plan.ts'
import type { Risk, SkillLook } from '#shared/model/sources.ts'
import type { TargetStatus } from '#shared/model/targets.ts'
import { leadsOf } from '#shared/plan-leads.ts'
import { points } from '#shared/score.ts'
import { lines } from './terminal.ts'

export const targetName = (tool: string, project: string | null): string =>
  project ? `${tool} in ${project}` : tool

export function listingCostText({
  skills,
  tokens,
  characters,
  budgetCharacters,
}: TargetStatus['cost']): string {
  const budget = !budgetCharacters
    ? ''
    : characters > budgetCharacters
      ? `; needs ${characters} characters and has ${budgetCharacters}`
      : `; ${characters} of its ${budgetCharacters} characters`
  return `${skills} listed, about ${tokens} tokens${budget}`
}

export function diffText({ path, status, before, after }: FileDiff): string {
  const unshown = (before === null && status !== 'added') || (after === null && status !== 'removed')
  // The library's own headers would spell a Chinese name in octal.
  const options = { headerOptions: OMIT_HEADERS, maxEditLength: 5000 }
  const hunks = unshown ? undefined : createTwoFilesPatch('', '', before ?? '', after ?? '', '', '', options)
  if (hunks === undefined) return `${path}: ${status} (not shown: secret, large or not text)`
  return `--- ${posix.join('a', path)}\n+++ ${posix.join('b', path)}\n${hunks}`.trimEnd()
}

export function changeText({ action, path, from }: Change): string {
  const origin = action === 'link' || action === 'register' ? ` -> ${from}` : ` (from ${from})`
  const detail = from && action !== 'unlink' ? origin : ''
  return `  ${action.padEnd(10)} ${path}${detail}`
}

export const riskText = ({ severity, path, line, said, excerpt, key }: Risk): string =>
  `  ${severity.toUpperCase()} ${path}:${line}: ${describe(said)} [${key}]\n    ${excerpt}`

const MOST_FILES_NAMED = 12

function namesOf(files: SkillLook['files']): string {
  const hidden = files.length - MOST_FILES_NAMED
  const names = files.slice(0, MOST_FILES_NAMED).map(({ path }) => path)
  return names.join(', ') + (hidden > 0 ? ` and ${hidden} more` : '')
}

function lookText({ skill, files, listingTokens, bodyTokens, overlap, risks }: SkillLook): string {
  const [scripts, others] = [files.filter(({ script }) => script), files.filter(({ script }) => !script)]
  return lines(
    `${skill}:`,
    files.length > 0 && `  Tokens: about ${listingTokens} listed, ${bodyTokens} loaded`,
    others.length > 0 && `  Files: ${namesOf(others)}`,
    scripts.length > 0 && `  Scripts: ${namesOf(scripts)}`,
    overlap && `  Overlap: ${points(overlap.similarity)}% like ${overlap.id}`,
    ...risks.map(riskText),
  )
}

function firstLines(text: string, most: number): string {
  const all = text.split('\n')
  return all.length > most ? lines(...all.slice(0, most), `  and ${all.length - most} more lines`) : text
}

/** A plan that has been applied lists only its first changes, and the first of the switches that it set in a tool. */
export function planText(plan: Plan, mostChanges = Infinity): string {
  const hidden = plan.changes.length - mostChanges
  const { warnings, others } = leadsOf(plan.effects)
  return lines(
    // "Adopt 0 skills" would say less than the closing "Nothing to change".
    plan.summary.params.count !== 0 && describe(plan.summary),
    ...[...warnings, ...others].map((lead) => describe(lead)),
    ...plan.effects.map(
      ({ toolName, project, before, after }) =>
        `${targetName(toolName, project)} sees ${after} ${after === 1 ? 'skill' : 'skills'} (before: ${before}).`,
    ),
    ...plan.notices.map((notice) => `Note: ${describeForTerminal(notice)}`),
    ...plan.changes.slice(0, mostChanges).map(changeText),
    hidden > 0 && `  and ${hidden} more`,
    ...plan.looks.filter(({ risks }) => hidden <= 0 || risks.length > 0).map(lookText),
    ...plan.diffs.map((diff) => firstLines(diffText(diff), plan.effects.length > 0 ? mostChanges : Infinity)),
  )
}
