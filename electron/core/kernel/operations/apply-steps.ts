import { unlink } from 'node:fs'
import { dirname } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { COPY } from '#core/foundation/trees/copy.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import {
  applyStep,
  assertClear,
  LINK,
  Obstacle,
  type LinkStep,
  type Step,
} from '#core/kernel/journal/steps.ts'

/** Works out now what reading the new skills will need, while the second thread copies them. */
async function digestParsed({ ctx, parsed, thread }: Draft): Promise<void> {
  if (!thread.isStarted) return
  const { digestOf } = await import('#core/kernel/reading/read-skill.ts')
  for (const [index, { document }] of [...parsed.values()].entries()) {
    digestOf(document)
    await ctx.job.step('skills', index, parsed.size)
  }
}

/** Builds the draft's new folders in the staging area. */
export async function stage(draft: Draft): Promise<void> {
  const { stagings, thread } = draft
  const { job } = draft.ctx
  const copies = stagings.flatMap(({ path, copy }) => (copy ? { copy, to: path } : []))
  const copied = await thread.share(COPY, copies, {
    job,
    stage: 'copying',
    meanwhile: () => digestParsed(draft),
  })
  const leftOut = new Map(copies.map(({ to }, index) => [to, copied[index]]))
  for (const [index, { path, fill }] of stagings.entries()) {
    fill(path, leftOut.get(path))
    await job.step('copying', index, stagings.length)
  }
}

/** Removing a link may wait for the disk, so some overlap. Few, so that each goes soon after it was seen to be ours. */
const UNLINKS_AT_ONCE = 16

async function applyInOrder({ job, snapshots }: Context, steps: Step[], begun: Set<Step>): Promise<void> {
  /** Each gives its step if that failed. */
  const removals: Promise<Step | null>[] = []
  const awaitRemovals = async (allBut: number): Promise<void> => {
    while (removals.length > allBut) {
      const failed = await removals.shift()
      // Made again alone, it waits for a passing error and names the place of any other.
      if (failed) applyStep(failed, snapshots)
    }
  }
  try {
    for (const [index, step] of steps.entries()) {
      if (removals.length > 0) await awaitRemovals(step.kind === 'unlink' ? UNLINKS_AT_ONCE - 1 : 0)
      begun.add(step)
      if (step.kind === 'unlink') {
        assertClear(step)
        removals.push(new Promise((done) => unlink(step.path, (error) => done(error && step))))
      } else applyStep(step, snapshots)
      await job.step('applying', index + 1, steps.length)
    }
    await awaitRemovals(0)
  } finally {
    await Promise.all(removals)
  }
}

/** The links to the library's skills that end a plan. They need only their folders, and change no skill. */
function lastLinks({ ctx: { paths }, steps }: Draft): LinkStep[] {
  const isApart = (step: Step): boolean =>
    !isInside(step.path, paths.skills) &&
    (step.kind === 'mkdir' || (step.kind === 'link' && dirname(step.target) === paths.skills))
  return steps
    .slice(steps.findLastIndex((step) => !isApart(step)) + 1)
    .filter((step): step is LinkStep => step.kind === 'link')
}

/**
 * Applies the draft's steps, and adds those that may have happened to `begun`, in order. `read` runs once the skills'
 * folders are as they will stay. However it ends, nothing is still under way.
 */
export async function applySteps(draft: Draft, begun: Set<Step>, read: () => Promise<void>): Promise<void> {
  const { ctx, steps, thread } = draft
  const links = thread.isStarted ? lastLinks(draft) : []
  try {
    await applyInOrder(ctx, [...new Set(steps).difference(new Set(links))], begun)
    for (const link of links) begun.add(link)
    await thread.share(LINK, links, { job: ctx.job, stage: 'applying', meanwhile: read })
  } catch (error) {
    if (error instanceof Obstacle) begun.delete(error.step)
    throw error
  }
}
