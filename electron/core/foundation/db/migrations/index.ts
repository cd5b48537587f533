import { library } from './001-library.ts'
import { evidence } from './002-evidence.ts'
import { agents } from './003-agents.ts'
import { sources } from './004-sources.ts'
import { sync } from './005-sync.ts'
import { community } from './006-community.ts'
import { tests } from './007-tests.ts'
import { improvement } from './008-improvement.ts'
import { runnable } from './009-runnable.ts'
import { safety } from './010-safety.ts'
import { livedIn } from './011-lived-in.ts'
import { meaning } from './012-meaning.ts'
import { teams } from './013-teams.ts'
import { speed } from './014-speed.ts'
import { derived } from './015-derived.ts'

/**
 * Numbered from 1 and forward-only: never edit a released entry, append a new one and raise `LATEST_FORMAT`.
 * Another app may own this database, so every name starts with `sm_` and nothing refers to its tables.
 */
export const migrations: readonly string[] = [
  library,
  evidence,
  agents,
  sources,
  sync,
  community,
  tests,
  improvement,
  runnable,
  safety,
  livedIn,
  meaning,
  teams,
  speed,
  derived,
]
