import type { CommandName } from '#shared/commands/index.ts'

/** Given a skill's id, these show nothing but what is that skill's own. */
const OWN_FILES: ReadonlySet<string> = new Set<CommandName>([
  'files.list',
  'files.read',
  'history.list',
  'history.diff',
  'history.principles',
  'releases.list',
  'lessons.list',
  'optimize.list',
  'tests.cases',
  'tests.history',
  // Its operation compares the rest of the library.
  'skills.export',
])

/** The same, but they also go by its uses and by its places in the tools. */
const OWN_FILES_AND_USES: ReadonlySet<string> = new Set<CommandName>([
  'cards.list',
  'cards.show',
  'health.list',
  'ready.check',
  'releases.offer',
  'review.list',
  'runnables.list',
  'trials.list',
])

/** What a scan must bring up to date for a query about one skill. */
export const reachOfQuery = (name: string): 'files' | 'files and uses' | 'all' =>
  OWN_FILES.has(name) ? 'files' : OWN_FILES_AND_USES.has(name) ? 'files and uses' : 'all'
