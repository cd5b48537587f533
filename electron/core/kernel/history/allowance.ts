import { DAY_MS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'

/**
 * Each version of a file that a scan keeps puts the file in debt, and time pays the debt off. So a person's edits
 * are all kept, while a log or a database that never stops changing gets at most 48 versions or 10 MB a day.
 */
const COST_OF_A_VERSION = DAY_MS / 48
const COST_OF_A_BYTE = DAY_MS / 10_000_000
const ALLOWED_DEBT = 2 * DAY_MS
/** However large a file is, it is kept once a day, and one large arrival makes nothing wait. */
const HIGHEST_COST = DAY_MS

export interface Debt {
  /** A file, or a folder with a slash at its end, which pays for the new files in it. */
  path: string
  paid_at: number
  /** Of the file when it was last kept. */
  stamp: string
}

export function debtsOf(ctx: Context, uid: string): Map<string, Debt> {
  const rows = ctx.db.all<Debt>('SELECT path, paid_at, stamp FROM sm_history_debts WHERE skill_uid = ?', uid)
  return new Map(rows.map((row) => [row.path, row]))
}

export const mustWait = (ctx: Context, debt: Debt | undefined): boolean =>
  debt !== undefined && debt.paid_at > ctx.now() + ALLOWED_DEBT

export function paidAtAfter(ctx: Context, debt: Debt | undefined, bytes: number): number {
  const cost = Math.min(COST_OF_A_VERSION + bytes * COST_OF_A_BYTE, HIGHEST_COST)
  return Math.max(debt?.paid_at ?? 0, ctx.now()) + Math.round(cost)
}

/** Call inside a write transaction. */
export function storeDebts(ctx: Context, uid: string, debts: Debt[]): void {
  if (debts.length === 0) return
  ctx.db.run('DELETE FROM sm_history_debts WHERE paid_at < ?', ctx.now())
  for (const { path, paid_at, stamp } of debts)
    ctx.db.run('INSERT OR REPLACE INTO sm_history_debts VALUES (?, ?, ?, ?)', uid, path, paid_at, stamp)
}
