import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message, type MessageCode } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { secretLabelTest } from '#core/foundation/secrets/labels.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { changedEntries, diffOfBytes } from '#core/foundation/trees/diff.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkills } from '#core/kernel/reading/reading.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import { withoutCardList } from '#core/features/merging/card-list.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { withLocalVersion } from '#core/features/naming/local-versions.ts'
import { isPackage } from '#core/features/sources/address.ts'
import { installedFiles } from '#core/features/sources/upstream.ts'
import { isNetworkUrl } from '#core/features/sync/format.ts'
import { baseOf, placeOf, readConnection, syncedSkills, type SyncedSkill } from '#core/features/sync/state.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { Resolver } from '#core/features/targets/resolve-presets.ts'
import { canaryHold } from '#core/features/trials/canary-hold.ts'
import { PROJECT_FILE, PROJECT_FORMAT, readProjectFile, type Pin, type ProjectFile } from './format.ts'
import { resolveProject } from '#core/kernel/tools/as-typed.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import { manifestOfCopy } from '#core/foundation/trees/copy.ts'
import { withPathsOf } from '#core/foundation/trees/merge.ts'
import { guarded } from '#core/features/targets/pin-guard.ts'
import { pinsOf } from '#core/features/targets/pins.ts'
import { planTrackedCopy } from '#core/features/targets/place.ts'
import { allPlacements } from '#core/features/targets/withdraw.ts'
import { heldBackIn } from './held-back.ts'
import { followPins, namedAsPinned, recordPins, type Locked } from './hold.ts'

const isRemote = (url: string): boolean => isNetworkUrl(url) || isPackage(url)

/** A commit that has the skill as it is here, apart from the files that are `heldBack`. */
interface Commit {
  pin: Pin
  committed: Tree
  heldBack: string[]
}

function commitAt(
  ctx: Context,
  skill: SkillRow,
  place: Omit<Pin, 'name'>,
  committed: Tree,
  tree: Tree,
): Commit | undefined {
  const changes = changedEntries(committed, tree)
  const isHeldBack = changes.length > 0 ? heldBackIn(ctx, skill, tree, committed) : () => false
  if (!changes.every(({ after }) => after && isHeldBack(after))) return undefined
  const pin = { name: skill.link_name, ...place, url: withoutCredentials(place.url) }
  return { pin, committed, heldBack: changes.map(({ path }) => path) }
}

/** Unless `isExact`, the skill may differ by the name and the version that a rename and a release wrote. */
function commitOfOrigin(ctx: Context, skill: SkillRow, tree: Tree, isExact: boolean): Commit | undefined {
  const origin = originOf(skill)
  if (!origin?.revision || !origin.path || !origin.base) return undefined
  const place = { url: origin.url, path: origin.path, commit: origin.revision }
  let files = installedFiles(ctx, skill, origin)
  if (!isExact) {
    const named = namedAsPinned(ctx, skill, { ...place, name: skill.link_name }, files)
    files = withLocalVersion(ctx, skill, tree, named)[0]
  }
  const commit = commitAt(ctx, skill, place, files, tree)
  // Nothing is pushed to a source, so an edited SKILL.md is not held back from it.
  return commit?.heldBack.includes(skill.entry_file) ? undefined : commit
}

function commitOfRemote(
  ctx: Context,
  skill: SkillRow,
  tree: Tree,
  url: string,
  row?: SyncedSkill,
): Commit | undefined {
  const base = row && baseOf(ctx, row)
  const place = row && placeOf(row)
  if (!base || !place || row.waiting || row.declined !== '[]') return undefined
  return commitAt(
    ctx,
    skill,
    { url, path: place.path, commit: place.commit },
    base,
    withoutCardList(ctx.snapshots, tree),
  )
}

/** The project gets the files as they are here, so that the skill keeps working. Its SKILL.md is the team's. */
function filesOf(ctx: Context, skill: SkillRow, { pin, committed, heldBack }: Commit): Tree {
  const files = manifestOfCopy(planTrackedCopy(skill.path), ctx.snapshots)
  const isTheTeams = (path: string): boolean => path === skill.entry_file && heldBack.includes(path)
  const named = namedAsPinned(ctx, skill, pin, withPathsOf(files, committed, isTheTeams))
  return guarded(
    ctx.snapshots,
    named,
    heldBack.filter((path) => !isTheTeams(path)),
  )
}

function whyUnpinned(skill: SkillRow, isSynced: boolean): MessageCode {
  if (skill.project) return 'error.pinProjectSkill'
  if (isSynced) return 'error.pinUnsynced'
  const kind = originOf(skill)?.kind
  return kind === 'git' || kind === 'npm' ? 'error.pinEdited' : 'error.pinNoSource'
}

/** A lock file that a merge has broken is written again, but one in a newer format is not replaced. */
function earlierPins(project: string): Pin[] {
  try {
    return readProjectFile(project).skills
  } catch (error) {
    if (error instanceof Refusal && error.said.code !== 'error.newerFormat') return []
    throw error
  }
}

