import { copyFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { identityOf, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import { writeFolder } from '#core/foundation/trees/write-folder.ts'
import { manifestAt } from '#core/kernel/history/iterations.ts'
import type { GivenSkill } from '../agents/skill-copy.ts'
import { liveIteration } from '../common/runs.ts'
import type { Subject } from '../common/subject.ts'
import { entryFileIn } from '../../../foundation/trees/entry.ts'

export interface Side {
  name: string
  /** The files of an earlier iteration, another folder, the live one, or no skill. */
  content: ManifestEntry[] | { folder: string } | 'live' | null
  /** Another skill that the agent has on this side. */
  beside?: GivenSkill
}

export function iterationSide(ctx: Context, subject: Subject, iteration: number): Side {
  const { skill, path } = subject
  if (!skill) throw new Refusal('error.benchmarkNoHistory', { path })
  const name = `iteration-${iteration}`
  const live = liveIteration(ctx, subject) ?? 0
  if (iteration === live) return { name, content: 'live' }

  const content = manifestAt(ctx, skill, iteration)
  if (!entryFileIn(content)) throw new Refusal('error.iterationHasNoEntry', { skill: skill.id, iteration })
  // History has no bytes for a very large file, but the live folder does if the file has not changed.
  const present = new Map(manifestAt(ctx, skill, live).map((entry) => [entry.path, identityOf(entry)]))
  const lost = content.find(
    (entry) => 'hash' in entry && !entry.kept && present.get(entry.path) !== identityOf(entry),
  )
  if (lost) throw new Refusal('error.benchmarkFileNotKept', { iteration, path: lost.path })
  return { name, content }
}

/** The version under test, then its baseline. */
export function sidesOf(ctx: Context, subject: Subject, { iteration, against }: TestOptions): [Side, Side] {
  if (against !== undefined) {
    const tested = iteration ?? liveIteration(ctx, subject) ?? 0
    return [iterationSide(ctx, subject, tested), iterationSide(ctx, subject, against)]
  }
  const content = iteration === undefined ? 'live' : iterationSide(ctx, subject, iteration).content
  return [
    { name: 'with_skill', content },
    { name: 'without_skill', content: null },
  ]
}

/** The skill's folder for a side. An earlier iteration is written under `scratch`, and the live one is left alone. */
export function sideFolder(
  ctx: Context,
  subject: Subject,
  { content }: Side,
  scratch: string,
): string | null {
  if (content === null) return null
  if (content === 'live') return subject.path
  if ('folder' in content) return content.folder
  const folder = join(scratch, subject.linkName)
  const unkept = content.filter((entry) => 'hash' in entry && !entry.kept)
  writeFolder(
    ctx.snapshots,
    content.filter((entry) => !unkept.includes(entry)),
    folder,
  )
  for (const { path } of unkept) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    copyFileSync(join(subject.path, path), join(folder, path))
  }
  return folder
}
