// Searching a skill for secrets is slow, and most have none. Those are remembered until one of their files changes.
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { ignoreFullDisk } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { isFolder, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import { storedFalseAlarms } from './false-alarms.ts'
import { SkillSecrets } from './skill.ts'

const LARGEST_LIST_BYTES = 10_000_000

/** Of what the path leads to, because a link may lead to a file outside the skill. */
function stampAt(path: string): string {
  const stats = targetAt(path)
  return stats ? stampOf(stats) : ''
}

/** The secrets of all these skills. No secret is stored. */
export function secretsOfAll(ctx: Context, skills: { path: string }[], shortest: number): Set<string> {
  const file = join(ctx.paths.state, 'without-secrets')
  const before = new Set(bytesIfAny(file, LARGEST_LIST_BYTES)?.toString().split('\n'))
  // Another build of the program may find more.
  const basis = [
    stampAt(join(ctx.programs, 'cli.cjs')),
    shortest,
    ...storedFalseAlarms(ctx).map(({ hash }) => hash),
  ].join()
  const [secrets, free] = [new Set<string>(), new Set<string>()]
  for (const { path: folder } of skills.filter(({ path }) => isFolder(path))) {
    const stamps = walkTree(folder).map(({ path, stats }) => [
      path,
      stats.isSymbolicLink() ? stampAt(join(folder, path)) : stampOf(stats),
    ])
    const key = hashOf([basis, folder, ...stamps.flat()].join('\0'))
    const values = before.has(key) ? [] : new SkillSecrets(ctx, folder).values(shortest)
    for (const value of values) secrets.add(value)
    if (values.length === 0) free.add(key)
  }
  try {
    if (!free.isSubsetOf(before)) writeFileAtomic.sync(file, [...free].join('\n'), { fsync: false })
  } catch (error) {
    ignoreFullDisk(error)
  }
  return secrets
}
