import { basename } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { secretLabelTest } from '#core/foundation/secrets/labels.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { isHeld } from '#core/kernel/skills/skills.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { canaryHold } from '#core/features/trials/canary-hold.ts'
import { contentsOf, reasonToKeepSkill, type Item } from './contents.ts'
import { assertDistinctNames, chosenSkills, siblingsOf } from './selection.ts'
import { reportSkippedBySkillsCli } from './skills-cli.ts'
import { assertFitsInZip, writeFolder, writeZip } from './write.ts'

type Input = ParsedInput<'skills.export'>

function skillsToExport(draft: Draft, { ids, preset, format }: Input): SkillRow[] {
  const layout = new Layout(draft.ctx)
  const chosen = chosenSkills(draft, layout, ids, preset)
  if (chosen.length === 0) throw new Refusal('export.nothing')
  if (format === 'skill' && chosen.length > 1)
    throw new Refusal('export.oneSkillOnly', { count: chosen.length })

  const siblings = siblingsOf(draft, layout, chosen)
  for (const { id } of siblings)
    draft.notice(format === 'skill' ? 'export.siblingLeftOut' : 'export.siblingAdded', { skill: id })
  const skills = format === 'skill' ? chosen : [...chosen, ...siblings]
  assertDistinctNames(skills)
  return skills.toSorted((a, b) => (a.link_name < b.link_name ? -1 : 1))
}

function destinationOf({ paths }: Context, to: string, skills: SkillRow[]): string {
  const typed = expandPath(paths.home, to)
  const path = realPath(typed)
  if (isInside(path, paths.root) || isInside(path, paths.skills))
    throw new Refusal('export.inLibrary', { path })
  if (entryAt(typed)) throw new Refusal('export.exists', { path: typed })
  const around = skills.find((skill) => isInside(path, realPath(skill.path)))
  if (around) throw new Refusal('export.inSkill', { path, skill: around.id })
  return path
}

export async function planExport(draft: Draft, input: Input): Promise<void> {
  const { ctx } = draft
  const chosen = skillsToExport(draft, input)
  const path = destinationOf(ctx, input.to, chosen)
  // An export is named after its preset by default.
  if (input.preset && secretLabelTest(ctx, () => chosen)(basename(path)))
    throw new Refusal('export.secretName')

  const skills: SkillRow[] = []
  const contents: Item[][] = []
  for (const [done, skill] of chosen.entries()) {
    await ctx.job.step('skills', done, chosen.length)
    const secrets = new SkillSecrets(ctx, realPath(skill.path))
    const reason = canaryHold(ctx, skill) ?? reasonToKeepSkill(secrets, skill)
    if (reason) {
      draft.failures.push(reason)
      continue
    }
    skills.push(skill)
    contents.push(contentsOf(draft, skill, secrets))
    // Not `about`: an export changes no skill, so it must not stand in the way of undoing what did.
    draft.skills.push(skill.id)
    if (isHeld(skill)) draft.notice('export.held', { skill: skill.id })
  }
  const [failure] = draft.failures
  if (failure && skills.length === 0) throw Refusal.of(failure)
  const items = contents.flat()

  if (input.format === 'folder') reportSkippedBySkillsCli(draft, skills)
  else assertFitsInZip(items)
  const write = input.format === 'folder' ? writeFolder : writeZip
  draft.place({ action: 'write', path }, (staged) => write(items, staged))
  draft.summary = message('op.export', { count: skills.length, skill: skills[0]?.id ?? '' })
}
