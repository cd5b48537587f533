import type { Origin } from '#shared/model/sources.ts'
import type { SkillRecord } from '#core/foundation/db/rows.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

/** Stands for the skill's first iteration, which saves listing its files twice when it is added. */
export const AS_FIRST_INSTALLED = 'first'

export interface Seen {
  /** In its front matter. */
  name: string
  /** The paths of other skills of that name, which it must never be taken for. */
  namesakes: string[]
}

export interface StoredOrigin extends Origin {
  /** The source's files when last installed, as a manifest's key in the snapshots; `null` if that is not known. */
  base: string | null
  /** The hash that the `skills` command's lock file had for it when it was adopted. It names the unknown base. */
  locked?: string | undefined
  /** The hash of the `node_modules` that came with it, if any did. */
  packages?: string | undefined
  /** How the source had it when it was last found there. */
  seen?: Seen
}

export const originOf = ({ origin }: Pick<SkillRecord, 'origin'>): StoredOrigin | null =>
  origin === null ? null : (JSON.parse(origin) as StoredOrigin)

/** The columns that record an origin. */
export const originColumns = (origin: StoredOrigin | null): Pick<SkillRecord, 'origin' | 'source_url'> => ({
  origin: origin && JSON.stringify(origin),
  source_url: origin?.url ?? null,
})

/** The same for every spelling of one repository. */
export const repositoryKey = (url: string): string => withoutCredentials(url).replace(/(?:\.git)?\/?$/, '')
