import type { Environment } from '#core/foundation/disk/paths.ts'
import { isSecretVariable } from '#core/foundation/secrets/hide.ts'

/** An agent cannot start, or reach its model, without these. A proxy's address may hold a password. */
const ALWAYS_NEEDED = /^(?:PATH|HOME|(?:HTTPS?|ALL|NO)_PROXY)$/i

/** The user's variables without the secret ones, which any command could print, except those of the agent's login. */
export function agentEnvironment(env: Environment, isLogin: (name: string) => boolean): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) => ALWAYS_NEEDED.test(name) || isLogin(name) || !isSecretVariable(name, value),
    ),
  )
}
