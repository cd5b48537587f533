import type { Context } from '#core/foundation/context/context.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { UndoRules } from './reversal.ts'

/** What the layers above add to every operation. The kernel calls these in order, and knows nothing of what they do. */
export interface Lifecycle {
  /** Returns a draft that takes account of changes made outside. It may call `plan` twice. */
  planCaughtUp: (ctx: Context, plan: () => Promise<Draft>) => Promise<Draft>
  /** A planner that changes links calls this before it works out what each tool will see. */
  afterRelink: (draft: Draft) => Promise<void>
  /** May add steps and rows that follow from the plan, or refuse it. */
  afterPlan: (draft: Draft) => Promise<void>
  /** Returns whether it stored anything that `afterCommit` must take into account. */
  beforeApply: (draft: Draft) => Promise<boolean>
  /** Runs inside the transaction that makes the operation count. */
  atCommit: (draft: Draft) => void
  /** Brings derived data up to date. The operation has happened, and cannot be cancelled. */
  afterCommit: (draft: Draft, storedBefore: boolean) => Promise<void>
  loadUndoRules: (ctx: Context) => Promise<UndoRules>
}

declare module '#core/foundation/context/context.ts' {
  interface Context {
    /** Loaded on demand, because a command that only reads needs none of it. */
    loadLifecycle: () => Promise<Lifecycle>
  }
}
