import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Preset } from '#shared/model/targets.ts'
import { bestFirst } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { derivedFrom } from '#core/foundation/db/select-skills.ts'
import { parseList, type PresetRow, type SkillRow } from '#core/foundation/db/rows.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { byUid, isHeld } from '#core/kernel/skills/skills.ts'
import { bestFits } from '#core/services/fit/fit-file.ts'
import { rowHasEvidence } from '#core/services/ranking/evidence.ts'
import { SCORABLE, scorerFor } from '#core/services/ranking/standings.ts'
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

const NAMING = ['uid', 'kind', 'missing', 'held_for', 'link_name'] as const
const CONTENDING = [
  'uid',
  ...SCORABLE,
  'held_for',
  'link_name',
  'project',
  'pinned',
  'manual_only',
  'typed',
  'success_rate',
] as const
type Contender = Pick<SkillRow, (typeof CONTENDING)[number]>

const isLinkable = (skill: Pick<SkillRow, (typeof NAMING)[number]>): boolean =>
  isManaged(skill.kind) && !skill.missing && !isHeld(skill)

/** Why a Top N keeps a skill that ranks too low. The matcher cannot offer one that a person starts by name. */
function whyAlwaysKept({ pinned, manual_only, typed }: Contender): Why | undefined {
  if (pinned) return 'pinned'
  if (manual_only) return 'manual'
  return typed ? 'typed' : undefined
}

const linkableByName = (skills: readonly Pick<SkillRow, (typeof NAMING)[number]>[]) =>
  Map.groupBy(skills.filter(isLinkable), ({ link_name }) => link_name)

/** The skills that can have a place in any Top N, or keep another from it by having its name. */
function contendersAmong(skills: readonly Contender[]): Contender[] {
  const keptNames = new Set(skills.filter(whyAlwaysKept).map(({ link_name }) => nameKey(link_name)))
  return skills.filter(
    (skill) => rowHasEvidence(skill) || (keptNames.size > 0 && keptNames.has(nameKey(skill.link_name))),
  )
}

/** Works out which skills a preset or a target stands for right now. */
export class Resolver {
  readonly presets: Map<string, PresetRow>
  /** The skills that a target wanted and could not have, because they are held for review. */
  readonly held = new Set<SkillRow>()
  readonly #layout: Layout
  #byName: ReturnType<typeof linkableByName> | undefined
  #ranking: { standingOf: ReturnType<typeof scorerFor>; anywhere: Contender[] } | undefined
  /** A preset is often applied to several tools at once. */
  readonly #resolved = new Map<string, ReadonlyMap<string, Why>>()

  constructor(layout: Layout) {
    this.#layout = layout
    this.presets = byUid(allPresets(layout.ctx))
  }

  #linkableAs(name: string): SkillRow[] {
    this.#byName ??= derivedFrom(this.#layout.skills.select(NAMING), NAMING, linkableByName)
    return this.#layout.skillsOf(this.#byName.get(name)?.map(({ uid }) => uid) ?? [])
  }

  /** Best first. */
  #contenders(fitting: string[]): Contender[] {
    if (!this.#ranking) {
      const all = this.#layout.skills.select(CONTENDING)
      this.#ranking = {
        standingOf: scorerFor(this.#layout.ctx, all),
        anywhere: derivedFrom(all, CONTENDING, contendersAmong),
      }
    }
    const { standingOf, anywhere } = this.#ranking
    const others = this.#layout
      .skillsOf(new Set(fitting))
      .filter((fit) => !anywhere.some(({ uid }) => uid === fit.uid))
    return anywhere
      .concat(others)
      .map(standingOf)
      .sort(bestFirst)
      .map(({ row }) => row)
  }

  #addTop(members: Map<string, Why>, count: number, project: string | null, off: string[]): void {
    const fitting = project === null ? [] : bestFits(this.#layout.ctx.paths, [project])
    const eligible = this.#contenders(fitting).filter(
      (skill) => isLinkable(skill) && (skill.project ?? project) === project && !off.includes(skill.uid),
    )
    const withEvidence = [
      ...eligible.filter(rowHasEvidence),
      ...fitting.flatMap((uid) => eligible.find((each) => each.uid === uid) ?? []),
    ]
    // A folder holds only one skill of each name: a listed one, else a pinned one, else the best with evidence.
    const holders = new Map<string, Contender>(
      this.#layout.skillsOf(members.keys()).map((skill) => [nameKey(skill.link_name), skill]),
    )
    const outranked = new Set<Contender>()
    const withoutEvidence = eligible.filter((skill) => !rowHasEvidence(skill))
    for (const skill of eligible.filter(({ pinned }) => pinned).concat(withEvidence, withoutEvidence)) {
      const name = nameKey(skill.link_name)
      const holder = holders.get(name)
      if (!holder) holders.set(name, skill)
      else if (holder.uid !== skill.uid) outranked.add(skill)
    }
    const holdsItsName = (skill: Contender): boolean => !outranked.has(skill)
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
