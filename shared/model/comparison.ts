import type { Message } from '../messages.ts'
import type { FileDiff } from './plan.ts'
import type { Card, SkillDetail } from './skill.ts'
import type { FileConflict } from './sources.ts'

type Facts =
  | 'id'
  | 'kind'
  | 'path'
  | 'description'
  | 'lastUsed'
  | 'usage'
  | 'presets'
  | 'places'
  | 'tags'
  | 'pinned'

export interface ComparedSkill extends Pick<SkillDetail, Facts> {
  /** False if only tools whose use cannot be read have it. */
  isUseMeasured: boolean
  cards: Pick<Card, 'slug' | 'title'>[]
  /** Lines that only this one has. Blank lines and cards are not counted. */
  ownLines: number
  /** Why it cannot be kept in place of the other, and what can be done instead. */
  whyNotKept: Message | null
  whyNotMerged: Message | null
  /** What has to be settled to merge the other into this one, which is `mine`. */
  conflicts: FileConflict[]
}

export interface Comparison {
  skills: [ComparedSkill, ComparedSkill]
  /** From the first skill to the second. */
  diffs: FileDiff[]
}
