import type { Context } from '#core/foundation/context/context.ts'
import type { RenameRow, SkillRow, Tables, TrialRow } from '#core/foundation/db/rows.ts'
import { aliasOf } from '#core/services/candidates/running.ts'
import { type EventRow, knownOwner } from './events.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'
import { nameBehindAlias } from '#core/kernel/reading/global-aliases.ts'
import { allRenames } from '#core/kernel/skills/former-names.ts'

/** What an event says of the skill that it is about. */
export type Reference = Pick<EventRow, 'kind' | 'status' | 'name' | 'path' | 'real_path' | 'skill_uid'>

/** A name that a skill had until `at`. `rivalSince` is when another skill came to have it. */
type FormerName = Pick<RenameRow, 'skill_uid' | 'at'> & { rivalSince: number }

/** A plugin's skill keeps its row after a copy in the library has taken its place. */
const CURRENT = `SELECT uid FROM sm_skills own WHERE (kind != 'plugin' OR NOT EXISTS (
  SELECT 1 FROM sm_replaced old JOIN sm_skills heir ON heir.uid = skill_uid WHERE old.uid = own.uid))`
const WITH_UID = `${CURRENT} AND uid = @key`
const WITH_ID = `${CURRENT} AND id = @key`
const WITH_NAME = `${CURRENT} AND (id = @key OR link_name = @key OR name = @key)
  AND iif(kind = 'plugin', id = @key, @key IN (link_name, name))`

/** The names of folders that hold a copy of a skill with another name. */
const OTHER_NAMES = `SELECT DISTINCT place.name, uid
  FROM (SELECT name, skill_uid FROM sm_sightings UNION ALL SELECT name, skill_uid FROM sm_placements) place
  JOIN sm_skills ON uid = skill_uid WHERE place.name <> link_name`
const RIVAL_SINCE = `SELECT min(coalesce((SELECT max(at) FROM sm_renames WHERE skill_uid = uid), added_at)) AS since
  FROM sm_skills WHERE @name IN (link_name, name) AND uid != @uid AND kind != 'plugin'`
type OtherName = Pick<SkillRow, 'name' | 'uid'>

/** Says which of today's skills a path or a name means. It looks up only the skills that it is asked about. */
export class Attribution {
  readonly #ctx: Context
  /** By query and key, the uids of today's skills. */
  readonly #found = new Map([WITH_UID, WITH_ID, WITH_NAME].map((sql) => [sql, new Map<string, string[]>()]))
  /** For a skill that was given up, the one that was kept. */
  readonly #heirs = new Map<string, string>()
  /** Ids and names that count only if no skill has them today. */
  readonly #spareIds = new Map<string, string>()
  readonly #spareNames = new Map<string, string | undefined>()
  readonly #byPath = new Map<string, string | undefined>()
  readonly #formerNames = new Map<string, FormerName[]>()
  #otherNames: Map<string, OtherName[]> | undefined

  constructor(ctx: Context) {
    this.#ctx = ctx
    this.#addReplaced(ctx.db.all('SELECT * FROM sm_replaced'))
    for (const rename of allRenames(ctx)) this.#addFormerNames(rename)
    // A load that failed has a name alone, which may be a candidate's.
    for (const trial of ctx.db.all<Pick<TrialRow, 'name' | 'skill_uid'>>(
      'SELECT name, skill_uid FROM sm_trials',
    ))
      if (!this.#spareNames.has(aliasOf(trial)))
        this.#spareNames.set(aliasOf(trial), this.current(trial.skill_uid))
  }

  #skills(sql: string, key: string): string[] {
    const found = this.#found.get(sql)
    const uids = found?.get(key) ?? this.#ctx.db.all<{ uid: string }>(sql, { key }).map(({ uid }) => uid)
    found?.set(key, uids)
    return uids
  }

  #exists(uid: string): boolean {
    return this.#skills(WITH_UID, uid).length > 0
  }

  #addReplaced(rows: Tables['sm_replaced'][]): void {
    const next = new Map(rows.map(({ uid, skill_uid }) => [uid, skill_uid]))
    for (const { uid, id, link_name, name } of rows) {
      // The skill that was kept may have been given up in its turn. The set grows during the loop.
      const chain = new Set([uid])
      for (const each of chain) chain.add(next.get(each) ?? each)
      const heir = chain.values().find((each) => this.#exists(each))
      if (!heir || heir === uid) continue
      this.#heirs.set(uid, heir)
      if (!this.#spareIds.has(id)) this.#spareIds.set(id, heir)
      for (const each of [id, link_name, name])
        if (!this.#spareNames.has(each)) this.#spareNames.set(each, heir)
    }
  }

  #addFormerNames({ skill_uid, id, link_name, name, at }: RenameRow): void {
    const uid = this.current(skill_uid)
    if (!uid) return
    if (!this.#spareIds.has(id)) this.#spareIds.set(id, uid)
    for (const each of new Set([link_name, name])) {
      const rival = this.#ctx.db.get<{ since: number | null }>(RIVAL_SINCE, { name: each, uid })
      const former = { skill_uid: uid, at, rivalSince: rival?.since ?? Infinity }
      this.#formerNames.set(each, [...(this.#formerNames.get(each) ?? []), former])
    }
  }

  /** The skill itself, or the one that replaced it. */
  current(uid: string | null | undefined): string | undefined {
    return uid && this.#exists(uid) ? uid : this.#heirs.get(uid ?? '')
  }

  /** The same uid, unless another skill has replaced that one. */
  heirOf(uid: string): string {
    return this.#heirs.get(uid) ?? uid
  }

  /** The times at which a skill gave up this name. Only there can `byName` change its answer. */
  renamedAt(name: string | null): number[] {
    return this.#formerNames.get(name ?? '')?.map(({ at }) => at) ?? []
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

  byPlace(event: Reference): string | undefined {
    return this.current(event.skill_uid) ?? this.#ownerNow(event.path) ?? this.#ownerNow(event.real_path)
  }

  /** `at` is when the name was used. It matters if a skill has been renamed since, and another has taken its name. */
  byName(name: string | null, at = Infinity): string | undefined {
    if (!name) return undefined
    const formers = this.#formerNames.get(name) ?? []
    const then = formers.find((former) => at <= former.at)
    if (then && then.rivalSince >= then.at) return then.skill_uid
    const [named, namesake] = this.#skills(WITH_NAME, name)
    if (named) return namesake ? undefined : named
    if (this.#spareNames.has(name)) return this.#spareNames.get(name)
    this.#otherNames ??= Map.groupBy(this.#ctx.db.all<OtherName>(OTHER_NAMES), (row) => row.name)
    const [only, another] = this.#otherNames.get(name) ?? []
    if (another) return undefined
    return only?.uid ?? formers.at(-1)?.skill_uid ?? this.byName(nameBehindAlias(name) ?? null, at)
  }

  skillOf(event: Reference & Pick<EventRow, 'at'>): string | undefined {
    // A guess at a wrong path says nothing about a skill of that name elsewhere.
    if (event.status === 'failed' && event.path !== null) return this.byPlace(event)
    const id = event.name ?? ''
    const byId =
      event.kind === 'mcp' ? (this.#skills(WITH_ID, id).at(-1) ?? this.#spareIds.get(id)) : undefined
    return this.byPlace(event) ?? byId ?? this.byName(event.name, event.at)
  }
}
