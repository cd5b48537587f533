import type { Manifest } from '#shared/model/runnable.ts'
import type { LightContext } from '#core/foundation/context/context.ts'

export const MANIFEST_FILE = 'manifest.yaml'
export const CONFIG_FILE = 'config.yaml'
export const EXECUTOR_FILE = 'executor.py'
/** Every file that reading a manifest looks at. */
export const MANIFEST_SOURCES = [
  MANIFEST_FILE,
  CONFIG_FILE,
  EXECUTOR_FILE,
  'mapper.py',
  'handler.py',
  'prompt.md',
]

/** By a folder's listing alone, so that other skills cost no reading. */
export function mayBeRunnable(children: readonly { name: string }[]): boolean {
  const has = (file: string): boolean => children.some(({ name }) => name === file)
  return has(MANIFEST_FILE) || (has(CONFIG_FILE) && has(EXECUTOR_FILE))
}

export interface StoredRunnable {
  uid: string
  id: string
  path: string
  manifest: Manifest
  onPrompt: boolean
  /** The only project in which it may be called. */
  project: string | null
}

type Row = Pick<StoredRunnable, 'uid' | 'id' | 'path' | 'project'> & { manifest: string; onPrompt: number }

/** Callers are shown a canary's new version while it is on trial, and the earlier one after that. */
const SERVED = `
  SELECT skill_uid, iif(state = 'running' AND verdict IS NULL, candidate, current) ->> 'manifest' AS manifest
  FROM sm_canaries CROSS JOIN sm_trials ON id = trial WHERE serves`

/** A canary's calls run snapshots, so its folder's manifest says nothing about them. */
const IN_SERVICE = `${SERVED} UNION ALL
  SELECT skill_uid, manifest FROM sm_manifests
  WHERE manifest IS NOT NULL AND skill_uid NOT IN (SELECT skill_uid FROM (${SERVED}))`

/** The library's skills that can be called, by id, each with the manifest that its callers go by. */
export function storedRunnables({ db }: Pick<LightContext, 'db'>): StoredRunnable[] {
  // CROSS keeps SQLite from walking all the skills.
  const rows = db.all<Row>(
    `SELECT uid, id, path, project, manifest, uid IN (SELECT skill_uid FROM sm_on_prompt) AS onPrompt
     FROM (${IN_SERVICE}) CROSS JOIN sm_skills ON uid = skill_uid
     WHERE NOT missing AND kind IN ('library', 'linked') ORDER BY +id`,
  )
  return rows.map((row) => ({
    ...row,
    manifest: JSON.parse(row.manifest) as Manifest,
    onPrompt: row.onPrompt === 1,
  }))
}

export const hasRunnables = ({ db }: Pick<LightContext, 'db'>): boolean => db.get(IN_SERVICE) !== undefined

export const commandsOf = ({ executor: { command, fallback } }: Manifest): string[][] => [
  ...(command ? [command] : []),
  ...(fallback && 'command' in fallback ? [fallback.command] : []),
]
