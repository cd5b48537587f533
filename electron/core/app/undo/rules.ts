// How one operation can depend on another, beyond writing the same path or value.
import { fold } from '#shared/fold.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type TargetRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { effectsOn, type Effects, type RowEffect, type RowOverlay } from '#core/kernel/journal/effects.ts'
import {
  changedItems,
  rowFact,
  type DependencyRules,
  type Footprint,
} from '#core/kernel/journal/footprint.ts'
import { summaryOf } from '#core/kernel/journal/log.ts'
import { rowAt, type RowAddress, type Values } from '#core/kernel/journal/row-changes.ts'
import { allTools, ownDirOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import { releaseOf } from '#core/services/candidates/canary.ts'
import { withoutDerived } from './derived.ts'
import { revertText } from './revert-text.ts'

const skillAt = (uid: string) => rowAt('sm_skills', { uid })
const presetAt = (uid: string) => rowAt('sm_presets', { uid })
const trialAt = (id: Values[string]) => rowAt('sm_trials', { id })

/** It is in the library, and not merely found. */
function needManaged(facts: Set<string>, uid: string): void {
  facts.add(rowFact(skillAt(uid))).add(rowFact(skillAt(uid), 'kind'))
}

/** What a new row needs, its operation needs. What a replaced row needed, the undo needs. */
function forBothSides<Row>(
  { needs, undoNeeds }: Footprint,
  effects: RowEffect<Row>[],
  add: (facts: Set<string>, row: Row) => void,
): void {
  for (const { before, after } of effects) {
    if (after) add(needs, after)
    if (before) add(undoNeeds, before)
  }
}

/** Taking or giving up a name that must be unique counts as writing it. */
function claim<Row>({ writes }: Footprint, effects: RowEffect<Row>[], nameOf: (row: Row) => string): void {
  for (const { before, after } of effects) {
    const names = [before, after].map((row) => row && nameOf(row))
    if (names[0] !== names[1]) for (const name of names) if (name) writes.add(name)
  }
}

function addSkills(footprint: Footprint, effects: Effects): void {
  const { needs, writes } = footprint
  const skills = effectsOn(effects, 'sm_skills')
  claim(footprint, skills, ({ id }) => `skill id ${nameKey(id)}`)
  claim(footprint, skills, ({ path }) => `skill folder ${path}`)
  const touched = new Set(effects.touched)
  for (const uid of touched) {
    needManaged(needs, uid)
    footprint.undoNeeds.add(rowFact(skillAt(uid)))
  }
  // A revision builds on the text that was approved before it.
  for (const row of skills)
    if (touched.has(String(row.key.uid))) footprint.keeps(rowFact(row, 'approved_hash'))

  for (const { table, after } of effects.rows) {
    if (after?.skill_uid) needs.add(rowFact(skillAt(String(after.skill_uid))))
    // Each sync starts from what the one before agreed on.
    if (table.startsWith('sm_sync')) writes.add('sync')
  }
  for (const { after } of effectsOn(effects, 'sm_synced_presets'))
    if (after) needs.add(rowFact(presetAt(after.preset_uid)))
  forBothSides(footprint, effectsOn(effects, 'sm_updates'), (facts, { skill_uid }) => {
    facts.add(rowFact(skillAt(skill_uid))).add(rowFact(skillAt(skill_uid), 'origin'))
  })
  for (const { key } of effectsOn(effects, 'sm_trust')) writes.add(`trust ${key.skill_uid}`)
  forBothSides(footprint, effectsOn(effects, 'sm_on_prompt'), (facts, row) =>
    facts.add(`trust ${row.skill_uid}`),
  )
}

function addPresets(footprint: Footprint, effects: Effects): void {
  const presets = effectsOn(effects, 'sm_presets')
  claim(footprint, presets, ({ name }) => `preset name ${fold(name)}`)
  for (const { before, after } of presets) {
    const had = new Set(parseList(before?.members ?? '[]'))
    for (const uid of parseList(after?.members ?? '[]')) if (!had.has(uid)) needManaged(footprint.needs, uid)
  }
}

function addPlacements(footprint: Footprint, effects: Effects): void {
  forBothSides(footprint, effectsOn(effects, 'sm_placements'), (facts, { skill_uid, trial }) => {
    footprint.writesPartOf.add(`links of ${skill_uid}`)
    needManaged(facts, skill_uid)
    facts.add(rowFact(skillAt(skill_uid), 'held_for'))
    if (trial !== null) facts.add(`trial of ${skill_uid}`)
  })
}

function addTrials(footprint: Footprint, effects: Effects, rowsBefore: RowOverlay): void {
  const trials = effectsOn(effects, 'sm_trials')
  const parts = [...effectsOn(effects, 'sm_canaries'), ...effectsOn(effects, 'sm_trial_projects')]
  // A skill has one trial at a time.
  for (const trial of [
    ...trials.map(({ before, after }) => after ?? before),
    ...parts.map(({ key }) => rowsBefore.get(trialAt(key.trial ?? null))),
  ])
    if (trial) footprint.writes.add(`trial of ${trial.skill_uid}`)
  // How a project gets the candidate depends on where the skill is linked already.
  for (const { after } of trials)
    if (after?.state === 'running' && after.mode !== 'canary')
      footprint.needs.add(`links of ${after.skill_uid}`)
  for (const { key, after } of effectsOn(effects, 'sm_canaries')) {
    const trial = trials.find((each) => each.key.id === key.trial)?.after
    if (!after || !trial) continue
    const release = { skill_uid: trial.skill_uid, tag: releaseOf(after, 'current').tag }
    footprint.needs.add(rowFact(rowAt('sm_releases', release)))
  }
  forBothSides(footprint, trials, (facts, { skill_uid, proposal }) => {
    needManaged(facts, skill_uid)
    const address = rowAt('sm_proposals', { id: proposal })
    if (proposal !== null) facts.add(rowFact(address)).add(rowFact(address, 'state'))
  })
}

class Targets {
  readonly #ctx: Context
  readonly #dirs = new Map<string, string>()
  #tools: Tool[] | undefined

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  #toolOf({ key }: RowAddress): Tool | undefined {
    return (this.#tools ??= allTools(this.#ctx)).find(({ id }) => id === key.tool)
  }

  #dirOf(target: RowAddress): string {
    const identity = rowFact(target)
    if (!this.#dirs.has(identity)) {
      const tool = this.#toolOf(target)
      const dir = tool && ownDirOf(tool, String(target.key.project) || null)
      this.#dirs.set(identity, dir ? realPath(dir) : identity)
    }
    return this.#dirs.get(identity) ?? identity
  }

  emptyRow(target: RowAddress): TargetRow {
    return {
      tool: String(target.key.tool),
      project: String(target.key.project),
      mode: this.#toolOf(target)?.defaultMode ?? 'link',
      presets: '[]',
      switched_on: '[]',
      switched_off: '[]',
      applied: '[]',
    }
  }

  add(footprint: Footprint, effects: Effects, rowsBefore: RowOverlay): void {
    const { needs, undoNeeds, writes } = footprint
    for (const target of effectsOn(effects, 'sm_targets')) {
      const [before, after] = [target.before ?? this.emptyRow(target), target.after ?? this.emptyRow(target)]
      const { code } = summaryOf(effects.operation)
      const switched = changedItems(before.switched_on, after.switched_on).union(
        changedItems(before.switched_off, after.switched_off),
      )
      // Tools that share a folder share its links, so the fact is about the folder.
      const linked = (uid: string): string => `skill ${uid} in ${this.#dirOf(target)}`
      for (const uid of switched.union(changedItems(before.applied, after.applied))) writes.add(linked(uid))
      for (const uid of switched) needManaged(needs, uid)
      // Undoing this would link a skill again on a preset's account, which a later apply may have ended.
      const unlinkedMember = `preset member unlinked from ${rowFact(target)}`
      const fromPresets = new Set(parseList(before.applied)).difference(
        new Set(parseList(before.switched_on)),
      )
      if (switched.size > 0 && !fromPresets.isSubsetOf(new Set(parseList(after.applied))))
        footprint.writesPartOf.add(unlinkedMember)

      footprint.keeps(rowFact(rowAt('sm_tools', { id: after.tool })))
      footprint.keeps(rowFact(target, 'mode'))
      undoNeeds.add(rowFact(rowAt('sm_projects', { path: after.project }), 'hidden'))
      if (['op.switchOn', 'op.switchOff', 'op.remove'].includes(code)) continue

      // Anything else works the target out afresh from its presets and switches.
      for (const uid of parseList(before.presets)) undoNeeds.add(rowFact(presetAt(uid)))
      needs.add(rowFact(target, 'presets'))
      for (const uid of parseList(after.presets))
        for (const column of [[], ['members'], ['top']] as const) needs.add(rowFact(presetAt(uid), ...column))
      if (code === 'op.switchReset') continue
      needs.add(unlinkedMember)
      const presets = parseList(after.presets).flatMap((uid) => rowsBefore.get(presetAt(uid)) ?? [])
      if (!target.after || presets.some(({ top }) => top !== null))
        for (const column of ['applied', 'switched_on', 'switched_off']) needs.add(rowFact(target, column))
      for (const uid of presets.flatMap(({ members }) => parseList(members)))
        needs.add(linked(uid)).add(rowFact(skillAt(uid)))
    }
  }
}

export function dependencyRules(ctx: Context): DependencyRules {
  const targets = new Targets(ctx)
  return {
    lists: {
      sm_skills: { tags: 'sorted', dismissed_risks: 'ordered' },
      sm_presets: { members: 'ordered' },
      sm_targets: { switched_on: 'ordered', switched_off: 'ordered', applied: 'sorted' },
      sm_sources: { paths: 'ordered' },
    },
    emptyRow: (address) => (address.table === 'sm_targets' ? targets.emptyRow(address) : undefined),
    withoutDerived,
    revertText,
    extend: (footprint, effects, rowsBefore) => {
      addSkills(footprint, effects)
      addPresets(footprint, effects)
      addPlacements(footprint, effects)
      addTrials(footprint, effects, rowsBefore)
      targets.add(footprint, effects, rowsBefore)
    },
  }
}
