import { z } from 'zod'
import type { ListedCard, SkillCard } from '../model/lessons.ts'
import type { FileDiff } from '../model/plan.ts'
import type { Iteration, SkillDetail } from '../model/skill.ts'
import { change, fileText, label, query, skillId } from './declare.ts'

const detail = z.string().trim().max(20_000)
const [title, solution] = [z.string().trim().min(1).max(200), detail.min(1)]
/** A title and a solution are enough. */
export const cardContent = z.strictObject({
  title,
  scenario: detail.default(''),
  problem: detail.default(''),
  rootCause: detail.default(''),
  solution,
  antiPattern: detail.default(''),
  source: detail.default(''),
})
/** A field that is left out stays as it is, and an empty one is removed. */
const cardChanges = z
  .strictObject({
    title,
    scenario: detail,
    problem: detail,
    rootCause: detail,
    solution,
    antiPattern: detail,
    source: detail,
  })
  .partial()
/** The text as it was opened. If the file has changed since, the save is refused and a merge offered. Without it, the history is searched for the version that was edited. */
const base = fileText.optional()
const filePath = z.string().min(1).max(1024)
const slug = z.string().min(1)
const iteration = z.int().min(1)
/** The text is a merge that the core offered, so the person's own draft still lacks the other change. */
const merged = z.boolean().optional()

export const zoneCommands = {
  /** The guarded, dated change to SKILL.md. A protected skill needs `confirm` and `reason`. */
  'zones.revise': change(() => ({ id: skillId, text: fileText, base, merged })),
  /** Accepts and dates an edit made outside. Needs `confirm` and `reason`. */
  'zones.approve': change(() => ({ id: skillId })),
  'zones.revert': change(() => ({ id: skillId })),
  'skills.rename': change(() => ({ id: skillId, name: z.string().max(1000) })),
  'zones.protect': change(() => ({ id: skillId, protect: z.boolean() })),
  'zones.addPointer': change(() => ({ id: skillId })),
  'zones.dismissPointer': change(() => ({ id: skillId })),

  'files.list': query<Pick<SkillDetail, 'id' | 'files'> & Partial<Pick<SkillDetail, 'risks'>>>()(() => ({
    id: skillId,
    withRisks: z.boolean().optional(),
  })),
  /** `text` is `null` for a file that is not text or is too large to edit. Reads SKILL.md too. */
  'files.read': query<{ text: string | null; size: number }>()(() => ({ id: skillId, path: filePath })),
  /** Any file but SKILL.md. A `base` of `null` means that the file must not exist yet. */
  'files.save': change(() => ({
    id: skillId,
    path: filePath,
    text: fileText,
    base: base.nullable(),
    merged,
  })),
  'files.delete': change(() => ({ id: skillId, path: filePath })),

  'cards.list': query<ListedCard[]>()(() => ({ id: skillId })),
  /** The cards of every skill, the best skill's first. */
  'cards.all': query<SkillCard[]>()(() => ({ retired: z.boolean().optional() })),
  /** This and the next two also adopt a skill that is still in a tool's folder, which needs `confirm`. */
  'cards.add': change(() => ({ id: skillId, card: cardContent })),
  /** `base` holds the edited fields as they were opened; other fields may change meanwhile. */
  'cards.edit': change(() => ({
    id: skillId,
    slug,
    card: cardChanges,
    base: z.partialRecord(cardContent.keyof(), z.string()).optional(),
  })),
  'cards.retire': change(() => ({ id: skillId, slug, retired: z.boolean().default(true) })),

  /** Oldest first. */
  'history.list': query<Iteration[]>()(() => ({ id: skillId })),
  /** `to` defaults to the latest iteration, and `from` to the one before `to`. Either can be a release's tag. */
  'history.diff': query<FileDiff[]>()(() => ({
    id: skillId,
    from: iteration.or(label).optional(),
    to: iteration.or(label).optional(),
  })),
  /** Cards that were added or changed since stay, unless `exact`. */
  'history.rollback': change(() => ({ id: skillId, iteration, exact: z.boolean().optional() })),
}
