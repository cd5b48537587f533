import type { Draft } from '#core/kernel/journal/draft.ts'
import type { RemoteHistory } from './credits.ts'
import type { RemoteLibrary } from './format.ts'
import type { NewCommit } from './remote.ts'
import type { Sharing } from './sharing.ts'
import type { SyncedPreset, SyncedSkill } from './state.ts'

/** A row as the operation leaves it, and as it will be once the push has arrived. */
export type Advance =
  | { table: 'sm_synced_skills'; before: SyncedSkill; after: SyncedSkill }
  | { table: 'sm_synced_presets'; before: SyncedPreset; after: SyncedPreset | null }

/** One fetch being planned: what comes in goes into the draft, and what goes out is collected here. */
export interface Round {
  draft: Draft
  remote: string
  /** True for the first sync with this remote, and for the first after a stop or a sync with another. */
  isJoining: boolean
  revision: string | null
  library: RemoteLibrary
  history: RemoteHistory
  sharing: Sharing
  commits: NewCommit[]
  advances: Advance[]
  /** Ids of the skills that the remote is about to see for the first time. */
  firstPushed: string[]
}

/** False once the remote has been emptied, or rewritten past the commit that a row was agreed at. */
export const stillHolds = ({ library, history }: Round, revision: string | null): boolean =>
  library.marked && history.has(revision)
