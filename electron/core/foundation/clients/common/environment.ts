import type { Environment } from '#core/foundation/disk/paths.ts'
import { withoutSecrets } from '#core/foundation/secrets/hide.ts'

const SECRET_NAME =
  /(?:KEY|TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|COOKIE)S?(?:_|$)|_(?:PASS|PWD|PAT|DSN|AUTH)(?:_|$)/i
/** An agent cannot start, or reach its model, without these. A proxy's address may hold a password. */
const ALWAYS_NEEDED = /^(?:PATH|HOME|(?:HTTPS?|ALL|NO)_PROXY)$/i

/** The user's variables without the secret ones, which any command could print, except those of the agent's login. */
export function agentEnvironment(env: Environment, isLogin: (name: string) => boolean): Environment {
  // A value gives itself away too, as the address of a database does with its password.
  const isSecret = (name: string, value = ''): boolean =>
    SECRET_NAME.test(name) || withoutSecrets({ env: {}, keys: {} }, value) !== value
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) => ALWAYS_NEEDED.test(name) || isLogin(name) || !isSecret(name, value),
    ),
  )
}
