// What the last check for updates found, and stamps of all that it went by. Whatever still has its stamp is not read
// again. This is only a cache, and an update never relies on it.
import { isManaged } from '#shared/model/skill.ts'
import type { UpdateReport } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { recallBytes, rememberBytes } from '#core/foundation/context/remembered.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { allRenames } from '#core/kernel/skills/former-names.ts'
import { allSkills } from '#core/kernel/skills/skills.ts'
import { Stamps } from './stamps.ts'

const CACHE = 'last-check'

export type Finding = Omit<UpdateReport['skills'][number], 'id'>

/** What a finding went by on the side of the source. */
export interface Evidence {
  /** The stamp of the whole source, if it has one. */
  source: string | undefined
  /** Absent for a skill that the source no longer has. `paths` are relative to the source. */
  files?: { path: string; paths: string[]; stamp: string }
  /** The source has just what was installed, so nothing that happens here can make an update of it. */
  isAsInstalled?: boolean
}

export interface SourceNote {
  stamp: string
  /** The skills that the source has gained since the last update. */
  news: Omit<UpdateReport['newSiblings'][number], 'source'>[]
}

interface Notes {
  sources: Record<string, SourceNote>
  /** By uid. */
  skills: Record<string, Evidence & { ours: string; finding: Finding }>
}

export class LastCheck {
  readonly stamps: Stamps
  /** By uid, the findings that still hold. */
  readonly recalled = new Map<string, Finding>()
  readonly #ctx: Context
  readonly #text: string
  readonly #notes: Notes
  readonly #excluded: { has: (uid: string) => boolean }
  readonly #evidence = new Map<string, Evidence>()
  readonly #skills: SkillRow[]
  /** A merge and its notices depend on the names in the library, and on releases. */
  readonly #library: string

  /** The skills whose uids are `excluded` are read in any case. */
  constructor(ctx: Context, excluded: { has: (uid: string) => boolean }) {
    this.#excluded = excluded
    this.stamps = new Stamps(ctx)
    this.#ctx = ctx
    this.#text = recallBytes(ctx, CACHE)?.toString() ?? ''
    this.#notes = this.#text ? (JSON.parse(this.#text) as Notes) : { sources: {}, skills: {} }
    this.#skills = allSkills(ctx)
    const names = this.#skills.flatMap(({ kind, link_name }) => (isManaged(kind) ? link_name : []))
    const released = ctx.db.all('SELECT DISTINCT skill_uid FROM sm_releases')
    this.#library = hashOf(JSON.stringify([names, allRenames(ctx), released]))
  }

  #oursOf({ id, origin, path }: SkillRow, { isAsInstalled }: Evidence): string {
    const here = isAsInstalled ? [] : [this.#library, this.stamps.ofTimes([path], path)]
    return hashOf([id, origin, ...here].join('\0'))
  }

  /** What the skill's last finding went by, unless something on our side has changed since. */
  evidenceOf(skill: SkillRow): Evidence | undefined {
    const note = this.#excluded.has(skill.uid) ? undefined : this.#notes.skills[skill.uid]
    return note?.ours === (note && this.#oursOf(skill, note)) ? note : undefined
  }

  /** Says that the skill's last finding holds for the source with this stamp. */
  recall({ uid }: SkillRow, source: string | undefined): void {
    const note = this.#notes.skills[uid]
    if (note) this.recalled.set(uid, Object.assign(note, { source }).finding)
  }

  /** Says what the finding that is about to be made goes by. */
  expect({ uid }: SkillRow, evidence: Evidence): void {
    if (!this.#excluded.has(uid)) this.#evidence.set(uid, evidence)
  }

  note(skill: SkillRow, finding: Finding): void {
    const evidence = this.#evidence.get(skill.uid)
    if (evidence && finding.state !== 'failed')
      this.#notes.skills[skill.uid] = { ...evidence, ours: this.#oursOf(skill, evidence), finding }
  }

  get sources(): Notes['sources'] {
    return this.#notes.sources
  }

  save(): void {
    const skills = this.#skills.flatMap(({ uid }) => {
      const note = this.#notes.skills[uid]
      return note ? [[uid, note] as const] : []
    })
    const stamps = new Set(skills.map(([, { source }]) => source))
    const sources = Object.entries(this.#notes.sources).filter(([, { stamp }]) => stamps.has(stamp))
    const text = JSON.stringify({ sources: Object.fromEntries(sources), skills: Object.fromEntries(skills) })
    if (text !== this.#text) rememberBytes(this.#ctx, CACHE, Buffer.from(text))
  }
}
