import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { MAC } from '#core/foundation/base/platform.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'

/** Without its sandbox, Claude Code may run no script of a skill. macOS has one built in. */
export function hasClaudeSandbox(env: Environment): boolean {
  const onPath = (program: string) => env.PATH?.split(delimiter).some((dir) => existsSync(join(dir, program)))
  return MAC || ['bwrap', 'socat'].every(onPath)
}
