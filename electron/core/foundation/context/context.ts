import type { FrontEnd } from '#shared/model/plan.ts'
import type { Job } from '#core/foundation/base/job.ts'
import type { Database } from '#core/foundation/db/database.ts'
import type { Lock } from '#core/foundation/db/lock.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import type { Downloads } from '#core/foundation/disk/downloads.ts'
import type { Environment, Paths } from '#core/foundation/disk/paths.ts'
import type { Embedder } from '#core/foundation/embeddings/embedder.ts'

/** Everything that a command may use. The core has no globals. */
export interface Context {
  env: Environment
  /** Model keys from the app's keychain, by variable name. Apart from `env`, so that no program inherits them. */
  keys: Environment
  paths: Paths
  db: Database
  snapshots: Snapshots
  lock: Lock
  downloads: Downloads
  embedder: Embedder
  now: () => number
  author: string
  via: FrontEnd
  programs: string
  job: Job
}

/** Enough to read the library. A hook has no time to load more. */
export type LightContext = Pick<Context, 'env' | 'paths' | 'db' | 'now'>
