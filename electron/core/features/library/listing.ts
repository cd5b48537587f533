// The window's list of skills: at first its top, then all of it, and from then on only the rows that have changed.
import { isDeepStrictEqual } from 'node:util'
import type { ParsedInput } from '#shared/commands/index.ts'
import { listed, PART_ROWS, type Listing } from '#shared/model/listing.ts'
import { observers } from '#core/foundation/base/reads.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { lastSkillWrite } from '#core/foundation/db/stamps.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { allScorable, evidenceOf, rankSkills, yardstickOf } from '#core/services/ranking/standings.ts'
import { contentsOf } from '#core/features/targets/contents.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { useCounter } from '#core/features/targets/measured-uses.ts'
import { outline, standIns, toolsBySkill } from './browse.ts'

const MINUTE_MS = 60_000

function viewOf<Row extends ReturnType<typeof allScorable>[number]>(ctx: Context, rows: readonly Row[]) {
  // Recency decays all the time. By the minute, a library that has not changed gives the same answer twice.
  const rankedAt = Math.ceil(ctx.now() / MINUTE_MS) * MINUTE_MS
  const layout = new Layout(ctx)
  const tools = toolsBySkill(layout, contentsOf(layout))
  const usesOf = useCounter(layout, tools)
  const { replacedIds, copies, asListed } = standIns(ctx, rows, tools)
  const isShown = ({ id, kind }: Row): boolean => kind !== 'builtin' && !replacedIds.has(id)
  const shown = rows.filter(isShown)
  return {
    shown,
    isShown,
    common: { count: shown.length, rankedAt, ...yardstickOf(ctx, rows) },
    inFull: (row: SkillRow) =>
      listed(
        Object.assign(outline(asListed(row), tools.get(row.uid)), evidenceOf(row), { uses: usesOf(row) }),
      ),
    /** Whatever the list says of a skill that is not in its row. For most there is nothing. */
    circumstancesOf: (row: Row): string =>
      tools.has(row.uid) || copies.has(row.uid) || usesOf(row) === null
        ? [row.uid, usesOf(row), copies.has(row.uid), ...(tools.get(row.uid) ?? [])].join()
        : '',
  }
}

function topOf(ctx: Context, limit: number): Listing {
  const rows = allScorable(ctx)
  const { common, isShown, inFull } = viewOf(ctx, rows)
  const ranking = rankSkills({ ...ctx, now: () => common.rankedAt }, rows).map(({ row }) => row)
  const top = ranking.filter(isShown).slice(0, limit)
  return { ...common, skills: top.flatMap(({ uid }) => skillByUid(ctx, uid) ?? []).map(inFull) }
}

interface Sent {
  version: string
  rows: SkillRow[]
  circumstances: string[]
  partFrom: (from: number) => Listing
}

const lastSent = new WeakMap<Context['db'], Sent>()

/** A row also holds what the list does not show, such as a score that drifts with the time. */
const asShown = (row: SkillRow) => [outline(row, undefined), evidenceOf(row)]

function changesBetween(before: Sent, now: Sent): { changed: SkillRow[]; removed: string[] } {
  const isSame = (index: number, earlier: number | undefined): boolean => {
    const [row, old] = [now.rows[index], before.rows[earlier ?? -1]]
    if (!row || !old || now.circumstances[index] !== before.circumstances[earlier ?? -1]) return false
    return row === old || isDeepStrictEqual(asShown(row), asShown(old))
  }
  const hasSameIds =
    now.rows.length === before.rows.length && now.rows.every(({ id }, index) => id === before.rows[index]?.id)
  if (hasSameIds) return { changed: now.rows.filter((_, index) => !isSame(index, index)), removed: [] }
  const places = new Map(before.rows.map(({ id }, index) => [id, index]))
  const changed = now.rows.filter(({ id }, index) => !isSame(index, places.get(id)))
  for (const { id } of now.rows) places.delete(id)
  return { changed, removed: [...places.keys()] }
}

function wholeOrChanges(ctx: Context, since: string | undefined): Listing {
  const written = lastSkillWrite(ctx.db)
  // Having read the last write, the answer goes out of date with any row, and the feed need not watch each.
  const rows = written ? observers.run(undefined, () => selectSkills(ctx.db)) : selectSkills(ctx.db)
  const { common, shown, inFull, circumstancesOf } = viewOf(ctx, rows)
  if (!written) return { ...common, skills: shown.map(inFull) }

  const circumstances = shown.map(circumstancesOf)
  const version = hashOf([written.stamp, shown.length, ...circumstances].join(' '))
  const partFrom = (from: number): Listing => ({
    ...common,
    version,
    skills: shown.slice(from, from + PART_ROWS).map(inFull),
    ...(from + PART_ROWS < shown.length && { next: from + PART_ROWS }),
  })
  const [last, now] = [lastSent.get(ctx.db), { version, rows: shown, circumstances, partFrom }]
  lastSent.set(ctx.db, now)
  const before = [now, last].find((each) => each?.version === since)
  if (!before) return partFrom(0)
  const { changed, removed } = changesBetween(before, now)
  return changed.length > PART_ROWS
    ? partFrom(0)
    : { ...common, version, skills: changed.map(inFull), removed }
}

export function listForWindow(ctx: Context, { limit, since, from }: ParsedInput<'skills.listing'>): Listing {
  const last = lastSent.get(ctx.db)
  if (from && last && last.version === since) return last.partFrom(from)
  return ctx.db.read(() => (limit ? topOf(ctx, limit) : wholeOrChanges(ctx, from ? undefined : since)))
}
