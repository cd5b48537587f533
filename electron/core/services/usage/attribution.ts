import type { Context } from '#core/foundation/context/context.ts'
import type { RenameRow, SkillRow, Tables, TrialRow } from '#core/foundation/db/rows.ts'
import { aliasOf } from '#core/services/candidates/running.ts'
import { type EventRow, knownOwner } from './events.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'
import { allRenames } from '#core/kernel/skills/former-names.ts'

type Identity = Pick<SkillRow, 'uid' | 'id' | 'kind' | 'link_name' | 'name'>

/** A name that a skill had until `at`. `rivalSince` is when another skill came to have it. */
type FormerName = Pick<RenameRow, 'skill_uid' | 'at'> & { rivalSince: number }

/** A plugin's skill keeps its row after a copy in the library has taken its place. */
const CURRENT_SKILLS = `SELECT uid, id, kind, link_name, name FROM sm_skills
  WHERE kind != 'plugin' OR uid NOT IN (SELECT old.uid FROM sm_replaced old JOIN sm_skills heir ON heir.uid = skill_uid)`

/** The names of folders that hold a copy of a skill with another name. */
const OTHER_NAMES = `SELECT DISTINCT place.name, uid
  FROM (SELECT name, skill_uid FROM sm_sightings UNION ALL SELECT name, skill_uid FROM sm_placements) place
  JOIN sm_skills ON uid = skill_uid WHERE place.name <> link_name`
const RIVAL_SINCE = `SELECT min(coalesce((SELECT max(at) FROM sm_renames WHERE skill_uid = uid), added_at)) AS since
  FROM sm_skills WHERE @name IN (link_name, name) AND uid != @uid AND kind != 'plugin'`
type OtherName = Pick<SkillRow, 'name' | 'uid'>

/** Says which of today's skills a path or a name means. */
export class Attribution {
  readonly #ctx: Context
  readonly #existing = new Set<string>()
  /** For a skill that was given up, the one that was kept. */
  readonly #heirs = new Map<string, string>()
  readonly #byId = new Map<string, string>()
  /** `undefined` for a name that several skills answer to. */
  readonly #byName = new Map<string, string | undefined>()
  readonly #byPath = new Map<string, string | undefined>()
  readonly #formerNames = new Map<string, FormerName[]>()
  #otherNames: Map<string, OtherName[]> | undefined

  constructor(ctx: Context) {
    this.#ctx = ctx
    for (const skill of ctx.db.all<Identity>(CURRENT_SKILLS)) {
      this.#existing.add(skill.uid)
      this.#byId.set(skill.id, skill.uid)
      const names = skill.kind === 'plugin' ? [skill.id] : new Set([skill.link_name, skill.name])
      for (const name of names) this.#byName.set(name, this.#byName.has(name) ? undefined : skill.uid)
    }
    this.#addReplaced(ctx.db.all('SELECT * FROM sm_replaced'))
    for (const rename of allRenames(ctx)) this.#addFormerNames(rename)
    // A load that failed has a name alone, which may be a candidate's.
    for (const trial of ctx.db.all<Pick<TrialRow, 'name' | 'skill_uid'>>(
      'SELECT name, skill_uid FROM sm_trials',
    ))
      if (!this.#byName.has(aliasOf(trial))) this.#byName.set(aliasOf(trial), this.current(trial.skill_uid))
  }

  #addReplaced(rows: Tables['sm_replaced'][]): void {
    const next = new Map(rows.map(({ uid, skill_uid }) => [uid, skill_uid]))
    for (const { uid, id, link_name, name } of rows) {
      // The skill that was kept may have been given up in its turn. The set grows during the loop.
      const chain = new Set([uid])
      for (const each of chain) chain.add(next.get(each) ?? each)
      const heir = chain.values().find((each) => this.#existing.has(each))
      if (!heir || heir === uid) continue
      this.#heirs.set(uid, heir)
      if (!this.#byId.has(id)) this.#byId.set(id, heir)
      for (const each of [id, link_name, name]) if (!this.#byName.has(each)) this.#byName.set(each, heir)
    }
  }

  #addFormerNames({ skill_uid, id, link_name, name, at }: RenameRow): void {
    const uid = this.current(skill_uid)
    if (!uid) return
    if (!this.#byId.has(id)) this.#byId.set(id, uid)
    for (const each of new Set([link_name, name])) {
      const rival = this.#ctx.db.get<{ since: number | null }>(RIVAL_SINCE, { name: each, uid })
      const former = { skill_uid: uid, at, rivalSince: rival?.since ?? Infinity }
      this.#formerNames.set(each, [...(this.#formerNames.get(each) ?? []), former])
    }
  }

  /** The skill itself, or the one that replaced it. */
  current(uid: string | null | undefined): string | undefined {
    return uid && this.#existing.has(uid) ? uid : this.#heirs.get(uid ?? '')
  }

  #ownerOf(path: string): string | undefined {
    return this.current(knownOwner(this.#ctx, path))
  }

  #ownerNow(path: string | null): string | undefined {
    if (path === null) return undefined
    if (!this.#byPath.has(path))
      this.#byPath.set(path, this.#ownerOf(path) ?? this.#ownerOf(inRepository(this.#ctx, path)))
    return this.#byPath.get(path)
  }

  byPlace(event: EventRow): string | undefined {
    return this.current(event.skill_uid) ?? this.#ownerNow(event.path) ?? this.#ownerNow(event.real_path)
  }

  /** `at` is when the name was used. It matters if a skill has been renamed since, and another has taken its name. */
  byName(name: string | null, at = Infinity): string | undefined {
    if (!name) return undefined
    const formers = this.#formerNames.get(name) ?? []
    const then = formers.find((former) => at <= former.at)
    if (then && then.rivalSince >= then.at) return then.skill_uid
    if (this.#byName.has(name)) return this.#byName.get(name)
    this.#otherNames ??= Map.groupBy(this.#ctx.db.all<OtherName>(OTHER_NAMES), (row) => row.name)
    const [only, another] = this.#otherNames.get(name) ?? []
    return another ? undefined : (only?.uid ?? formers.at(-1)?.skill_uid)
  }

  skillOf(event: EventRow): string | undefined {
    // A guess at a wrong path says nothing about a skill of that name elsewhere.
    if (event.status === 'failed' && event.path !== null) return this.byPlace(event)
    const byId = event.kind === 'mcp' ? this.#byId.get(event.name ?? '') : undefined
    return this.byPlace(event) ?? byId ?? this.byName(event.name, event.at)
  }
}
