// Keeps the command files of hidden skills in step with whatever else an operation does.
import { join } from 'node:path'
import type { HiddenRow, SkillRow } from '#core/foundation/db/rows.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import { keptBytes } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { forgetHidden, hiddenIn, recordHidden } from '#core/kernel/records/hidden-rows.ts'
import { isHeld, skillByUid } from '#core/kernel/skills/skills.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { plannedFolder, replacementOf } from './follow-copies.ts'
import { saveTarget } from './layout.ts'
import { setSkills } from './levers.ts'
import { faultOfLink } from './link-or-copy.ts'
import { place } from './place.ts'
import { arrivingFolders, layoutAfter, rowsAfter } from './planned-layout.ts'
import { isUnlinked, toolsWithCommands } from './skill-commands.ts'

/** The skills and their SKILL.md as the draft leaves them. */
function plannedSkills(draft: Draft) {
  const changes = Map.groupBy(
    draft.rows.filter(({ table }) => table === 'sm_skills'),
    ({ key }) => key.uid,
  )
  const arriving = arrivingFolders(draft)
  const written = new Set(draft.steps.flatMap(({ kind, path }) => (kind === 'write' ? path : [])))
  return {
    isChanged: (uid: string): boolean => changes.has(uid) || draft.touched.has(uid),
    row(uid: string): SkillRow | undefined {
      let skill = skillByUid(draft.ctx, uid)
      for (const change of changes.get(uid) ?? [])
        skill =
          change.kind === 'delete'
            ? undefined
            : ({ description: '', held_for: '[]', ...skill, ...change.values } as SkillRow)
      return skill
    },
    text(skill: SkillRow): string | undefined {
      const [file, replacing] = [join(skill.path, ENTRY_FILE), replacementOf(draft, skill)?.files]
      if (!replacing && !written.has(file))
        return textIfAny(join(arriving.get(skill.path) ?? skill.path, ENTRY_FILE))
      const bytes = replacing ? keptBytes(draft.ctx.snapshots, entryFileIn(replacing)) : draft.read(file)
      return bytes ? Buffer.from(bytes).toString() : undefined
    },
  }
}

/** Puts a skill back in the tool's folder, hidden by the tool's own switch. */
function linkHidden(draft: Draft, tool: Tool, row: HiddenRow, skill: SkillRow): void {
  const { name } = row
  const target = layoutAfter(draft).target(tool, null)
  const planned = replacementOf(draft, skill) ?? plannedFolder(draft, skill)
  const needsCopy = target.mode === 'copy' || faultOfLink(skill, target.dir, name, planned)?.copyWorks
  place(draft, skill, target.dir, name, needsCopy ? 'copy' : 'link', planned)
  const withSkill = (uids: string[]): string[] => [...new Set(uids).add(skill.uid)].sort()
  saveTarget(draft, { ...target, on: withSkill(target.on), applied: withSkill(target.applied) })
  setSkills(draft, tool, null, [{ link_name: name, name, at: join(target.dir, name) }], 'typed-only')
  forgetHidden(draft, row)
  recordHidden(draft, { ...row, how: 'manual' })
  draft.notice('notice.commandOutgrown', { name, tool: tool.name })
}

/** Follows the skills that the draft changes or lists again, or `all` skills. Returns how many commands it mended. */
export function followSkillCommands(draft: Draft, { all = false } = {}): number {
  const { ctx } = draft
  const planned = plannedSkills(draft)
  const names = new Set(
    draft.rows.flatMap(({ table, key }) =>
      table === 'sm_hidden' || table === 'sm_placements' ? key.name : [],
    ),
  )
  let mended = 0
  for (const { tool, dir, commands } of toolsWithCommands(ctx)) {
    const before = hiddenIn(ctx, tool.id).filter(isUnlinked)
    const after = rowsAfter(draft, 'sm_hidden', before).filter(
      (row) => row.tool === tool.id && isUnlinked(row),
    )
    const [oldRows, rows] = [before, after].map((list) => new Map(list.map((row) => [row.name, row])))
    const concerned = [...before, ...after].filter(
      ({ name, skill_uid }) => all || names.has(name) || planned.isChanged(skill_uid),
    )
    for (const name of new Set(concerned.map((row) => row.name))) {
      const row = rows?.get(name)
      const skill = row && draft.isVacant(join(dir, name)) ? planned.row(row.skill_uid) : undefined
      const text = skill && !isHeld(skill) ? planned.text(skill) : undefined
      const canLoad = skill && text !== undefined ? commands.canLoad(skill, text) : undefined
      if (!commands.isOurs(draft, name)) {
        const isRestored = skill && oldRows?.get(name)?.skill_uid === skill.uid && !skillByUid(ctx, skill.uid)
        if (isRestored && canLoad && commands.isFree(name)) commands.write(draft, name, skill)
        else if (!all) commands.mentionIfEdited(draft, name, skill)
      } else if (row && canLoad === false && skill?.link_name === name) {
        commands.follow(draft, name, undefined)
        linkHidden(draft, tool, row, skill)
        mended++
      } else if (commands.follow(draft, name, skill)) mended++
    }
  }
  return mended
}
