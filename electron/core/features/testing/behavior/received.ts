// Which of a skill's cases a teammate has had a hand in. The history says what each sync brought.
import { join, relative, sep } from 'node:path'
import { fold } from '#shared/fold.ts'
import type { BehaviorCase } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { changedEntries, type EntryChange } from '#core/foundation/trees/diff.ts'
import { keptBytes, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import { listIterations, RECEIVED, survivingAt } from '#core/kernel/history/iterations.ts'
import type { Subject } from '../common/subject.ts'
import { inputsOf, readInside } from './files.ts'

const OWN_RELEASE = 'SELECT 1 FROM sm_releases WHERE skill_uid = ? AND tag = ? AND files IS NULL'

/** The files that sync has ever added or changed, or `undefined` if the history no longer says. */
function receivedChanges(ctx: Context, skill: SkillRow): EntryChange[] | undefined {
  const changes: EntryChange[] = []
  for (const { iteration, summary } of listIterations(ctx, skill.uid)) {
    const { code, params } = summary
    const isTheirRelease =
      code === 'op.rollbackToRelease' &&
      !(typeof params.tag === 'string' && ctx.db.get(OWN_RELEASE, skill.uid, params.tag))
    if (!RECEIVED.has(code) && !isTheirRelease) continue
    const files = survivingAt(ctx, skill, iteration)
    if (files.length === 0) return undefined
    changes.push(
      ...changedEntries(survivingAt(ctx, skill, iteration - 1), files).filter(({ after }) => after),
    )
  }
  return changes
}

type Listed = { id?: unknown; prompt?: unknown } | null

/** `undefined` if the file is no list of cases. */
function casesIn(ctx: Context, entry: ManifestEntry | undefined): Listed[] | undefined {
  try {
    const data = JSON.parse(decodeText(keptBytes(ctx.snapshots, entry) ?? Buffer.alloc(0))) as {
      evals?: unknown
    }
    const list: unknown = Array.isArray(data) ? data : data.evals
    return Array.isArray(list) ? (list as Listed[]) : undefined
  } catch {
    return undefined
  }
}

/** One JSON file holds many cases. A case is known by its id or its prompt, so that editing or moving it hides nothing. */
function changesCase(ctx: Context, { before, after }: EntryChange, { id, prompt }: BehaviorCase): boolean {
  const known = new Set(casesIn(ctx, before)?.map((each) => JSON.stringify(each)))
  const isIt = (each: Listed, index: number): boolean =>
    [id, Number(id)].includes((each?.id ?? index + 1) as string) ||
    String(each?.prompt).trim() === prompt.trim()
  return (
    casesIn(ctx, after)?.some((each, index) => !known.has(JSON.stringify(each)) && isIt(each, index)) ?? true
  )
}

/** Returns a test for whether sync has brought or changed a case, or a file that it is given. */
export function receivedCaseTest(ctx: Context, subject: Subject): (testCase: BehaviorCase) => boolean {
  const changes = subject.skill ? receivedChanges(ctx, subject.skill) : []
  if (changes?.length === 0) return () => false
  // A link can put any file in the place of another.
  if (!changes || changes.some(({ after }) => after && 'link' in after)) return () => true
  const root = realPath(subject.path)
  const changesTo = (path: string, bytes: Buffer | undefined): EntryChange[] => {
    const real = fold(relative(root, realPath(join(root, path))).replaceAll(sep, '/'))
    const hash = bytes && hashOf(bytes)
    return changes.filter(
      ({ path, after }) => fold(path) === real || (after && 'hash' in after && after.hash === hash),
    )
  }
  return (testCase) => {
    const { source, checks } = testCase
    if (checks.script && changesTo(checks.script.file, undefined).length > 0) return true
    return (
      changesTo(source, readInside(root, source)).some(
        (change) => !source.endsWith('.json') || changesCase(ctx, change, testCase),
      ) ||
      inputsOf(subject, testCase)
        .entries()
        .some(([path, bytes]) => changesTo(path, bytes).length > 0)
    )
  }
}
