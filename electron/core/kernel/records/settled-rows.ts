import type { Draft } from '#core/kernel/journal/draft.ts'

/** Starts the key of a switch that we wrote in a client's settings. */
export const SWITCH_KEY = 'client-switch:'

/** Remembers that something was taken over or dismissed, so that it is not offered again. */
export const markSettled = (draft: Draft, key: string): void => draft.put('sm_settled', { key })

export const forgetSettled = (draft: Draft, row: { key: string }): void => draft.delete('sm_settled', row)