/** By uid. A skill that no commit holds as it is here is reported, and keeps its earlier pin if it has one. */
function lockSkills(draft: Draft, project: string, skills: SkillRow[]): Map<string, Locked> {
  const { ctx } = draft
  const connection = readConnection(ctx)
  const rows = new Map(syncedSkills(ctx, connection?.remote ?? '').map((row) => [row.skill_uid, row]))
  const held = new Map(pinsOf(draft, project).map((row) => [row.skill_uid, row]))
  const onTrial = allPlacements(ctx).filter(({ trial, dir }) => trial !== null && isInside(dir, project))
  const earlier = earlierPins(project)
  const locked = new Map<string, Locked>()
  for (const skill of skills) {
    const secrets = new SkillSecrets(ctx, skill.path)
    const hasNoSecret = ({ name, url, path }: Pin) => !secrets.showIn([name, url, path].join('\n'))
    const [row, own, tree] = [rows.get(skill.uid), held.get(skill.uid), currentTree(ctx, skill)]
    const obstacle = onTrial.some(({ skill_uid }) => skill_uid === skill.uid)
      ? message('pin.onTrial', { skill: skill.id })
      : canaryHold(ctx, skill)
    const found = obstacle
      ? []
      : [
          commitOfOrigin(ctx, skill, tree, true),
          connection && commitOfRemote(ctx, skill, tree, connection.url, row),
          commitOfOrigin(ctx, skill, tree, false),
        ]
    const commits = found.filter((each) => each !== undefined)
    const usable = commits.filter(({ pin }) => hasNoSecret(pin))
    // A local path is of little use to a teammate, and would be committed.
    const commit = usable.find(({ pin }) => isRemote(pin.url)) ?? usable[0]
    if (!commit) {
      const code = commits.length > 0 ? 'error.pinSecret' : whyUnpinned(skill, row !== undefined)
      draft.failures.push(obstacle ?? message(code, { skill: skill.id }))
    }
    const pin =
      commit?.pin ?? earlier.find((each) => each.name === (own?.name ?? skill.link_name) && hasNoSecret(each))
    if (!pin) continue
    if (!commit) draft.notice('notice.pinKept', { skill: skill.id })
    if (!commit && own?.revision !== pin.commit) draft.notice('pin.installToHold', { skill: skill.id })
    if (commit?.heldBack.length)
      draft.notice('pin.heldBack', { skill: skill.id, files: shortList(commit.heldBack, 8) })
    if (locked.values().some((other) => other.pin.name === pin.name))
      draft.failures.push(message('error.pinSameName', { skill: skill.id }))
    else locked.set(skill.uid, { skill, pin, files: commit && filesOf(ctx, skill, commit) })
  }
  return locked
}

export async function planPin(draft: Draft, input: { path: string }): Promise<void> {
  const { ctx } = draft
  const project = resolveProject(ctx, input.path)
  const layout = new Layout(ctx)
  const resolver = new Resolver(layout)
  const targets = layout.targets.filter((target) => target.project === project && target.applied.length > 0)
  if (targets.length === 0) throw new Refusal('error.nothingToPin', { path: project })

  const skills = await refreshSkills(ctx, layout.skillsOf(new Set(targets.flatMap(({ applied }) => applied))))
  const pins = lockSkills(draft, project, skills)
  const namesOf = (uids: Iterable<string>): string[] =>
    [...uids].flatMap((uid) => pins.get(uid)?.pin.name ?? []).sort()
  const presetsOf = (uids: Iterable<string>) => [...uids].flatMap((uid) => resolver.presets.get(uid) ?? [])
  const file: ProjectFile = {
    format: PROJECT_FORMAT,
    tools: targets.map(({ tool, presets, applied }) => ({
      tool: tool.id,
      presets: presetsOf(presets).map(({ name }) => name),
      skills: namesOf(applied),
    })),
    presets: presetsOf(new Set(targets.flatMap(({ presets }) => presets))).map((preset) => ({
      name: preset.name,
      skills: namesOf(resolver.forPreset(preset, project).keys()),
    })),
    skills: [...pins.values()].map(({ pin }) => pin).sort((a, b) => (a.name < b.name ? -1 : 1)),
  }
  if (file.presets.map(({ name }) => name).some(secretLabelTest(ctx, () => skills)))
    throw new Refusal('error.pinSecretName')
  for (const url of new Set(file.skills.map((pin) => pin.url)))
    if (!isRemote(url)) draft.notice('notice.pinLocal', { url })

  const path = join(project, PROJECT_FILE)
  draft.summary = message('op.pinProject', { path: project })
  if (pins.size === 0) return
  const [before, after] = [draft.read(path), Buffer.from(`${JSON.stringify(file, null, 2)}\n`)]
  if (!before || !after.equals(before)) draft.diffs.push(diffOfBytes(PROJECT_FILE, before, after))
  draft.write(path, after)
  recordPins(draft, project, [...pins.values()])
  await followPins(draft, layout, project)
}
