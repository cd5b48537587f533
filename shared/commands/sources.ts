import { z } from 'zod'
import {
  EXPORT_FORMATS,
  FOLLOW_CHOICES,
  type Discovery,
  type OtherApp,
  type SyncStatus,
  type UpdateReport,
} from '../model/sources.ts'
import { change, diskPath, fileText, job, label, query, skillId, skillIds, sourceText } from './declare.ts'

const settlement = z.union([
  z.strictObject({ take: z.enum(['mine', 'theirs']) }),
  z.strictObject({ text: fileText }),
])
export const settlements = z.record(z.string(), settlement).default({})
const key = z.string().min(1)

export const sourceCommands = {
  /** Says where a skill's updates come from, or pins it to another ref. */
  'sources.attach': change(() => ({ id: skillId, source: sourceText })),
  'sources.detach': change(() => ({ id: skillId })),
  /** Fetches each source once. Without `ids`, for every skill that has one. Changes no skill. */
  'updates.check': job<UpdateReport>()(() => ({ ids: skillIds.optional() })),
  /** Merges three ways. A conflict, or a new serious risk, leaves that skill untouched and waits in Review. */
  'updates.apply': change(() => ({ ids: skillIds.optional() })),
  /** Every conflict needs a settlement, by its path. */
  'incoming.accept': change(() => ({ key, settlements })),
  'incoming.reject': change(() => ({ key })),
  /** Without `keys`, all of the skill's risks. Dismissing its last serious one releases a held skill. */
  'risks.dismiss': change(() => ({ id: skillId, keys: z.array(key).min(1).optional() })),

  'discover.search': job<Discovery[]>()(() => ({
    query: z.string().trim().min(2, 'give at least two characters').max(200),
  })),
  /** Fetches the installs and stars that are more than a day old. Never fails: what cannot be had is unknown. */
  'community.refresh': job<{ known: number; unknown: number }>()(),

  'takeover.find': query<OtherApp[]>()(),
  'takeover.apply': change(),
  /** Brings back cards that something else removed from a skill, or with `restore: false` stops offering to. */
  'cards.recover': change(() => ({ id: skillId, restore: z.boolean().default(true) })),

  'sync.status': query<SyncStatus>()(),
  /** The first time, it needs `remote`. `share` replaces what is pushed, and is remembered. */
  'sync.run': change(() => ({
    remote: sourceText.optional(),
    share: z
      .union([z.strictObject({ all: z.literal(true) }), z.strictObject({ presets: z.array(label) })])
      .optional(),
    /** What to receive from now on: of these skills, or by default. */
    follow: z.strictObject({ what: z.enum(FOLLOW_CHOICES), ids: skillIds.optional() }).optional(),
  })),
  'sync.stop': change(),
  /** Writes the file that pins the project's skills, for committing. */
  'projects.pin': change(() => ({ path: diskPath })),
  /** Installs and links what that file pins. */
  'projects.install': change(() => ({ path: diskPath })),

  /** `to` is a file for `skill` and `zip`, and a folder for `folder`. It must not exist yet. */
  'skills.export': change(() => ({
    ids: skillIds.optional(),
    preset: label.optional(),
    to: diskPath,
    format: z.enum(EXPORT_FORMATS),
  })),
}
