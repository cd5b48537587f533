import type { Tree } from '#core/foundation/trees/tree.ts'
import type { MessageParams } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { RemoteHistory } from './credits.ts'
import type { Following } from './following.ts'
import type { RemoteLibrary } from './format.ts'
import type { SyncMemory } from './memory.ts'
import type { NewCommit } from './remote.ts'
import type { Sharing } from './sharing.ts'
import type { SyncedPreset, SyncedSkill } from './state.ts'

/** A row before the push, and as it will be once the push has arrived. */
export type RowUpdate =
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
  memory: SyncMemory
  /** By a release's folder, its files, once they have been read. */
  released: Map<string, Tree | undefined>
  sharing: Sharing
  following: Following
  /** For tags, preset names and reasons. It knows the secrets of the whole library. */
  isSecretLabel: (label: string) => boolean
  commits: NewCommit[]
  advances: RowUpdate[]
  /** Ids of the skills that the remote is about to see for the first time, and of releases with files long deleted. */
  firstPushed: string[]
}

export interface Outcome {
  result: ChangeResult
  /** Git's reason, if the push did not arrive. */
  refused?: MessageParams
  agreed?: string[]
}

/** False if the remote was emptied, or its history was rewritten without this commit. */
export const remoteHasCommit = ({ library, history }: Round, revision: string | null): boolean =>
  library.marked && history.has(revision)
