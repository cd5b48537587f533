// Hooks and the MCP server can be set up by hand, so each leaves a stamp when it runs. Hooks load this file.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'

const stampFile = ({ state }: Paths): string => join(state, 'reached-by-agent')

export function noteReachedByAgent(paths: Paths): void {
  try {
    if (!existsSync(stampFile(paths))) writeFileSync(stampFile(paths), '')
  } catch {
    // The library may be absent, read-only or on a full disk. The agent must still get its answer.
  }
}

/** A connected agent can find any skill in the library, and a Top N that follows the ranking links skills by itself. */
export const agentsGetNewSkills = ({ db, paths }: LightContext): boolean =>
  existsSync(stampFile(paths)) ||
  db.get('SELECT 1 FROM sm_connections UNION ALL SELECT 1 FROM sm_presets WHERE follow') !== undefined
