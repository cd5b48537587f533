// A tool's own switches, and our record of what tidying hid, go by a skill's name or path.
import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { HiddenRow, SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { forgetHidden, recordHidden } from '#core/kernel/records/hidden-rows.ts'
import { switchesOf } from '#core/kernel/tools/client-settings.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { setSkills } from '#core/features/targets/levers.ts'
import { skillCommandsOf } from '#core/features/targets/skill-commands.ts'
import { settingsAfter, ToolLists } from '#core/features/targets/tool-lists.ts'

const LEVERS = { on: 'listed', off: 'off', manual: 'typed-only' } as const

/** `moved` are the paths in tools' folders that get the new name. */
export function carrySwitches(draft: Draft, layout: Layout, skill: SkillRow, moved: Set<string>): void {
  const { ctx } = draft
  const name = skill.link_name
  const lists = new ToolLists(layout)
  const tools = layout.tools.filter(({ installed }) => installed)
  const spare: (() => void)[] = []
  const oldNames = new Set([layout.skills.get(skill.uid)?.link_name, layout.skills.get(skill.uid)?.name])
  // The old switch may cover another skill too, or a place that keeps the old name.
  const isStillNeeded = lists.contents
    .entries()
    .some(([dir, names]) => names.keys().some((each) => oldNames.has(each) && !moved.has(join(dir, each))))

  for (const project of new Set([null, ...layout.folders.map((folder) => folder.project)])) {
    const scope = project === null ? [] : [project]
    for (const tool of tools) {
      const folders = lists.foldersOf(tool, project).filter(({ dir }) =>
        lists.contents
          .get(dir)
          ?.values()
          .some((uid) => uid === skill.uid),
      )
      if (folders.length === 0) continue
      for (const entry of lists.places(tool, project, folders)) {
        if (entry.uid !== skill.uid || !moved.has(entry.at)) continue
        const renamed = { ...entry, link_name: name, name, at: join(entry.at, '..', name) }
        const was = switchesOf(ctx, tool.id, scope)(entry) ?? 'on'
        if (was === (switchesOf(ctx, tool.id, scope, settingsAfter(draft))(renamed) ?? 'on')) continue
        if (was === 'name-only' || setSkills(draft, tool, project, [renamed], LEVERS[was]).length > 0)
          draft.notice('rename.switchLeft', { tool: tool.name, name: entry.link_name })
        else if (!isStillNeeded) spare.push(() => setSkills(draft, tool, project, [entry], 'listed'))
      }
    }
  }
  for (const takeBack of spare) takeBack()
}

/** The command file of the old name goes with its row, after the plan. */
export function carryHidden(draft: Draft, old: SkillRow, skill: SkillRow): void {
  const name = skill.link_name
  for (const row of draft.ctx.db.all<HiddenRow>('SELECT * FROM sm_hidden WHERE skill_uid = ?', skill.uid)) {
    if (row.name !== old.link_name || row.name === name) continue
    forgetHidden(draft, row)
    recordHidden(draft, { ...row, name })
    const commands = row.how === 'unlinked' ? skillCommandsOf(draft.ctx, row.tool) : undefined
    if (!commands?.isOurs(draft, row.name)) continue
    if (!commands.isFree(name))
      throw new Refusal('rename.nameTaken', { name, path: join(commands.folder, `${name}.md`) })
    commands.write(draft, name, skill)
  }
}
