import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type PresetRow, type SkillRow } from '#core/foundation/db/rows.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { allSkills } from '#core/kernel/skills/skills.ts'
import { addFrom } from '#core/features/library/add.ts'
import { lazyHash, Namesakes } from '#core/features/library/namesakes.ts'
import { checkedFolder } from '#core/features/sources/address.ts'
import { pickCandidate, type Candidate, type Source } from '#core/features/sources/candidates.ts'
import { mayReuse } from '#core/features/sources/fetch.ts'
import { fetchRepository } from '#core/features/sources/repository.ts'
import { readSource } from '#core/features/sources/whole.ts'
import { reapply } from '#core/features/targets/apply.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { newPreset, savePreset } from '#core/features/targets/preset-rows.ts'
import { findPreset, Resolver } from '#core/features/targets/resolve-presets.ts'
import { readProjectFile, type Pin, type ProjectFile } from './format.ts'
import { resolveProject } from '#core/kernel/tools/as-typed.ts'

/** One commit of one repository, and by pinned name the skills wanted from it. */
interface PinnedSource {
  source: Source
  wanted: Map<string, Candidate>
}

async function fetchPins(ctx: Context, pins: Pin[], reuse: boolean): Promise<PinnedSource[]> {
  const sources: PinnedSource[] = []
  for (const [typed, ofRepository] of Map.groupBy(pins, ({ url }) => url)) {
    const byCommit = Map.groupBy(ofRepository, ({ commit }) => commit)
    const url = await remoteUrlOf(ctx, typed)
    const repository = await fetchRepository(ctx, url, [...byCommit.keys()], { reuse })
    for (const [commit, group] of byCommit) {
      const within = group.map(({ path }) => checkedFolder(path))
      const source = await readSource(ctx, { ...(await repository.filesAt(ctx, commit)), within })
      const wanted = new Map<string, Candidate>()
      for (const { name, path } of group)
        wanted.set(name, { ...pickCandidate(source, checkedFolder(path) || '.'), name })
      sources.push({ source, wanted })
    }
  }
  return sources
}

/** By pinned name, the library's skill that is, or once was, the pinned one. */
async function installedSkills(draft: Draft, sources: PinnedSource[]): Promise<Map<string, SkillRow>> {
  const installed = new Map<string, SkillRow>()
  for (const { source, wanted } of sources) {
    const namesakes = new Namesakes(draft.ctx, allSkills(draft.ctx), source)
    for (const [name, candidate] of wanted) {
      const row = namesakes.of(candidate).twin?.row
      if (!row) continue
      const skill = await refreshSkill(draft.ctx, row)
      if (skill.tree_hash !== lazyHash(candidate)()) draft.notice('notice.pinDiffers', { skill: skill.id })
      installed.set(name, skill)
    }
  }
  return installed
}

/** The pinned presets that can be applied: a preset of the user's own with other skills is left as it is. */
function usablePresets(draft: Draft, file: ProjectFile, uidsOf: (names: string[]) => string[]): PresetRow[] {
  const distinct = new Map(file.presets.map((preset) => [fold(preset.name), preset]))
  return [...distinct.values()].flatMap(({ name, skills }) => {
    const members = uidsOf(skills)
    const own = findPreset(draft.ctx, name)
    if (own) {
      const differences = new Set(parseList(own.members)).symmetricDifference(new Set(members))
      return own.top === null && differences.size === 0 ? [own] : []
    }
    const preset = { ...newPreset(name), members: JSON.stringify(members) }
    savePreset(draft, preset)
    return [preset]
  })
}

async function planLinks(
  draft: Draft,
  project: string,
  file: ProjectFile,
  sources: PinnedSource[],
): Promise<void> {
  const installed = await installedSkills(draft, sources)
  const uidsOf = (names: string[]): string[] => names.flatMap((name) => installed.get(name)?.uid ?? [])
  const layout = new Layout(draft.ctx, [project])
  const resolver = new Resolver(layout)
  const presets = usablePresets(draft, file, uidsOf)
  for (const preset of presets) resolver.presets.set(preset.uid, preset)

  const targets = file.tools.flatMap((pinned) => {
    const tool = layout.tools.find(({ id }) => id === pinned.tool)
    if (!tool) {
      draft.failures.push(message('error.noSuchTool', { tool: pinned.tool }))
      return []
    }
    const target = layout.target(tool, project)
    const wanted = uidsOf(pinned.skills)
    const fitting = presets.filter(
      ({ name, members }) =>
        pinned.presets.includes(name) && parseList(members).every((uid) => wanted.includes(uid)),
    )
    target.presets = [...new Set([...target.presets, ...fitting.map(({ uid }) => uid)])]
    const covered = new Set(resolver.forTarget(target))
    target.on = [...new Set([...target.on, ...wanted.filter((uid) => !covered.has(uid))])]
    // One folder holds one skill of a name, so an earlier pin's version gives way. It stays in the library.
    const names = new Set(layout.skillsOf(wanted).map(({ link_name }) => link_name))
    const displaced = layout
      .skillsOf(covered)
      .filter(({ uid, link_name }) => names.has(link_name) && !wanted.includes(uid))
      .map(({ uid }) => uid)
    target.on = target.on.filter((uid) => !displaced.includes(uid))
    target.off = [...new Set([...target.off.filter((uid) => !wanted.includes(uid)), ...displaced])]
    return [target]
  })
  await reapply(draft, layout, [...new Set(targets)], { onConflict: 'skip' }, resolver)
}

/** Two operations under one consent, because a link or a copy can only be made of a skill that is in the library. */
export async function installProject(
  ctx: Context,
  input: ParsedInput<'projects.install'>,
): Promise<ChangeResult> {
  const project = resolveProject(ctx, input.path)
  const file = readProjectFile(project)
  const sources = await fetchPins(ctx, file.skills, mayReuse(input))
  const arriving = sources.flatMap(({ wanted }) => [...wanted.values()].map(({ name }) => name))
  const repeated = arriving.find((name, index) => arriving.indexOf(name) !== index)
  if (repeated) throw new Refusal('error.pinSameName', { skill: repeated })
  const consent = message('consent.installProject', {
    path: project,
    skills: arriving.join(', '),
    tools: file.tools.map(({ tool }) => tool).join(', '),
    sources: [...new Set(file.skills.map(({ url }) => withoutCredentials(url)))].join(', '),
  })

  const added = await runOperation(ctx, input, async (draft) => {
    draft.summary = message('op.installProject', { path: project })
    draft.consents.push(consent)
    for (const { source, wanted } of sources)
      await addFrom(draft, source, {
        skills: [...wanted.values()].map(({ path }) => path),
        onClash: 'keep-both',
        names: new Map(wanted.values().map(({ path, name }) => [path, name])),
      })
  })
  if (added.status !== 'applied' && added.status !== 'unchanged') return added

  const options = added.status === 'applied' ? { confirm: true, reason: input.reason } : input
  const linked = await runOperation(ctx, options, async (draft) => {
    draft.summary = message('op.linkProject', { path: project })
    await planLinks(draft, project, file, sources)
    if (!draft.isEmpty) draft.consents.push(consent)
  })
  if (added.status === 'unchanged') return linked
  const [first, second] = [added.plan, linked.plan]
  const plan = {
    ...first,
    changes: [...first.changes, ...second.changes],
    notices: [...first.notices, ...second.notices],
    effects: second.effects,
    conflicts: second.conflicts,
    failures: second.failures,
  }
  const status = linked.status === 'blocked' ? 'blocked' : 'applied'
  return { status, plan, operation: linked.operation ?? added.operation }
}
