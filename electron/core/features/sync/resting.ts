import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { CANARIES } from '#core/services/candidates/canary.ts'
import type { RemoteSkill } from './format.ts'
import { levelOf } from './memory.ts'
import type { Round } from './round.ts'
import type { SyncedSkill } from './state.ts'

/** Spares the exchange of a skill that has changed on neither side since an exchange that had nothing to do or say. */
export class Resting {
  readonly #round: Round
  /** What is said of these depends on how their canary fares. */
  readonly #onTrial: Set<string>

  constructor(round: Round) {
    this.#round = round
    const canaries = round.draft.ctx.db.all<{ skill_uid: string }>(`${CANARIES} WHERE serves`)
    this.#onTrial = new Set(canaries.map(({ skill_uid }) => skill_uid))
  }

  #planned(): number {
    const { draft, commits } = this.#round
    return [draft.rows, draft.steps, draft.notices, draft.failures, commits].reduce(
      (sum, { length }) => sum + length,
      0,
    )
  }

  #keyOf(row: SyncedSkill, skill: SkillRow, offers: RemoteSkill[]): string | undefined {
    const { memory, sharing, following, library } = this.#round
    if (this.#onTrial.has(skill.uid) || memory.stampOf(skill.path) !== skill.tree_stamp) return undefined
    const own = [skill.tree_stamp, skill.tags, skill.link_name, sharing.pushes(skill), library.disk]
    return hashOf(JSON.stringify([row, own, following.followsReleases(row.name), offers]))
  }

  has(row: SyncedSkill, skill: SkillRow, offers: RemoteSkill[]): boolean {
    return (this.#keyOf(row, skill, offers) ?? '') in this.#round.memory.last.resting
  }

  /** Otherwise it runs `exchange`, which says whether it found the same files on all sides. */
  skips(row: SyncedSkill, skill: SkillRow, offers: RemoteSkill[], exchange: () => boolean): boolean {
    const { last, next } = this.#round.memory
    const [key, before] = [this.#keyOf(row, skill, offers) ?? '', this.#planned()]
    const isKnown = key in last.resting
    if ((isKnown || exchange()) && key && this.#planned() === before)
      next.resting[key] = levelOf(row, skill.tree_stamp)
    return isKnown
  }
}
