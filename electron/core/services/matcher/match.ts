import type { ParsedInput } from '#shared/commands/index.ts'
import { DEFAULT_MIN_CONFIDENCE, type Match } from '#shared/model/agents.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { isForProjects } from '#core/kernel/skills/scope.ts'
import { projectsAround } from '#core/kernel/tools/worktrees.ts'
import { Dictionary } from '#core/services/dictionary/dictionary.ts'
import { fillVectors } from '#core/services/meaning/fill.ts'
import { findSkills } from './find.ts'
import { isKeywords, wordTerms } from './query.ts'
import { toMatch } from './search.ts'

export async function matchSkills(
  ctx: Context,
  { text, cwd, wait, ...wanted }: ParsedInput<'agents.match'>,
): Promise<Match[]> {
  const folder = cwd === undefined ? undefined : realPath(expandPath(ctx.paths.home, cwd))
  const isForHere = isForProjects(ctx, folder === undefined ? [] : projectsAround(ctx, folder))
  const accept = (skill: SkillRow): boolean =>
    isForHere(skill) || (folder !== undefined && skill.project !== null && isInside(folder, skill.project))
  if (wait) await fillVectors(ctx, 'waiting')
  const found = await findSkills(ctx, text, { ...wanted, accept })
  return found.map(toMatch)
}

/** More than are shown, because the window already has those that hold the typed words. */
const NEAR_THE_BEST = { limit: 30, closest: 30, minShare: 0.5, minConfidence: DEFAULT_MIN_CONFIDENCE }

/**
 * Confidence asks whether a skill is the one for a task. Whoever types a subject wants all that are about it, so a
 * skill that names the subject is not weak because another fits better.
 */
export async function searchLibrary(
  ctx: Context,
  { text, among }: ParsedInput<'skills.search'>,
): Promise<Match[]> {
  const matches = (await findSkills(ctx, text, { ...NEAR_THE_BEST, among })).map(toMatch)
  const subject = isKeywords(text) ? wordTerms(new Dictionary(ctx.programs).inEnglish(text)) : []
  if (subject.length === 0) return matches
  return matches.map((match) => {
    const { weak: _weak, ...sure } = match
    const said = wordTerms(`${match.name}\n${match.description}`)
    return subject.every((term) => said.includes(term)) ? sure : match
  })
}
