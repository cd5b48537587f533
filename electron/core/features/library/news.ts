import type { ParsedInput } from '#shared/commands/index.ts'
import { NEWS_EVENTS, type NewsEntry } from '#shared/model/news.ts'
import type { SkillKind } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { forgetNews, type NewsRow } from '#core/kernel/reading/news.ts'

type Row = NewsRow & {
  id: string | null
  kind: SkillKind | null
  missing: number | null
  tree_hash: string | null
}

const allNews = (ctx: Context): Row[] =>
  ctx.db.all(
    'SELECT news.*, id, kind, missing, tree_hash FROM sm_news news LEFT JOIN sm_skills ON uid = skill_uid ORDER BY skill_id',
  )

/** Adopting, reverting or removing a skill deals with its news, and undoing that brings the news back. */
const stillHolds = (row: Row): boolean =>
  row.event === 'gone' ||
  (row.kind === row.skill_kind &&
    !row.missing &&
    (row.before_hash === null || row.before_hash !== row.tree_hash))

const pluginOf = ({ skill_kind, place }: Row): string | null => (skill_kind === 'plugin' ? place : null)
const keyOf = (row: Row): string => `${row.event} ${pluginOf(row) ?? ''}`.trim()

function entryOf(first: Row, rows: Row[]): NewsEntry {
  const plugin = pluginOf(first)
  return {
    key: keyOf(first),
    event: first.event,
    plugin,
    folders: plugin ? [] : [...new Set(rows.map(({ place }) => place))].sort(),
    at: rows.reduce((latest, { at }) => Math.max(latest, at), 0),
    skills: rows.map(({ id, skill_id, kind, event, from_iteration: from, to_iteration: to }) => ({
      id: id ?? skill_id,
      adoptable: kind === 'found' && event !== 'gone',
      iterations: from && to ? { from, to } : null,
    })),
  }
}

/** What may have cost the person something comes first. */
export function listNews(ctx: Context): NewsEntry[] {
  return [...Map.groupBy(allNews(ctx).filter(stillHolds), keyOf).values()]
    .flatMap((rows) => (rows[0] ? entryOf(rows[0], rows) : []))
    .sort((a, b) => NEWS_EVENTS.indexOf(a.event) - NEWS_EVENTS.indexOf(b.event) || b.at - a.at)
}

export function markNewsSeen(ctx: Context, { entries }: ParsedInput<'news.markSeen'>): { seen: number } {
  const shownAt = new Map(entries.map(({ key, at }) => [key, at]))
  return ctx.db.write(() => {
    const seen = allNews(ctx).filter((row) => row.at <= (shownAt.get(keyOf(row)) ?? -1))
    forgetNews(ctx, seen)
    return { seen: seen.filter(stillHolds).length }
  })
}
