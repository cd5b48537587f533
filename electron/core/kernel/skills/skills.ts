import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { message, type Message, type MessageCode } from '#shared/messages.ts'
import { isManaged, type Protection } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { ONE_SKILL, selectSkills } from '#core/foundation/db/select-skills.ts'
import type { SkillRecord, SkillRow } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'

export const allSkills = (ctx: Context): SkillRow[] => [...selectSkills(ctx.db)]

const PLACE_COLUMNS = [
  'uid',
  'id',
  'kind',
  'path',
  'link_name',
  'name',
  'project',
  'missing',
  'entry_file',
  'entry_stamp',
  'tree_stamp',
  'tree_hash',
  'card_count',
] as const

/** Enough to compare a skill with the disk. Every command reads these, and whole rows take three times as long. */
export type SkillPlace = Pick<SkillRow, (typeof PLACE_COLUMNS)[number]>

export const managedPlaces = (ctx: Context): SkillPlace[] =>
  selectSkills(ctx.db, PLACE_COLUMNS).filter(({ kind }) => isManaged(kind))

export const unmanagedSkills = (ctx: Context): SkillRow[] =>
  ctx.db.all("SELECT * FROM sm_skills WHERE kind NOT IN ('library', 'linked') ORDER BY id")

export const byUid = <Row extends { uid: string }>(rows: readonly Row[]): Map<string, Row> =>
  new Map(rows.map((row) => [row.uid, row]))

export const skillByUid = (ctx: Context, uid: string): SkillRow | undefined => ctx.db.get(ONE_SKILL, uid)

/** By id. */
export const skillsAmong = (ctx: Context, uids: Iterable<string>): SkillRow[] =>
  ctx.db.all(
    'SELECT * FROM sm_skills WHERE uid IN (SELECT value FROM json_each(?)) ORDER BY +id',
    JSON.stringify([...uids]),
  )

export const skillAtPath = (ctx: Context, path: string): SkillRow | undefined =>
  ctx.db.get('SELECT * FROM sm_skills WHERE path = ? ORDER BY id', path)

/** By id, or as people type it: in another letter case or Unicode form, or by a name that only one skill has. */
export function requireSkill(ctx: Context, id: string): SkillRow {
  const exact = ctx.db.get<SkillRow>('SELECT * FROM sm_skills WHERE id = ?', id)
  if (exact) return exact
  const typed = fold(id.trim().replace(/[/\\]$/, ''))
  const [only, ...others] = selectSkills(ctx.db, ['id', 'name']).filter(
    (skill) => fold(skill.id) === typed || fold(skill.name) === typed,
  )
  if (!only) throw new Refusal('error.noSuchSkill', { skill: id })
  if (others.length > 0) {
    throw new Refusal('error.ambiguousSkill', {
      skill: id,
      ids: [only, ...others].map((each) => each.id).join(', '),
    })
  }
  return requireSkill(ctx, only.id)
}

export const requireSkills = (ctx: Context, ids: string[]): SkillRow[] => [
  ...byUid(ids.map((id) => requireSkill(ctx, id))).values(),
]

export function assertManaged(skill: SkillRow): SkillRow {
  if (skill.kind === 'found') throw new Refusal('error.notAdopted', { skill: skill.id, path: skill.path })
  if (!isManaged(skill.kind)) throw new Refusal('error.vendorSkill', { skill: skill.id })
  return skill
}

export const requireManaged = (ctx: Context, id: string): SkillRow => assertManaged(requireSkill(ctx, id))

export function assertPresent(skill: SkillRow): SkillRow {
  if (skill.missing) throw new Refusal('error.skillMissing', { skill: skill.id, path: skill.path })
  return skill
}

export const entryPathOf = (skill: SkillRow): string => join(skill.path, skill.entry_file)

export function protectionOf(skill: SkillRow): Protection {
  if (skill.mutable) return 'mutable'
  const flagged = isManaged(skill.kind) && !skill.missing && skill.entry_hash !== skill.approved_hash
  return flagged ? 'changed' : 'approved'
}

type Identity = Pick<SkillRecord, 'id' | 'kind' | 'path' | 'link_name'>

const BLANK_RECORD: SkillRecord = {
  uid: '',
  id: '',
  kind: 'library',
  path: '',
  given_path: null,
  link_name: '',
  project: null,
  source_url: null,
  added_at: 0,
  mutable: 0,
  approved_hash: null,
  pinned: 0,
  tags: '[]',
  note: '',
  category_override: null,
  pointer_dismissed: 0,
  origin: null,
  held_for: '[]',
  dismissed_risks: '[]',
  update_state: null,
}

export function newRecord(ctx: Context, given: Identity & Partial<SkillRecord>): SkillRecord {
  return { ...BLANK_RECORD, uid: newUid(), added_at: ctx.now(), ...given }
}

export const isHeld = (skill: Pick<SkillRecord, 'held_for'>): boolean => skill.held_for !== '[]'

const RECORD_COLUMNS = Object.keys(BLANK_RECORD) as (keyof SkillRecord)[]

/** A row without what was derived from its folder and its use. */
export const recordOf = (row: SkillRow): SkillRecord =>
  Object.fromEntries(RECORD_COLUMNS.map((column) => [column, row[column]])) as SkillRecord

export const summaryOf = (code: MessageCode, skills: { id: string }[]): Message =>
  message(code, { count: skills.length, skill: skills[0]?.id ?? '' })
