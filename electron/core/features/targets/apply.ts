import { basename } from 'node:path'
import type { ChangeOptions } from '#shared/commands/declare.ts'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { LinksUnsupported } from '#core/kernel/journal/steps.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { knownProjects, requireTool } from '#core/kernel/tools/catalogue.ts'
import { refreshUsage } from '#core/services/ranking/refresh.ts'
import type { ConflictChoices } from './conflicts.ts'
import { Layout, type Target } from './layout.ts'
import { reconcile } from './reconcile.ts'
import { requirePreset, Resolver } from './resolve-presets.ts'
import { reportEffects } from './visibility.ts'
import { clearTargets } from './withdraw.ts'
import { projectMeantBy } from '#core/kernel/tools/worktrees.ts'

interface Where {
  tools: string[]
  project?: string | undefined
}

export function targetsAt(layout: Layout, { tools, project }: Where, knownPath?: string): Target[] {
  const path = knownPath ?? (project === undefined ? null : projectMeantBy(layout.ctx, project))
  return [...new Set(tools.map((id) => layout.target(requireTool(layout.tools, id), path)))]
}

export const namesOf = (targets: Target[]): string =>
  targets.map(({ tool, project }) => (project ? `${tool.name} (${basename(project)})` : tool.name)).join(', ')

/** Folders where making a link has failed. Their targets get copies instead. */
type Linkless = ReadonlySet<string>

export function fallBackToCopies(draft: Draft, targets: Target[], linkless: Linkless): void {
  for (const target of targets.filter(({ dir }) => linkless.has(dir))) target.mode = 'copy'
  for (const path of linkless) draft.notice('notice.copiedInstead', { path })
}

export async function withCopyFallback(
  ctx: Context,
  options: ChangeOptions,
  plan: (draft: Draft, linkless: Linkless) => Promise<void>,
  linkless: Linkless = new Set(),
): Promise<ChangeResult> {
  try {
    return await runOperation(ctx, options, (draft) => plan(draft, linkless))
  } catch (error) {
    if (!(error instanceof LinksUnsupported) || linkless.has(error.dir)) throw error
    const again = { ...options, expectedPlan: undefined }
    return withCopyFallback(ctx, again, plan, new Set([...linkless, error.dir]))
  }
}

/** A single choice outlasts a preset, so the plan says which of these skills the tool will not get. */
export function noticeMembersOff(draft: Draft, layout: Layout, target: Target, members: string[]): void {
  const off = layout.skillsOf(new Set(target.off).intersection(new Set(members))).map(({ id }) => id)
  if (off.length > 0)
    draft.notice('notice.membersOff', { skills: shortList(off, 5), tool: namesOf([target]) })
}

/** Resolves the targets' presets afresh, and makes the folders match. */
export async function reapply(
  draft: Draft,
  layout: Layout,
  targets: Target[],
  choices: ConflictChoices,
  resolver = new Resolver(layout),
): Promise<void> {
  const withdrawals = targets.map((target) => {
    const before = new Set(target.applied)
    target.applied = resolver.forTarget(target)
    return { ...target, uids: [...before.difference(new Set(target.applied))] }
  })
  for (const { id } of resolver.held) draft.notice('notice.held', { skill: id })
  await reconcile(draft, layout, targets, ({ applied }) => applied, choices)
  reportEffects(draft, layout, withdrawals)
}

const withSecondFolders = (layout: Layout, targets: Target[]): Target[] => [
  ...new Set(targets.flatMap((target) => [target, ...layout.secondFoldersOf(target)])),
]

/** A preset that a tool's second folder holds stays there if it is still chosen. The others go to its first. */
function choosePresets([first, ...others]: Target[], chosen: string[]): void {
  for (const other of others) other.presets = other.presets.filter((uid) => chosen.includes(uid))
  if (first)
    first.presets = [...new Set(chosen).difference(new Set(others.flatMap(({ presets }) => presets)))]
}

export function applyPresets(ctx: Context, input: ParsedInput<'targets.apply'>): Promise<ChangeResult> {
  return withCopyFallback(ctx, input, async (draft, linkless) => {
    const presets = input.presets?.map((name) => requirePreset(ctx, name))
    // A Top N follows the ranking as it is now.
    if (presets?.some(({ top }) => top !== null) ?? true) await refreshUsage(ctx)
    const layout = new Layout(ctx)
    const targets = targetsAt(layout, input)
    for (const target of targets) {
      const own = [target, ...layout.secondFoldersOf(target).filter((part) => !targets.includes(part))]
      if (presets)
        choosePresets(
          own,
          presets.map(({ uid }) => uid),
        )
      else if (own.every((each) => each.presets.length + each.on.length + each.applied.length === 0)) {
        throw new Refusal('error.nothingApplied', { tool: target.tool.name })
      }
      target.mode = input.mode ?? target.mode
      if (target.mode === 'link' && target.tool.doubtfulLinks)
        draft.notice('notice.doubtfulLinks', { tool: target.tool.name })
    }
    fallBackToCopies(draft, targets, linkless)
    const tools = namesOf(targets)
    draft.summary = presets?.length
      ? message('op.apply', { presets: presets.map(({ name }) => name).join(', '), tools })
      : message('op.reapply', { tools })
    await reapply(draft, layout, withSecondFolders(layout, targets), input)
  })
}

export async function planUnapply(draft: Draft, input: Where): Promise<void> {
  const { ctx } = draft
  const layout = new Layout(ctx)
  // A known project need not exist any more.
  const path = realPath(expandPath(ctx.paths.home, input.project ?? '~'))
  const targets = targetsAt(layout, input, knownProjects(ctx).includes(path) ? path : undefined)
  draft.summary = message('op.unapply', { tools: namesOf(targets) })
  await clearTargets(draft, layout, withSecondFolders(layout, targets))
}
