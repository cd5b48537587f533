import { basename } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { assertPresent, requireSkills } from '#core/kernel/skills/skills.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { requirePreset, Resolver } from '#core/features/targets/resolve-presets.ts'
import { surroundingsOf } from '#core/features/targets/surroundings.ts'

/** Works out which skills an export holds. */
export class Selection {
  readonly #draft: Draft
  readonly #layout: Layout
  readonly #resolver: Resolver

  constructor(draft: Draft) {
    this.#draft = draft
    this.#layout = new Layout(draft.ctx)
    this.#resolver = new Resolver(this.#layout)
  }

  /** The skills that were asked for, by id or as a preset's own members. */
  chosen(ids: string[] = [], preset?: string): SkillRow[] {
    const { ctx } = this.#draft
    const uids = new Set(requireSkills(ctx, ids).map((skill) => assertPresent(skill).uid))
    const members = preset === undefined ? [] : this.#resolver.forPreset(requirePreset(ctx, preset), null)
    for (const [uid, why] of members) if (why !== 'sibling') uids.add(uid)
    const skills = this.#layout.skillsOf(uids)
    for (const { id, missing } of skills)
      if (missing) this.#draft.notice('notice.missingSkipped', { skill: id })
    return skills.filter(({ missing }) => !missing)
  }

  /** The further skills that these refer to, and theirs. A neighbour that is no skill is only reported. */
  siblingsOf(chosen: SkillRow[]): SkillRow[] {
    const byPath = new Map(this.#layout.skills.values().map((skill) => [skill.path, skill]))
    const managed = chosen.filter(({ kind }) => isManaged(kind))
    const all = new Set([
      ...this.#layout.skillsOf(chosen.map(({ uid }) => uid)),
      ...this.#layout.skillsOf(this.#resolver.withSiblings(managed.map(({ uid }) => uid))),
    ])
    for (const skill of all) {
      if (skill.kind === 'library') continue
      for (const path of surroundingsOf(skill.path).neighbours) {
        if (all.values().some(({ link_name }) => link_name === basename(path))) continue
        const sibling = byPath.get(realPath(path))
        if (sibling && !sibling.missing) all.add(sibling)
        else this.#draft.notice('export.neighbourLeftOut', { skill: skill.id, path })
      }
    }
    return [...all].slice(chosen.length)
  }
}

export function assertDistinctNames(skills: SkillRow[]): void {
  // The export may be unpacked on a system where these names are one folder.
  for (const [first, second] of Map.groupBy(skills, (skill) => fold(skill.link_name)).values()) {
    if (first && second)
      throw new Refusal('export.sameName', { name: first.link_name, first: first.id, second: second.id })
  }
}
