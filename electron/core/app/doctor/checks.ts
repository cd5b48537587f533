import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fold } from '#shared/fold.ts'
import { causeOf } from '#shared/errors.ts'
import { message, type MessageCode, type MessageParams } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Check } from '#shared/model/targets.ts'
import { clientsThatAskToRead } from '#core/foundation/clients/names.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { markForCheck } from '#core/foundation/db/damage.ts'
import type { PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import { isFolder, isInaccessible, peekFolder, targetAt } from '#core/foundation/disk/locate.ts'
import { shortList, textIfAny } from '#core/foundation/disk/text.ts'
import { isPortableName } from '#core/foundation/disk/portable.ts'
import { driveOf, syncServiceOf } from '#core/foundation/db/journal-mode.ts'
import { CARD_INDEX_PATH } from '#core/foundation/skill-text/card-paths.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { Draft } from '#core/kernel/journal/draft.ts'
import { pathOfPlacement, placementsIn } from '#core/kernel/reading/ownership.ts'
import { isReinstalledAt } from '#core/kernel/reading/reinstalls.ts'
import { protectionOf } from '#core/kernel/skills/skills.ts'
import { missingReadRules } from '#core/kernel/tools/read-rules.ts'
import { candidateEntry, isCandidateUnedited, runningTrials } from '#core/services/candidates/running.ts'
import { indexText, readCards } from '#core/services/cards/card-index.ts'
import { listConnections } from '#core/features/connections/state.ts'
import { modelState } from '#core/features/embeddings/status.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { faultOfLink, describeFault } from '#core/features/targets/link-or-copy.ts'
import { Resolver } from '#core/features/targets/resolve-presets.ts'
import { isOutdated, stateOf } from '#core/features/targets/status.ts'
import { followSkillCommands } from '#core/features/targets/follow-commands.ts'
import { followTrials } from '#core/features/trials/follow.ts'
import { historyGaps } from './history.ts'
import { checkIntegrity } from './integrity.ts'
import { listFaults } from './lists.ts'
import { allPlacements } from '../../features/targets/withdraw.ts'
import { mirrorsOf, worktreesLacking } from '#core/features/targets/worktree-links.ts'

type Problem = Omit<Check, 'check'>

function problem(
  severity: Check['severity'],
  code: MessageCode,
  params: MessageParams,
  fixable = false,
): Problem {
  return { severity, said: message(code, params), fixable }
}

function placeOfDatabase({ paths: { root: path } }: Context): Problem[] {
  const service = syncServiceOf(path)
  if (service) return [problem('warning', 'doctor.databaseSynced', { path, service })]
  const drive = driveOf(path)
  if (drive === 'unknown') return [problem('unknown', 'doctor.databaseOnOtherDisk', { path })]
  return drive === 'network' ? [problem('warning', 'doctor.databaseOnNetwork', { path })] : []
}

async function database({ ctx }: Layout): Promise<Problem[]> {
  const verdict = await checkIntegrity(ctx)
  if (verdict === 'ok') return placeOfDatabase(ctx)
  markForCheck(ctx.paths)
  return [problem('error', 'doctor.databaseDamaged', { path: ctx.paths.database, cause: verdict })]
}

/** Names that an earlier version allowed, or that someone gave a folder in the library. */
function unportableNames(managed: SkillRow[]): Problem[] {
  const clashes = (['id', 'path'] as const)
    .flatMap((column) => [...Map.groupBy(managed, (skill) => fold(skill[column])).values()])
    .flatMap((same) => (same.length > 1 ? same.map(({ id }) => id).join(', ') : []))
  const refused = managed.filter((skill) => skill.kind === 'library' && !isPortableName(basename(skill.path)))
  return [
    ...[...new Set(clashes)].map((ids) => problem('warning', 'doctor.idsClash', { skills: ids })),
    ...refused.map((skill) => problem('warning', 'doctor.unportableId', { skill: basename(skill.path) })),
  ]
}

function skills(layout: Layout): Problem[] {
  const managed = [...layout.skills.values()].filter(({ kind }) => isManaged(kind))
  const faults = managed.flatMap((skill) => {
    if (skill.missing) return [problem('error', 'error.skillMissing', { skill: skill.id, path: skill.path })]
    return protectionOf(skill) === 'changed'
      ? [problem('warning', 'error.reviewFirst', { skill: skill.id })]
      : []
  })
  return [...faults, ...unportableNames(managed)]
}

/** A link that works, or that the user made, is never just removed. It is only pointed at a library that has moved. */
function mayMendLink(placement: PlacementRow, skill: SkillRow | undefined): boolean {
  const hasSource = skill !== undefined && !skill.missing
  if (placement.adopted) return hasSource && skill.kind === 'library'
  return hasSource || !isFolder(pathOfPlacement(placement))
}

function problemOf(ctx: Context, placement: PlacementRow, skill: SkillRow | undefined): Problem | undefined {
  const path = pathOfPlacement(placement)
  switch (stateOf(ctx, placement, skill)) {
    case 'broken':
      if (mayMendLink(placement, skill)) return problem('error', 'doctor.brokenLink', { path }, true)
      // A skill that is missing has a line of its own.
      return skill?.missing ? undefined : problem('warning', 'doctor.ownLinkAstray', { path })
    case 'linked': {
      const fault = skill && !placement.adopted && faultOfLink(skill, placement.dir, placement.name)
      if (!fault) return undefined
      if (fault.copyWorks) return problem('error', 'doctor.needsCopy', { path, file: fault.file }, true)
      return { severity: 'warning', said: describeFault(skill, fault), fixable: false }
    }
    case 'absent':
      return placement.pinned
        ? problem('warning', 'pin.absent', { path })
        : problem('warning', 'doctor.absent', { path }, true)
    case 'stale':
      // A copy of a skill that has gone missing may be the last one.
      return skill?.missing
        ? undefined
        : problem('warning', 'doctor.staleCopy', { path }, skill !== undefined)
    case 'edited':
      return problem('warning', 'doctor.editedCopy', { path })
    case 'unmanaged':
      if (skill && isReinstalledAt(ctx, skill, placement.dir, placement.name))
        return problem('warning', 'notice.updateReinstalled', { skill: skill.id, path })
      return problem('warning', 'doctor.replaced', { path }, !placement.pinned)
    default:
      return undefined
  }
}

/** Our links and copies that have a problem. A project that is not there is skipped, because its disk may come back. */
export function faultyPlacements(layout: Layout): [PlacementRow, Problem][] {
  const absent = new Set(
    layout.targets.filter(({ project }) => project && !isFolder(project)).map(({ dir }) => dir),
  )
  return allPlacements(layout.ctx).flatMap((placement) => {
    const isReachable = !absent.has(placement.dir) && !isInaccessible(placement.dir)
    const found = isReachable && problemOf(layout.ctx, placement, layout.skills.get(placement.skill_uid))
    return found ? [[placement, found]] : []
  })
}

const placements = (layout: Layout): Problem[] => faultyPlacements(layout).map(([, found]) => found)

function folders(layout: Layout): Problem[] {
  return layout.folders
    .filter(({ kind }) => kind === 'found')
    .flatMap(({ dir, aliases, overlapsLibrary }) => {
      const overlap = { path: aliases.at(-1) ?? dir, library: layout.ctx.paths.root }
      if (overlapsLibrary) return [problem('warning', 'error.targetOverlapsLibrary', overlap)]
      if (isInaccessible(dir)) return [problem('unknown', 'error.notAllowed', { path: dir })]
      const ours = placementsIn(layout.ctx, dir)
      return peekFolder(dir)
        .filter(
          (entry) => entry.isSymbolicLink() && !ours.has(entry.name) && !targetAt(join(dir, entry.name)),
        )
        .map(({ name }) => problem('warning', 'doctor.foreignDangling', { path: join(dir, name) }))
    })
}

function trials({ ctx }: Layout): Problem[] {
  const mending = new Draft(ctx)
  followTrials(mending, { always: true })
  const edited = runningTrials(ctx)
    .filter((trial) => !isCandidateUnedited(ctx.paths, trial))
    .map((trial) => problem('warning', 'doctor.trialEdited', { path: candidateEntry(ctx.paths, trial) }))
  return mending.isEmpty ? edited : [problem('warning', 'doctor.trialBehind', {}, true), ...edited]
}

function commandFiles({ ctx }: Layout): Problem[] {
  const count = followSkillCommands(new Draft(ctx), { all: true })
  return count > 0 ? [problem('error', 'doctor.commandsAstray', { count }, true)] : []
}

function worktrees({ ctx }: Layout): Problem[] {
  return worktreesLacking(mirrorsOf(ctx)).map(({ path, skills }) =>
    problem('warning', 'doctor.worktreeLacks', { path, skills: shortList(skills, 5) }),
  )
}

function targets(layout: Layout): Problem[] {
  const resolver = new Resolver(layout)
  const outdated = layout.targets.flatMap((target) => {
    if (target.project && !isFolder(target.project))
      return [problem('warning', 'doctor.projectGone', { path: target.project })]
    return isOutdated(layout, resolver, target)
      ? [problem('warning', 'doctor.outdated', { tool: target.tool.name, path: target.dir })]
      : []
  })
  return [...outdated, ...commandFiles(layout), ...worktrees(layout), ...trials(layout)]
}

export function hasStaleIndex(skill: SkillRow): boolean {
  if (!isManaged(skill.kind) || skill.missing || skill.card_count === 0) return false
  const file = join(skill.path, CARD_INDEX_PATH)
  const text = textIfAny(file)
  // What cannot be read cannot be brought up to date either.
  if (text === undefined && existsSync(file)) return false
  const existing = text === undefined ? null : withLineFeeds(text)
  return indexText(existing, readCards(skill)) !== existing
}

function cards(layout: Layout): Problem[] {
  return [...layout.skills.values()]
    .filter(hasStaleIndex)
    .map(({ id }) => problem('warning', 'doctor.staleIndex', { skill: id }, true))
}

const lists = (layout: Layout): Problem[] =>
  listFaults(layout).map(({ code, params }) => problem('warning', code, params))

function permission({ ctx, targets }: Layout): Problem[] {
  const isLacking = targets.some(
    ({ tool, mode, applied }) =>
      mode === 'link' && applied.length > 0 && missingReadRules(ctx, tool.id).length > 0,
  )
  return isLacking ? [problem('warning', 'notice.offerRead', { client: clientsThatAskToRead() })] : []
}

async function connections({ ctx }: Layout): Promise<Problem[]> {
  return (await listConnections(ctx)).flatMap(({ state, notes, toolName, tool }) =>
    notes.map((fault) => {
      if (state !== 'broken') return problem('warning', fault.code, fault.params)
      const fixable = fault.code === 'doctor.connectionPart'
      return problem('error', 'doctor.connectionBroken', { tool: toolName, id: tool, fault }, fixable)
    }),
  )
}

async function history({ ctx, skills: all }: Layout): Promise<Problem[]> {
  const managed = [...all.values()].filter(({ kind, missing }) => isManaged(kind) && !missing)
  const problems: Problem[] = []
  for (const [done, skill] of managed.entries()) {
    for (const { code, params } of historyGaps(ctx, skill)) problems.push(problem('warning', code, params))
    await ctx.job.step('skills', done, managed.length)
  }
  return problems
}

/** Doing without the model is a choice, and no fault. */
function embeddings({ ctx }: Layout): Problem[] {
  const { state, said } = modelState(ctx)
  return state === 'ready' ? [] : [problem(state === 'absent' ? 'ok' : 'warning', said.code, said.params)]
}

const CHECKS = {
  database,
  skills,
  history,
  placements,
  folders,
  targets,
  lists,
  cards,
  permission,
  connections,
  embeddings,
}

async function runCheck(layout: Layout, check: keyof typeof CHECKS): Promise<Check[]> {
  let problems: Problem[]
  try {
    problems = await CHECKS[check](layout)
  } catch (error) {
    problems = [problem('unknown', 'doctor.couldNotCheck', { check, cause: causeOf(error) })]
  }
  if (problems.length === 0) problems = [problem('ok', `doctor.ok.${check}`, {})]
  return problems.map((each) => ({ check, ...each }))
}

export async function runChecks(ctx: Context): Promise<Check[]> {
  const layout = new Layout(ctx)
  const names = Object.keys(CHECKS) as (keyof typeof CHECKS)[]
  // The others go on while a second thread checks the database.
  const ofDatabase = runCheck(layout, 'database')
  const others: Check[][] = []
  for (const check of names.filter((name) => name !== 'database')) {
    others.push(await runCheck(layout, check))
    await ctx.job.step('skills', others.length, names.length)
  }
  ctx.job.throwIfCancelled()
  return [await ofDatabase, ...others].flat()
}
