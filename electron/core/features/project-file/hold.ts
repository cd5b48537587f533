// What locking and installing share: the project's own record of its pins.
import { join, posix } from 'node:path'
import { fold } from '#shared/fold.ts'
import { message, type MessageCode } from '#shared/messages.ts'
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
import { canSetRule } from '#core/features/targets/lock-rules.ts'
import { makeWayForPins, rivalsOfPins } from '#core/features/targets/make-way.ts'
import { namesakesFor, pointersFor, type Namesake } from '#core/features/targets/pin-pointers.ts'
import { forgetPin, pinsOf, savePin } from '#core/features/targets/pins.ts'
import { reconcile } from '#core/features/targets/reconcile.ts'
import { settingsAfter, ToolLists } from '#core/features/targets/tool-lists.ts'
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

/** What the user must do before the tool is sent to the project's copies, if anything. */
function remedyFor(draft: Draft, { id }: Tool, project: string, met: Namesake[]): MessageCode | undefined {
  const { ctx } = draft
  const { uses, loads } = HOOKS.get(id) ?? {}
  // A hook that hears of a load names the pinned copy.
  const hearsOfLoads = Boolean(uses ?? loads)
  if (hearsOfLoads && ctx.db.get('SELECT 1 FROM sm_connections WHERE tool = ?', id)) return undefined
  const { pointer, lockRule } = findClient(id) ?? {}
  if (pointer && pointersFor(draft, pointer, project, met).length > 0) return undefined
  if (lockRule && canSetRule(draft, lockRule) && !lockRule.isDisplaced(ctx, project, settingsAfter(draft)))
    return undefined
  return hearsOfLoads ? 'pin.needsConnecting' : 'pin.mayLose'
}

/** By the tool's own rule for namesakes, or by `make-way.ts`. */
function copyWins({ id }: Tool, { name, declared, isRead }: Namesake): boolean {
  const { namesakes, namesakesRace } = findClient(id)?.skillRules ?? {}
  const projectWins = namesakes === 'project wins' && !namesakesRace && name === declared
  return isRead && (projectWins || namesakes === 'global wins')
}

function noticeUncertain(draft: Draft, layout: Layout, project: string): void {
  const lists = new ToolLists(layout)
  const doubts = layout.tools
    .filter(({ installed, folderOnly }) => installed && !folderOnly)
    .flatMap((tool) => {
      const all = namesakesFor(draft, lists, tool)(project)
      const met = all.filter((each) => !copyWins(tool, each))
      const code = met.length > 0 && remedyFor(draft, tool, project, all)
      return code ? { code, tool: tool.name, skills: met.map(({ name }) => name).join(', ') } : []
    })
  for (const same of Map.groupBy(doubts, ({ code, skills }) => code + skills).values()) {
    const tools = same.map(({ tool }) => tool).join(', ')
    if (same[0]) draft.notice(same[0].code, { tools, skills: same[0].skills })
  }
}

/** Some tools prefer a global skill to a project's of the same name, and not every global one can make way. */
export function noticeShadowed(draft: Draft, layout: Layout, targets: Target[]): void {
  const locked = targets[0]?.project
  if (locked && pinsOf(draft, locked).length > 0) noticeUncertain(draft, layout, locked)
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
  // Any plan with changes gets this anyway. Locking again must also mend a file that was deleted or edited.
  if (draft.isEmpty) makeWayForPins(draft)
  noticeShadowed(draft, layout, targets)
}

export async function planUnpin(draft: Draft, input: { path: string }): Promise<void> {
  const project = projectMeantBy(draft.ctx, input.path)
  draft.summary = message('op.unpinProject', { path: project })
  if (pinsOf(draft, project).length === 0) return
  recordPins(draft, project, [])
  await followPins(draft, new Layout(draft.ctx), project)
}
