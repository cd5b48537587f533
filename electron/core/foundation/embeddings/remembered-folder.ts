// Codex passes few variables on to an MCP server, so the folder that `connect` was given is kept for it.
import { readMeta, writeMeta, type Database } from '#core/foundation/db/database.ts'
import type { Environment, Paths } from '#core/foundation/disk/paths.ts'
import { givenModelFolder, modelStamp, ownModelFolder } from './folder.ts'

const KEY = 'embedding_folder'

export function rememberGivenFolder(db: Database, env: Environment, paths: Paths): void {
  const folder = givenModelFolder(env, paths)
  if (folder && folder !== readMeta(db, KEY)) writeMeta(db, KEY, folder)
}

export const withRememberedFolder = (db: Database, env: Environment, paths: Paths): Environment =>
  env.SKILLS_MANAGER_EMBEDDINGS || modelStamp(ownModelFolder(paths))
    ? env
    : { ...env, SKILLS_MANAGER_EMBEDDINGS: readMeta(db, KEY) }

export const forgetGivenFolder = (db: Database): void => writeMeta(db, KEY, '')
