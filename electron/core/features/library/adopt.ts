import { basename, join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { causeOf, Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import { clientsThatAskToRead } from '#core/foundation/clients/names.ts'
import { parseList, type SightingRow, type SkillRecord } from '#core/foundation/db/rows.ts'
import { isInside, linkTextAt } from '#core/foundation/disk/locate.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { rescanFound } from '#core/kernel/reading/found.ts'
import { sightingsIn } from '#core/kernel/reading/sightings.ts'
import { recordPlacement } from '#core/kernel/records/placement-rows.ts'
import { requireSkills } from '#core/kernel/skills/skills.ts'
import { knownProjects, ownDirOf, type Tool } from '#core/kernel/tools/catalogue.ts'
import { ignoresLinks, type ToolFolder } from '#core/kernel/tools/folders.ts'
import { missingReadRules } from '#core/kernel/tools/read-rules.ts'
import { allowReading } from '#core/features/connections/allow-read.ts'
import { findReinstalls } from '#core/features/sources/reinstalled.ts'
import { Adoption } from '#core/features/targets/adoption.ts'
import { Layout, saveTarget } from '#core/features/targets/layout.ts'
import { faultOfLink } from '#core/features/targets/link-or-copy.ts'
import { place, trackedCopyOf, type Copy } from '#core/features/targets/place.ts'
import { automaticName, newPreset, savePreset } from '#core/features/targets/preset-rows.ts'
import { findPreset } from '#core/features/targets/resolve-presets.ts'
import { reportEffects } from '#core/features/targets/visibility.ts'
import { updateExcludes } from '#core/features/targets/withdraw.ts'
import { checkoutsOf } from '#core/kernel/tools/worktrees.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { projectMeantBy } from '#core/kernel/tools/as-typed.ts'

type Input = ParsedInput<'skills.adopt'>

/** For each place, the managed skill that it now counts as. */
export type Taken = Map<SightingRow, SkillRecord>

const ADOPTABLE_KINDS = ['found', 'library', 'linked']

export function chosenSightings(
  draft: Draft,
  layout: Layout,
  input: Input,
  project: string | null,
): SightingRow[] {
  const named = input.ids && requireSkills(draft.ctx, input.ids)
  const vendors = named?.find(({ kind }) => kind === 'plugin' || kind === 'builtin')
  if (vendors) throw new Refusal('error.vendorSkill', { skill: vendors.id })
  const uids = named && new Set(named.map(({ uid }) => uid))

  // What another installer has written again is merged as an update, and must not become a second skill.
  const reinstalled = new Set(
    findReinstalls(draft.ctx)
      .values()
      .flatMap(({ places }) => places.map(({ real_path }) => real_path)),
  )
  const all = layout.folders
    .filter(({ kind }) => kind === 'found')
    .flatMap(({ dir }) => [...sightingsIn(draft.ctx, dir).values()])
    .filter(({ real_path }) => !reinstalled.has(real_path))
  const wanted = all.filter((row) =>
    uids ? uids.has(row.skill_uid) : layout.folderAt(row.dir)?.project === project,
  )
  // A skill brings the siblings that it refers to. The list grows during the loop, so theirs come too.
  for (const { skill_uid, dir } of uids ? wanted : []) {
    const names = parseList(layout.skills.get(skill_uid)?.siblings ?? '[]')
    wanted.push(...all.filter((row) => row.dir === dir && names.includes(row.name) && !wanted.includes(row)))
  }
  // Moving a folder would break the links to it from elsewhere, so those come along.
  const realPaths = new Set(
    wanted
      .filter((row) => !isManaged(layout.skills.get(row.skill_uid)?.kind ?? 'found'))
      .map((row) => row.real_path),
  )
  const chosen = new Set([...wanted, ...all.filter((row) => realPaths.has(row.real_path))])
  return [...chosen].filter((row) => ADOPTABLE_KINDS.includes(layout.skills.get(row.skill_uid)?.kind ?? ''))
}

/** The tools whose targets get a folder's skills: its installed owners, or else the stand-in tool for that folder. */
export function holdersOf(layout: Layout, { owners, aliases, project }: ToolFolder): Tool[] {
  const installed = owners.filter((tool) => tool.installed && !tool.folderOnly)
  if (installed.length > 0) return installed
  const folderOnly = layout.tools.find(
    (tool) => tool.folderOnly && aliases.includes(ownDirOf(tool, project) ?? ''),
  )
  return folderOnly ? [folderOnly] : owners.slice(0, 1)
}

/** Makes a preset of what each target had, so that applying it again changes nothing. */
export function keepAsPresets(draft: Draft, layout: Layout, taken: Taken): void {
  const named = new Set<string>()
  const topLevel = [...taken].filter(([{ name }]) => !name.includes('/'))
  for (const [dir, places] of Map.groupBy(topLevel, ([row]) => row.dir)) {
    const uids = new Set(places.map(([, { uid }]) => uid))
    const folder = layout.folderAt(dir)
    for (const tool of folder ? holdersOf(layout, folder) : []) {
      const target = layout.target(tool, folder?.project ?? null)
      const fresh = uids.difference(new Set(target.applied))
      if (fresh.size === 0) continue
      const isOthers = (name: string): boolean => {
        const preset = findPreset(draft.ctx, name)
        return named.has(name) || (preset !== undefined && !target.presets.includes(preset.uid))
      }
      const name = firstFree(automaticName('Found', target), isOthers)
      const preset = findPreset(draft.ctx, name) ?? newPreset(name)
      named.add(name)
      const members = new Set(parseList(preset.members)).union(fresh)
      savePreset(draft, { ...preset, members: JSON.stringify([...members]) })
      draft.notice('notice.presetMade', { preset: name, tool: tool.name, count: fresh.size })
      target.presets = [...new Set([...target.presets, preset.uid])]
      target.applied = [...target.applied, ...fresh].sort()
      target.off = target.off.filter((uid) => !fresh.has(uid))
      saveTarget(draft, target)
    }
  }
}

/** Puts a link of ours where the skill was seen, unless it lives there or git tracks that entry. */
export function linkBack(
  draft: Draft,
  layout: Layout,
  adoption: Adoption,
  sighting: SightingRow,
  skill: SkillRecord,
  copy?: Copy,
): void {
  const { dir, name, real_path } = sighting
  const path = join(dir, name)
  const linkText = linkTextAt(path)
  if (name.includes('/') || path === skill.path) return
  // A tracked link to a folder that moved still works, through the link left in that folder's place.
  if (linkText !== undefined && adoption.isTracked(path)) return

  if (linkText !== undefined && real_path === skill.path) {
    recordPlacement(draft, { dir, name, skill_uid: skill.uid, mode: 'link', written: linkText, adopted: 1 })
    draft.changes.push({ action: 'register', path, from: skill.path, skill: skill.id })
    draft.about(skill)
    return
  }
  if (linkText !== undefined) draft.unlink(path, skill.id, linkText)
  const fault = faultOfLink({ kind: skill.kind, path: real_path }, dir, name)
  // A real folder that worked here has all that it needs around it.
  const needsCopy = fault !== undefined && (fault.copyWorks || linkText === undefined)
  if (needsCopy) draft.notice('notice.copiedForScript', { skill: skill.id, file: fault.file })
  place(
    draft,
    skill,
    dir,
    name,
    ignoresLinks(layout.folderAt(dir)) || needsCopy ? 'copy' : 'link',
    () => copy ?? trackedCopyOf(real_path),
  )
}

/**
 * Identical copies merge into the first one. Global ones come before a project's, which may change with its branch.
 * Among those, a copy that cannot move comes first, and then the one in the list. A skill whose id says where it is gets its new id last.
 */
function inOrderOfTaking(
  sightings: SightingRow[],
  layout: Layout,
  adoption: Adoption,
): [string, SightingRow[]][] {
  const bySkill = Map.groupBy(sightings, (row) => row.skill_uid)
  const isGlobal = ({ dir }: SightingRow): boolean => !layout.folderAt(dir)?.project
  const rankInScope = ({ skill_uid, real_path }: SightingRow): number => {
    const hasCopy = bySkill.get(skill_uid)?.some((other) => other.real_path !== real_path)
    if (hasCopy && adoption.isAnchored(real_path)) return 0
    return layout.skills.get(skill_uid)?.path === real_path ? 1 : 2
  }
  const rankOf = (row: SightingRow): number =>
    6 * Number(Boolean(layout.skills.get(row.skill_uid)?.id.includes('@'))) +
    3 * Number(!isGlobal(row)) +
    rankInScope(row)
  const ordered = [...Map.groupBy(sightings, rankOf)].sort(([a], [b]) => a - b).flatMap(([, rows]) => rows)
  return [...Map.groupBy(ordered, (row) => row.real_path)]
}

/** Moves, merges or registers the skills at these places. The caller links them back. */
export async function takeSightings(
  draft: Draft,
  layout: Layout,
  sightings: SightingRow[],
): Promise<{ adoption: Adoption; taken: Taken }> {
  const adoption = new Adoption(draft, layout, new Set(sightings.map((row) => row.real_path)))
  const places = inOrderOfTaking(sightings, layout, adoption)
  const taken: Taken = new Map()
  for (const [index, [realPath, rows]] of places.entries()) {
    await draft.ctx.job.step('skills', index, places.length)
    const home = rows.find((row) => join(row.dir, row.name) === realPath) ?? rows[0]
    if (!home) continue
    try {
      walkTree(realPath)
    } catch (error) {
      draft.notice('notice.notAdopted', { path: realPath, cause: causeOf(error) })
      continue
    }
    const skill = adoption.take(realPath, basename(home.name), home.dir, layout.skills.get(home.skill_uid))
    if (!adoption.isLeftAlone(realPath)) for (const row of rows) taken.set(row, skill)
  }
  return { adoption, taken }
}

/** A skill that only a worktree has is adopted from there. */
function worktreesHolding(ctx: Context, ids: string[] = []): string[] {
  const paths = requireSkills(ctx, ids).flatMap(({ kind, path }) => (kind === 'found' ? path : []))
  return checkoutsOf(paths.length > 0 ? knownProjects(ctx) : [])
    .map(({ path }) => path)
    .filter((worktree) => paths.some((path) => isInside(path, worktree)))
}

/** `changed` has, by id, what a copy must hold of a skill that the draft has already written to. */
export async function planAdopt(
  draft: Draft,
  input: Input,
  changed?: Map<string, Copy | undefined>,
): Promise<void> {
  const { ctx } = draft
  const project = input.project === undefined ? null : projectMeantBy(ctx, input.project)
  const newProjects = project && !knownProjects(ctx).includes(project) ? [project] : []
  if (newProjects.length > 0) await rescanFound(ctx, { alsoProjects: newProjects })
  const layout = new Layout(ctx, [...newProjects, ...worktreesHolding(ctx, input.ids)])
  const sightings = chosenSightings(draft, layout, input, project)
  const { adoption, taken } = await takeSightings(draft, layout, sightings)
  for (const [row, skill] of taken) linkBack(draft, layout, adoption, row, skill, changed?.get(skill.id))
  keepAsPresets(draft, layout, taken)
  updateExcludes(draft, layout, sightings)
  reportEffects(draft, layout)

  const [count, skill = ''] = [draft.skills.length, draft.skills[0]]
  draft.summary = message('op.adopt', { count, skill })
  if (!draft.isEmpty) draft.consent('consent.adopt')
  const linked = sightings.filter(({ dir }) => draft.canLinkIn(dir))
  const readers = new Set(linked.flatMap(({ dir }) => layout.folderAt(dir)?.readers ?? []))
  if (input.allowRead) allowReading(draft)
  else if ([...readers].some(({ id }) => missingReadRules(ctx, id).length > 0))
    draft.notice('notice.offerRead', { client: clientsThatAskToRead() })
}
