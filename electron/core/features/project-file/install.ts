import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type PresetRow } from '#core/foundation/db/rows.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { addFrom } from '#core/features/library/add.ts'
import { checkedFolder, isPackage } from '#core/features/sources/address.ts'
import { pickCandidate } from '#core/features/sources/candidates.ts'
import { fetchAddress, mayReuse } from '#core/features/sources/fetch.ts'
import { fetchRepository } from '#core/features/sources/repository.ts'
import { readSource } from '#core/features/sources/whole.ts'
import { reapply } from '#core/features/targets/apply.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { newPreset, savePreset } from '#core/features/targets/preset-rows.ts'
import { findPreset, Resolver } from '#core/features/targets/resolve-presets.ts'
import { readProjectFile, type Pin, type ProjectFile } from './format.ts'
import { resolveProject } from '#core/kernel/tools/as-typed.ts'
import { changedEntries, diffOfEntries } from '#core/foundation/trees/diff.ts'
import { askAboutRisks } from '#core/services/risks/hold.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { pinsOf } from '#core/features/targets/pins.ts'
import { reconcile } from '#core/features/targets/reconcile.ts'
import { namedAsPinned, noticeShadowed, recordPins, targetsOfProject, type Locked } from './hold.ts'
import { committedFiles, filesToHold, followLock, skillsOfPins, type Fetched } from './installed.ts'

async function fetchPins(ctx: Context, pins: Pin[], reuse: boolean): Promise<Fetched[]> {
  const fetched: Fetched[] = []
  for (const [typed, ofRepository] of Map.groupBy(pins, ({ url }) => url)) {
    const byCommit = Map.groupBy(ofRepository, ({ commit }) => commit)
    const repository = isPackage(typed)
      ? undefined
      : await fetchRepository(ctx, await remoteUrlOf(ctx, typed), [...byCommit.keys()], { reuse })
    for (const [commit, group] of byCommit) {
      const within = group.map(({ path }) => checkedFolder(path))
      const files = await (repository?.filesAt(ctx, commit) ??
        fetchAddress(ctx, { kind: 'npm', url: typed, ref: commit, within: '' }, reuse))
      const source = await readSource(ctx, { ...files, within })
      for (const pin of group) {
        const candidate = { ...pickCandidate(source, checkedFolder(pin.path) || '.'), name: pin.name }
        fetched.push({ pin, source, candidate })
      }
    }
  }
  return fetched
}

/** The library's skills that the pins are versions of, with the files of those that the project does not hold yet. */
async function lockedSkills(
  draft: Draft,
  project: string,
  fetched: Fetched[],
): Promise<(Locked & Fetched)[]> {
  const { ctx } = draft
  const held = pinsOf(draft, project)
  const locked: (Locked & Fetched)[] = []
  for (const [each, row] of skillsOfPins(ctx, project, fetched)) {
    const skill = await refreshSkill(ctx, row)
    const isHeld = held.some(
      ({ skill_uid, name, revision }) =>
        skill_uid === skill.uid && name === each.pin.name && revision === each.pin.commit,
    )
    locked.push({
      ...each,
      skill,
      files: isHeld
        ? undefined
        : filesToHold(ctx, skill, namedAsPinned(ctx, skill, each.pin, committedFiles(ctx, each))),
    })
  }
  return locked
}

/** A version that is not the library's has not been looked at here. */
function showDifferences(draft: Draft, { skill, files }: Locked): void {
  const { ctx } = draft
  const changes = files ? changedEntries(currentTree(ctx, skill), files) : []
  if (changes.length === 0) return
  draft.notice('pin.differs', { skill: skill.id })
  const arriving = changes.filter(({ after }) => after)
  for (const change of arriving)
    draft.diffs.push({ ...diffOfEntries(ctx.snapshots, change), path: `${skill.id}/${change.path}` })
  askAboutRisks(
    draft,
    skill,
    arriving.flatMap(({ after }) => after ?? []),
  )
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

async function planLinks(draft: Draft, project: string, file: ProjectFile, locked: Locked[]): Promise<void> {
  const installed = new Map(locked.map(({ pin, skill }) => [pin.name, skill]))
  const dropped = pinsOf(draft, project).flatMap(({ skill_uid: uid }) =>
    locked.some(({ skill }) => skill.uid === uid) ? [] : uid,
  )
  recordPins(draft, project, locked)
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
    // One folder holds one skill of a name, so another of that name gives way, as does one that left the lock file.
    const names = new Set(pinned.skills)
    const displaced = layout
      .skillsOf(covered)
      .filter(
        ({ uid, link_name }) => (names.has(link_name) || dropped.includes(uid)) && !wanted.includes(uid),
      )
      .map(({ uid }) => uid)
    target.on = target.on.filter((uid) => !displaced.includes(uid))
    target.off = [...new Set([...target.off.filter((uid) => !wanted.includes(uid)), ...displaced])]
    return [target]
  })
  await reapply(draft, layout, [...new Set(targets)], { onConflict: 'skip' }, resolver)
  // The project's other tools get the same versions.
  const others = targetsOfProject(layout, project).filter(
    (other) => !targets.some(({ dir }) => dir === other.dir),
  )
  await reconcile(draft, layout, others, ({ applied }) => applied, { onConflict: 'skip' })
  noticeShadowed(draft, layout, [...targets, ...others])
}

/** Two operations under one consent, because a link or a copy can only be made of a skill that is in the library. */
export async function installProject(
  ctx: Context,
  input: ParsedInput<'projects.install'>,
): Promise<ChangeResult> {
  const project = resolveProject(ctx, input.path)
  const file = readProjectFile(project)
  const fetched = await fetchPins(ctx, file.skills, mayReuse(input))
  const arriving = fetched.map(({ pin }) => pin.name)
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
    const known = await lockedSkills(draft, project, fetched)
    for (const each of known) if (!followLock(draft, each.skill, each)) showDifferences(draft, each)
    const unknown = fetched.filter(({ pin }) => !known.some((each) => each.pin === pin))
    for (const [source, group] of Map.groupBy(unknown, (each) => each.source))
      await addFrom(draft, source, {
        skills: group.map(({ candidate }) => candidate.path),
        onClash: 'keep-both',
        names: new Map(group.map(({ candidate: { path, name } }) => [path, name])),
      })
  })
  if (added.status !== 'applied' && added.status !== 'unchanged') return added

  const options = added.status === 'applied' ? { confirm: true, reason: input.reason } : input
  const linked = await runOperation(ctx, options, async (draft) => {
    draft.summary = message('op.linkProject', { path: project })
    const locked = await lockedSkills(draft, project, fetched)
    if (added.status === 'unchanged') for (const each of locked) showDifferences(draft, each)
    await planLinks(draft, project, file, locked)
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
