// All that installing a skill needs to know of its files. Each is read once, on either thread.
import type { Task } from '#core/foundation/base/second-thread.ts'
import { scriptsOfCopy } from '#core/foundation/trees/scripts.ts'
import { MAX_SKILL_FILES, walkTree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { examine } from '#core/services/risks/look.ts'
import { packagesHashOf } from '#core/features/sources/bulk.ts'
import { copyOf, type Candidate, type Original, type Source } from '#core/features/sources/candidates.ts'
import { unfetchedIn } from '#core/features/sources/unfetched.ts'

export function inspect(original: Original, kind: Source['kind'], listings?: Source['listings']) {
  const copy = copyOf(original, listings)
  // Only this walk leaves dependencies out of the count, and it refuses an oversized skill.
  if (copy.items.length > MAX_SKILL_FILES) walkTree(original.realPath)
  return {
    copy,
    examined: examine(copy),
    unfetched: unfetchedIn(copy, original.realPath, kind),
    scripts: scriptsOfCopy(copy),
    packages: packagesHashOf(copy),
  }
}

export type Inspection = ReturnType<typeof inspect>

const inspecting = (
  listings?: Source['listings'],
): Task<[Original, Source['kind']], Inspection | undefined> => ({
  name: 'inspect',
  run([original, kind]) {
    try {
      return inspect(original, kind, listings)
    } catch {
      // It is inspected again, and refused, if the plan comes to install it.
      return undefined
    }
  },
})

/** The second thread lists the folders again, which is quicker than being sent them. */
export const INSPECT = inspecting()

/** Inspects many skills on both threads. Some may be left out. */
export async function inspectAhead(
  { ctx, thread }: Draft,
  { kind, listings }: Source,
  candidates: Candidate[],
) {
  const plain = candidates.filter(({ generated }) => !generated)
  const inspections = await thread.share(
    inspecting(listings),
    plain.map(({ realPath, sourceRoot, reach, disk, isWhole }): [Original, Source['kind']] => [
      { realPath, sourceRoot, reach, disk, isWhole, generated: false, bytes: null },
      kind,
    ]),
    { job: ctx.job, stage: 'skills' },
  )
  // A buffer comes from another thread as a plain array of bytes.
  for (const item of inspections.flatMap((each) => each?.copy.items ?? []))
    if (item.kind === 'added') item.bytes = Buffer.from(item.bytes)
  return new Map(plain.map((candidate, index) => [candidate, inspections[index]]))
}
