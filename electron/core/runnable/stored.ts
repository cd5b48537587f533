import type { Manifest } from '#shared/model/runnable.ts'
import type { LightContext } from '../context.ts'

export const MANIFEST_FILE = 'manifest.yaml'

export interface StoredRunnable {
  uid: string
  id: string
  path: string
  manifest: Manifest
  onPrompt: boolean
  /** The project that it is kept to. */
  project: string | null
}

type Row = Pick<StoredRunnable, 'uid' | 'id' | 'path' | 'project'> & { manifest: string; onPrompt: number }

/** The library's skills whose manifests were sound when last read, by id. */
export function storedRunnables({ db }: Pick<LightContext, 'db'>): StoredRunnable[] {
  // CROSS keeps SQLite from walking all the skills.
  const rows = db.all<Row>(
    `SELECT uid, id, path, project, manifest, uid IN (SELECT skill_uid FROM sm_on_prompt) AS onPrompt
     FROM sm_manifests CROSS JOIN sm_skills ON uid = skill_uid
     WHERE manifest IS NOT NULL AND NOT missing AND kind IN ('library', 'linked') ORDER BY +id`,
  )
  return rows.map((row) => ({
    ...row,
    manifest: JSON.parse(row.manifest) as Manifest,
    onPrompt: row.onPrompt === 1,
  }))
}
