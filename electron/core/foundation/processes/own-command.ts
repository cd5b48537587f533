import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { givenModelFolder } from '#core/foundation/embeddings/folder.ts'
import { startInBackground } from './start.ts'

/** Starts one of our own commands on this library, and does not wait for it. */
export function startOwnCommand({ env, paths, programs }: Context, ...args: string[]): void {
  startInBackground([process.execPath, join(programs, 'cli.cjs'), ...args], {
    cwd: paths.root,
    // The paths may have been given relative to another folder, and this may be Electron's Node.
    env: {
      ...env,
      SKILLS_MANAGER_HOME: paths.root,
      SKILLS_MANAGER_EMBEDDINGS: givenModelFolder(env, paths),
      ELECTRON_RUN_AS_NODE: '1',
    },
  })
}
