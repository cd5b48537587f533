// A second link to a global skill, which frees the skill's name for a locked project. Hooks load this file.
import { join, resolve } from 'node:path'
import { linkTextAt } from '#core/foundation/disk/locate.ts'

/** It has to sort before the skill's own name. */
export const globalAliasOf = (name: string): string => `_${name}`

export const nameBehindAlias = (alias: string): string | undefined =>
  alias.startsWith('_') ? alias.slice(1) : undefined

/** It has no row in sm_placements, and is known by where it leads: to the entry beside it. */
export function isGlobalAlias(dir: string, alias: string): boolean {
  const name = nameBehindAlias(alias)
  const target = name && linkTextAt(join(dir, alias))
  return Boolean(name && target && resolve(dir, target) === join(dir, name))
}
