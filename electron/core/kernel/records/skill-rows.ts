// Every write to sm_skills. What a person chooses goes through a draft, so that it can be undone.
// Facts about the folder and scores are written at once, since they can be worked out again.
import type { UpdateState } from '#shared/model/sources.ts'
import type { Database } from '#core/foundation/db/database.ts'
import { parseList, type SkillFacts, type SkillRecord, type SkillStanding } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { applyRowChange, changesNothing, type RowChange } from '#core/kernel/journal/row-changes.ts'
import { originColumns, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import { markStandings } from './outdated-standings.ts'

type Skill = Pick<SkillRecord, 'uid'>
type Some<Columns extends keyof SkillRecord> = Partial<Pick<SkillRecord, Columns>>
type Location = Some<'id' | 'kind' | 'path' | 'given_path' | 'link_name' | 'project'>

// Choices

export const addSkill = (draft: Draft, record: SkillRecord): void =>
  draft.changeRowUnchecked({ kind: 'put', table: 'sm_skills', key: { uid: record.uid }, values: record })

export const removeSkill = (draft: Draft, skill: Skill): void => draft.delete('sm_skills', skill)

/** The skill's folder is adopted or replaced, so whichever SKILL.md is read next counts as approved. */
export const reinstallSkill = (
  draft: Draft,
  skill: Skill,
  values: Location & Some<'mutable' | 'origin' | 'source_url' | 'held_for' | 'update_state'>,
): void => draft.update('sm_skills', skill, { ...values, approved_hash: null })

export const renameSkill = (draft: Draft, skill: Skill, values: Some<'id' | 'path' | 'link_name'>): void =>
  draft.update('sm_skills', skill, values)

export const annotateSkill = (
  draft: Draft,
  skill: Skill,
  values: Some<'tags' | 'note' | 'category_override' | 'pinned'>,
): void => draft.update('sm_skills', skill, values)

export const clearProject = (draft: Draft, skill: Skill): void =>
  draft.update('sm_skills', skill, { project: null })

/** `hash` is of the SKILL.md that a person accepts. `null` accepts whichever is read next. */
export const approveEntry = (draft: Draft, skill: Skill, hash: string | null): void =>
  draft.update('sm_skills', skill, { approved_hash: hash })

/** Protecting a skill approves its SKILL.md as it is. */
export const setProtected = (
  draft: Draft,
  skill: Skill & Pick<SkillFacts, 'entry_hash'>,
  protect: boolean,
): void =>
  draft.update('sm_skills', skill, protect ? { mutable: 0, approved_hash: skill.entry_hash } : { mutable: 1 })

export const dismissPointer = (draft: Draft, skill: Skill): void =>
  draft.update('sm_skills', skill, { pointer_dismissed: 1 })

export const setOrigin = (
  draft: Draft,
  skill: Skill,
  origin: StoredOrigin | null,
  state?: UpdateState | null,
): void => draft.update('sm_skills', skill, { ...originColumns(origin), update_state: state })

export const setUpdateState = (draft: Draft, skill: Skill, state: UpdateState): void =>
  draft.update('sm_skills', skill, { update_state: state })

/** `keys` are of the serious risks that keep the skill from agents. With none, it is released. */
export const holdFor = (draft: Draft, skill: Skill, keys: string[]): void =>
  draft.update('sm_skills', skill, { held_for: JSON.stringify(keys) })

export function dismissRisks(draft: Draft, skill: SkillRecord, risks: { key: string }[]): void {
  const keys = new Set([...parseList(skill.dismissed_risks), ...risks.map(({ key }) => key)])
  draft.update('sm_skills', skill, { dismissed_risks: JSON.stringify([...keys]) })
}

// Facts

function store(db: Database, uid: string, values: object): void {
  const columns = Object.keys(values).map((column) => `${column} = @${column}`)
  db.run(`UPDATE sm_skills SET ${columns.join()} WHERE uid = @uid`, { ...values, uid })
}

export const storeFacts: (
  db: Database,
  uid: string,
  facts: Partial<SkillFacts> & Some<'approved_hash'>,
) => void = store

/** The link that the skill was given through now leads to another folder, which has yet to be read. */
export const storeNewPath = (
  db: Database,
  uid: string,
  paths: Pick<SkillRecord, 'path' | 'given_path'>,
): void => store(db, uid, { ...paths, entry_stamp: '' })

export const storeUpdateState = (db: Database, uid: string, state: UpdateState): void =>
  store(db, uid, { update_state: state })

export function storeDiscovered(db: Database, values: SkillRecord): void {
  applyRowChange(db, { kind: 'put', table: 'sm_skills', key: { uid: values.uid }, values })
}

/** What a scan found of known skills: new values by uid, or `null` if one is gone. Returns how many changed. */
export function storeScanned(
  db: Database,
  found: [string, Partial<SkillRecord & SkillFacts> | null][],
): number {
  const changes = found
    .map(([uid, values]): RowChange => {
      const row = { table: 'sm_skills', key: { uid } } as const
      return values ? { ...row, kind: 'update', values } : { ...row, kind: 'delete' }
    })
    .filter((change) => !changesNothing(db, change))
  if (changes.length > 0)
    db.write(() => {
      for (const change of changes) applyRowChange(db, change)
      markStandings({ db }, 'outdated')
    })
  return changes.length
}

// Scores

/** What ranking measures of a skill, and works its score out from. */
export const MEASURES = [
  'usage_freq',
  'weekly_uses',
  'typed',
  'uniqueness',
  'closest_uid',
  'variant_of',
  'success_rate',
  'outcome_good',
  'outcome_total',
  'last_used',
] as const satisfies (keyof SkillStanding)[]

const STORE_SCORE = `UPDATE sm_skills SET score = ?, ${MEASURES.map((name) => `${name} = ?`).join()} WHERE uid = ?`

export function storeScore(
  db: Database,
  skill: Skill & Pick<SkillStanding, (typeof MEASURES)[number]>,
  score: number,
): void {
  db.run(STORE_SCORE, score, ...MEASURES.map((name) => skill[name]), skill.uid)
}

export const storeCommunityScore = (db: Database, uid: string, score: number | null): void =>
  store(db, uid, { community_score: score })
