import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Tables } from '#core/foundation/db/rows.ts'
import { loadManifest } from '#core/kernel/history/iterations.ts'
import type { StoredOrigin } from '#core/kernel/skills/origin.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import type { PendingChange } from '#core/features/pending/pending-change.ts'
import { mergeUpdate, takeUpdate } from './update.ts'
import { dropWaitingUpdate } from './upstream.ts'

export const waitingUpdates = (ctx: Context): PendingChange[] =>
  ctx.db.all<Tables['sm_updates']>('SELECT * FROM sm_updates').flatMap((row): PendingChange | [] => {
    const skill = skillByUid(ctx, row.skill_uid)
    if (!skill || skill.missing) return []
    // Only what another installer wrote can differ from the next base.
    const { proposed: offered, ...origin } = JSON.parse(row.origin) as StoredOrigin & { proposed?: string }
    const key = `update:${skill.uid}`
    const named = { key, skill: skill.id, via: 'update', from: origin.url } as const
    return {
      key,
      skill,
      trees: () => ({
        base: loadManifest(ctx, row.base),
        proposed: loadManifest(ctx, offered ?? origin.base ?? ''),
      }),
      origin: () => ({ kind: 'incoming', ...named, author: null, reason: null }),
      summary: message('op.update', { count: 1, skill: skill.id }),
      resolve({ base, proposed }, { settlements }) {
        const update = mergeUpdate(ctx, skill, base ?? [], proposed, { settlements })
        return { ...update, write: (draft) => takeUpdate(draft, update, origin) }
      },
      reject(draft) {
        draft.summary = message('op.rejectUpdate', { skill: skill.id })
        dropWaitingUpdate(draft, skill)
      },
    }
  })
