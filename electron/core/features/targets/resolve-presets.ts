import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Preset } from '#shared/model/targets.ts'
import { bestFirst } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type PresetRow, type SkillRow } from '#core/foundation/db/rows.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { byUid, isHeld } from '#core/kernel/skills/skills.ts'
import { bestFits } from '#core/services/fit/fit-file.ts'
import { rowHasEvidence } from '#core/services/ranking/evidence.ts'
import { scorerFor } from '#core/services/ranking/standings.ts'
import type { Layout, Target } from './layout.ts'

type Why = Preset['members'][number]['why']

export const allPresets = (ctx: Context): PresetRow[] => ctx.db.all('SELECT * FROM sm_presets ORDER BY name')

export function findPreset(ctx: Context, name: string): PresetRow | undefined {
  return allPresets(ctx).find((preset) => fold(preset.name) === fold(name))
}

export function requirePreset(ctx: Context, name: string): PresetRow {
  const preset = findPreset(ctx, name)
  if (!preset) throw new Refusal('error.noSuchPreset', { preset: name })
  return preset
}

const isLinkable = (skill: SkillRow): boolean => isManaged(skill.kind) && !skill.missing && !isHeld(skill)

/** Why a Top N keeps a skill that ranks too low. The matcher cannot offer one that a person starts by name. */
function whyAlwaysKept({ pinned, manual_only, typed }: SkillRow): Why | undefined {
  if (pinned) return 'pinned'
  if (manual_only) return 'manual'
  return typed ? 'typed' : undefined
}

/** Works out which skills a preset or a target stands for right now. */
export class Resolver {
  readonly presets: Map<string, PresetRow>
  /** The skills that a target wanted and could not have, because they are held for review. */
  readonly held = new Set<SkillRow>()
  readonly #layout: Layout
  #byName: Map<string, SkillRow[]> | undefined
  #ranking: { standingOf: ReturnType<typeof scorerFor>; anywhere: SkillRow[] } | undefined
  /** A preset is often applied to several tools at once. */
  readonly #resolved = new Map<string, ReadonlyMap<string, Why>>()

  constructor(layout: Layout) {
    this.#layout = layout
    this.presets = byUid(allPresets(layout.ctx))
  }

  #linkableAs(name: string): SkillRow[] {
    this.#byName ??= Map.groupBy(this.#layout.skills.values().filter(isLinkable), (skill) => skill.link_name)
    return this.#byName.get(name) ?? []
  }

  /** Best first, the skills that can have a place in a Top N, or keep another from it by having its name. */
  #contenders(fitting: SkillRow[]): SkillRow[] {
    if (!this.#ranking) {
      const all = [...this.#layout.skills.values()]
      const keptNames = new Set(all.filter(whyAlwaysKept).map(({ link_name }) => nameKey(link_name)))
      this.#ranking = {
        standingOf: scorerFor(this.#layout.ctx, all),
        anywhere: all.filter(
          (skill) => rowHasEvidence(skill) || (keptNames.size > 0 && keptNames.has(nameKey(skill.link_name))),
        ),
      }
    }
    const { standingOf, anywhere } = this.#ranking
    return [...new Set([...anywhere, ...fitting])]
      .map(standingOf)
      .sort(bestFirst)
      .map(({ row }) => row)
  }

  #addTop(members: Map<string, Why>, count: number, project: string | null, off: string[]): void {
    const fitting = this.#layout.skillsOf(project === null ? [] : bestFits(this.#layout.ctx.paths, [project]))
    const eligible = this.#contenders(fitting).filter(
      (skill) => isLinkable(skill) && (skill.project ?? project) === project && !off.includes(skill.uid),
    )
    const withEvidence = [
      ...eligible.filter(rowHasEvidence),
      ...fitting.filter((each) => eligible.includes(each)),
    ]
    // A folder holds only one skill of each name: a listed one, else a pinned one, else the best with evidence.
    const holders = new Map(
      this.#layout.skillsOf(members.keys()).map((skill) => [nameKey(skill.link_name), skill]),
    )
    for (const skill of [...eligible.filter(({ pinned }) => pinned), ...withEvidence, ...eligible]) {
      if (!holders.has(nameKey(skill.link_name))) holders.set(nameKey(skill.link_name), skill)
    }
    const holdsItsName = (skill: SkillRow): boolean => holders.get(nameKey(skill.link_name)) === skill
    const top = new Set(withEvidence.filter(holdsItsName).slice(0, count))
    for (const skill of eligible.filter(holdsItsName)) {
      const why = top.has(skill) ? 'top' : whyAlwaysKept(skill)
      if (why && !members.has(skill.uid)) members.set(skill.uid, why)
    }
  }

  /** The skills, followed by the siblings that they refer to, and theirs. */
  withSiblings(uids: string[], off: string[] = []): string[] {
    const all = new Set(uids)
    const names = new Set(this.#layout.skillsOf(all).map((skill) => skill.link_name))
    for (const uid of all) {
      const skill = this.#layout.skills.get(uid)
      for (const name of parseList(skill?.siblings ?? '[]')) {
        const candidates = names.has(name) ? [] : this.#linkableAs(name)
        const sibling = candidates.find((each) => each.source_url === skill?.source_url) ?? candidates[0]
        if (!sibling || off.includes(sibling.uid)) continue
        all.add(sibling.uid)
        names.add(name)
      }
    }
    return [...all]
  }

  forPreset(preset: PresetRow, project: string | null, off: string[] = []): ReadonlyMap<string, Why> {
    const key = [preset.top, project, off, preset.members].join('\0')
    const known = this.#resolved.get(key)
    if (known) return known
    const listed = this.#layout
      .skillsOf(parseList(preset.members))
      .filter(({ uid, kind }) => isManaged(kind) && !off.includes(uid))
    const members = new Map<string, Why>(listed.map(({ uid }) => [uid, 'listed']))
    if (preset.top !== null) this.#addTop(members, preset.top, project, off)
    for (const uid of this.withSiblings([...members.keys()], off))
      if (!members.has(uid)) members.set(uid, 'sibling')
    this.#resolved.set(key, members)
    return members
  }

  forTarget({ presets, project, on, off }: Target): string[] {
    const fromPresets = presets.flatMap((uid) => {
      const preset = this.presets.get(uid)
      return preset ? [...this.forPreset(preset, project, off).keys()] : []
    })
    const wanted = this.#layout.skillsOf([...fromPresets, ...on])
    for (const skill of wanted.filter(isHeld)) this.held.add(skill)
    const allowed = wanted.filter((skill) => !isHeld(skill)).map(({ uid }) => uid)
    return this.withSiblings(allowed, off).sort()
  }
}
