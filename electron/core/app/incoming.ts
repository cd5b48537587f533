import type { ParsedInput } from '#shared/commands/index.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { planAccept, planReject } from '#core/features/pending/pending-change.ts'
import { waitingUpdates } from '#core/features/sources/waiting.ts'
import { deletedPresets } from '#core/features/sync/deleted-presets.ts'
import { syncedChanges } from '#core/features/sync/incoming.ts'

const ORIGINS = [waitingUpdates, syncedChanges, deletedPresets]

const byKey =
  ({ ctx }: Draft, key: string) =>
  () =>
    ORIGINS.flatMap((list) => list(ctx)).find((change) => change.key === key)

export const planAcceptIncoming = (draft: Draft, input: ParsedInput<'incoming.accept'>): Promise<void> =>
  planAccept(draft, byKey(draft, input.key), input)

export const planRejectIncoming = (draft: Draft, input: ParsedInput<'incoming.reject'>): Promise<void> =>
  planReject(draft, byKey(draft, input.key))
