import { MAC } from '#core/foundation/base/platform.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { findProgram } from '#core/foundation/processes/find-program.ts'

/** Without its sandbox, Claude Code may run no script of a skill. macOS has one built in. */
export function hasClaudeSandbox(env: Environment): boolean {
  return MAC || ['bwrap', 'socat'].every((program) => findProgram(program, env))
}
