// Keeps the command files and switches of hidden skills in step with whatever else an operation does.
import { join } from 'node:path'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { parseSkill, type SkillDocument } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import { keptBytes } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { hiddenIn } from '#core/kernel/records/hidden-rows.ts'
import { isHeld, skillByUid } from '#core/kernel/skills/skills.ts'
import { switchesOf } from '#core/kernel/tools/client-settings.ts'
import { replacementOf } from './follow-copies.ts'
import { Layout } from './layout.ts'
import { setSkills } from './levers.ts'
import { arrivingFolders, rowsAfter } from './planned-layout.ts'
import { isUnlinked, toolsWithCommands } from './skill-commands.ts'
import { isListed, settingsAfter, ToolLists } from './tool-lists.ts'
import { linkHidden } from './link-hidden.ts'

/** The skills and their SKILL.md as the draft leaves them. */
export function plannedSkills(draft: Draft) {
  const changes = Map.groupBy(
    draft.rows.filter(({ table }) => table === 'sm_skills'),
    ({ key }) => key.uid,
  )
  const arriving = arrivingFolders(draft)
  const written = new Set(draft.steps.flatMap(({ kind, path }) => (kind === 'write' ? path : [])))
  const planned = {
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
    /** `undefined` unless the draft gives the skill a new SKILL.md. */
    rewritten(skill: SkillRow): SkillDocument | undefined {
      const isNew = replacementOf(draft, skill) !== undefined || written.has(join(skill.path, ENTRY_FILE))
      const text = isNew ? planned.text(skill) : undefined
      return text === undefined ? undefined : parseSkill(Buffer.from(text), skill.link_name, ENTRY_FILE)
    },
  }
  return planned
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
        draft.notice('notice.commandOutgrown', { name, tool: tool.name })
        mended++
      } else if (commands.follow(draft, name, skill, skill && planned.rewritten(skill)?.description)) mended++
    }
  }
  return mended
}

/** Some tools' switches go by the name in SKILL.md, so a hidden skill would be listed again under a new name. */
export function followNewNames(draft: Draft): void {
  const { ctx } = draft
  const planned = plannedSkills(draft)
  const names = new Map(
    [...draft.touched].flatMap((uid) => {
      const skill = skillByUid(ctx, uid)
      // A rename moves the switches itself.
      const name = skill && skill.id === planned.row(uid)?.id && planned.rewritten(skill)?.name
      return name && name !== skill.name ? [[uid, name] as const] : []
    }),
  )
  if (names.size === 0) return
  const lists = new ToolLists(new Layout(ctx))
  for (const tool of lists.layout.tools.filter(({ installed }) => installed)) {
    const hidden = new Set(
      hiddenIn(ctx, tool.id).flatMap(({ how, skill_uid }) => (how === 'off' ? skill_uid : [])),
    )
    if (hidden.isDisjointFrom(names)) continue
    const switches = switchesOf(ctx, tool.id, [], settingsAfter(draft))
    const places = lists.places(tool, null)
    for (const entry of places) {
      const name = names.get(entry.uid)
      if (!name || !hidden.has(entry.uid) || entry.state !== 'off' || switches({ ...entry, name })) continue
      // The switch would hide that skill too.
      if (places.some((other) => other.name === name && isListed(other))) continue
      setSkills(draft, tool, null, [entry], 'listed')
      setSkills(draft, tool, null, [{ ...entry, name }], 'off')
    }
  }
}
