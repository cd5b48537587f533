import type { Draft } from '#core/kernel/journal/draft.ts'

/** Remembers that something was taken over or dismissed, so that it is not offered again. */
export const markSettled = (draft: Draft, key: string): void => draft.put('sm_settled', { key })

export const forgetSettled = (draft: Draft, row: { key: string }): void => draft.delete('sm_settled', row)
