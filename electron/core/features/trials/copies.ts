// Where a script would not work through a link, a project gets a copy of the skill with the candidate's SKILL.md.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { SkillRow, TrialRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { ENTRY_FILE, isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { hashOnceWritten } from '#core/foundation/trees/merge.ts'
import { manifestOf, walkTree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { plannedFolder } from '#core/features/targets/follow-copies.ts'
import type { Copy } from '#core/features/targets/place.ts'
import { moveIntoSkill } from './folder.ts'

const ENTRY_MODE = 0o644

/** `undefined` if the skill's files cannot be known yet. */
export function candidateCopy(draft: Draft, trial: TrialRow, skill: SkillRow): Copy | undefined {
  const live = plannedFolder(draft, skill)
  if (!live?.files) return undefined
  const entry = { path: ENTRY_FILE, hash: hashOf(trial.text), mode: ENTRY_MODE, kept: true }
  return {
    treeHash: hashOnceWritten([...live.files.filter(({ path }) => path !== skill.entry_file), entry]),
    fill(to) {
      live.fill(to)
      remove(join(to, skill.entry_file))
      writeFileSync(join(to, ENTRY_FILE), trial.text, { mode: ENTRY_MODE })
    },
  }
}

/** New files, such as cards, go to the live skill. The trash lists the rest. */
export function retireEditedCopy(draft: Draft, folder: string, skill: SkillRow | undefined): void {
  for (const entry of manifestOf(folder, walkTree(folder))) {
    // A file that the history knows has been deleted from the live skill since the copy was made.
    const isNew = 'hash' in entry && !isEntryName(entry.path) && !draft.ctx.snapshots.has(entry.hash)
    if (isNew && skill && !skill.missing)
      moveIntoSkill(draft, join(folder, entry.path), join(skill.path, entry.path), skill)
  }
  draft.notice('trial.copyInTrash', { path: folder })
  draft.trash(folder, skill?.id, { record: null })
}
