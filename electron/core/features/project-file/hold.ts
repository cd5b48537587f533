// What locking and installing share: the project's own record of its pins.
import { join, posix } from 'node:path'
import { fold } from '#shared/fold.ts'
import { message } from '#shared/messages.ts'
import { HOOKS } from '#core/foundation/clients/all-hooks.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { isSameTree } from '#core/foundation/trees/diff.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { storeManifest, survivingManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { projectMeantBy } from '#core/kernel/tools/as-typed.ts'
import type { Tool } from '#core/kernel/tools/catalogue.ts'
import { asRenamed } from '#core/features/naming/local-names.ts'
import { isWellFormed } from '#core/features/renaming/rename.ts'
import { declaredName } from '#core/features/sync/format.ts'
import { Layout, type Target } from '#core/features/targets/layout.ts'
import { rivalsOfPins } from '#core/features/targets/make-way.ts'
import { forgetPin, pinsOf, savePin } from '#core/features/targets/pins.ts'
import { reconcile } from '#core/features/targets/reconcile.ts'
import { isLoaded, ToolLists } from '#core/features/targets/tool-lists.ts'
import { placementsIn } from '#core/kernel/reading/ownership.ts'
import type { Pin } from './format.ts'

export interface Locked {
  skill: SkillRow
  pin: Pin
  /** Without them, the project keeps what it holds of the skill. */
  files?: Tree | undefined
}

/** A skill that was renamed is locked at its source's commit, which has the old name. Every project gets the new one. */
export function namedAsPinned(ctx: Context, skill: SkillRow, { name, path }: Pin, files: Tree): Tree {
  const [declared, folder] = [declaredName(ctx, files), posix.basename(path)]
  if ([declared, folder].includes(name) || ![declared, name].every(isWellFormed)) return files
  return asRenamed(ctx, skill, files, { from: [...new Set([declared, folder].map(fold))], to: name })
}

/** Makes these the project's only pins. The folders follow when their targets are reconciled. */
export function recordPins(draft: Draft, project: string, locked: Locked[]): void {
  const { ctx } = draft
  const before = new Map(pinsOf(draft, project).map((row) => [row.skill_uid, row]))
  for (const { skill, pin, files } of locked) {
    const row = before.get(skill.uid)
    before.delete(skill.uid)
    if (!files) continue
    const key =
      row && isSameTree(survivingManifest(ctx, row.files), files) ? row.files : storeManifest(ctx, files)
    savePin(draft, { project, skill_uid: skill.uid, name: pin.name, revision: pin.commit, files: key })
  }
  for (const row of before.values()) forgetPin(draft, row)
}

/** It may take either of two namesakes, and no hook of ours hears of the load and names the pinned copy. */
function choosesUnguided({ db }: Context, { id, folderOnly }: Tool): boolean {
  const { namesakes = 'all listed', namesakesRace } = findClient(id)?.skillRules ?? {}
  const { uses, loads } = HOOKS.get(id) ?? {}
  const isGuided = (uses ?? loads) && db.get('SELECT 1 FROM sm_connections WHERE tool = ?', id)
  return !folderOnly && !isGuided && (namesakes === 'all listed' || namesakesRace === true)
}

function noticeUncertain(draft: Draft, layout: Layout, targets: Target[]): void {
  const pins = new Map(pinsOf(draft, targets[0]?.project ?? null).map((pin) => [pin.skill_uid, pin.name]))
  const folders = layout.folders.filter(({ dir }) => targets.some((target) => target.dir === dir))
  const lists = new ToolLists(layout)
  const met = [...new Set(folders.flatMap(({ readers }) => readers))]
    .filter((tool) => pins.size > 0 && choosesUnguided(draft.ctx, tool))
    .map((tool) => {
      const global = lists.places(tool, null).filter(isLoaded)
      const names = [...new Set(global.flatMap(({ uid }) => pins.get(uid) ?? []))]
      return { tool: tool.name, skills: names.sort().join(', ') }
    })
  for (const [skills, same] of Map.groupBy(met, (each) => each.skills))
    if (skills) draft.notice('pin.mayLose', { tools: same.map(({ tool }) => tool).join(', '), skills })
}

/** Some tools prefer a global skill to a project's of the same name, and not every global one can make way. */
export function noticeShadowed(draft: Draft, layout: Layout, targets: Target[]): void {
  noticeUncertain(draft, layout, targets)
  for (const { tool, project } of targets) {
    const { globalDir } = tool
    if (!globalDir || findClient(tool.id)?.skillRules?.namesakes !== 'global wins') continue
    const makingWay = rivalsOfPins(draft, tool).get(project ?? '') ?? []
    const names = pinsOf(draft, project)
      .map(({ name }) => name)
      .filter((name) => entryAt(join(globalDir, name)) && !makingWay.some((each) => each.name === name))
    if (names.length > 0) draft.notice('pin.shadowed', { tool: tool.name, skills: names.join(', ') })
  }
}

/** A folder may hold pinned copies when its target has long been empty, as after its preset was deleted. */
export function targetsOfProject(layout: Layout, project: string): Target[] {
  for (const {
    dir,
    owners: [tool],
  } of layout.folders.filter((folder) => folder.project === project)) {
    const isOrphan = !layout.targets.some((target) => target.dir === dir)
    if (
      tool &&
      isOrphan &&
      placementsIn(layout.ctx, dir)
        .values()
        .some(({ pinned }) => pinned)
    )
      layout.target(tool, project)
  }
  return layout.targets.filter((target) => target.project === project)
}

/** Gives the project's folders what its pins now say. */
export async function followPins(draft: Draft, layout: Layout, project: string): Promise<void> {
  const targets = targetsOfProject(layout, project)
  await reconcile(draft, layout, targets, ({ applied }) => applied, { onConflict: 'skip' })
  noticeShadowed(draft, layout, targets)
}

export async function planUnpin(draft: Draft, input: { path: string }): Promise<void> {
  const project = projectMeantBy(draft.ctx, input.path)
  draft.summary = message('op.unpinProject', { path: project })
  if (pinsOf(draft, project).length === 0) return
  recordPins(draft, project, [])
  await followPins(draft, new Layout(draft.ctx), project)
}
