import type { Context } from '#core/foundation/context/context.ts'
import { findSecrets, replaceSecrets, type Search } from './detect.ts'
import { heldSecrets, SECRET_VARIABLE } from './held.ts'

export const HIDDEN = '[hidden]'

/** Takes out what looks like a secret, and the keys that this process itself holds. */
export function withoutSecrets(
  { env, keys }: Pick<Context, 'env' | 'keys'>,
  text: string,
  { known = [], ...search }: Search = {},
): string {
  const matches = findSecrets(text, { ...search, known: [...heldSecrets(env, keys), ...known] })
  return replaceSecrets(text, matches, () => HIDDEN)
}

/** By its name, or by its value, such as a database address with a password in it. */
export const isSecretVariable = (name: string, value = ''): boolean =>
  SECRET_VARIABLE.test(name) || findSecrets(value).length > 0
