import type { Environment } from '#core/foundation/disk/paths.ts'

const SECRET_NAME = /(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD)(?:_|$)/i
const NAMES_A_PLACE = /_(?:FILE|PATH|DIR|NAME)$/i
/** A placeholder such as `ollama` is no secret, and is also an ordinary word. */
const SHORTEST_SECRET = 12

/** A secret as it is, and as JSON writes it. */
export const spellingsOf = (value: string): string[] => [
  ...new Set([JSON.stringify(value).slice(1, -1), value]),
]

/** The keys and tokens in these variables, longest first. */
export function heldSecrets(...sources: Environment[]): string[] {
  return sources
    .flatMap((source) => Object.entries(source))
    .filter(([name]) => SECRET_NAME.test(name) && !NAMES_A_PLACE.test(name))
    .map(([, value = '']) => value.trim())
    .filter((value) => value.length >= SHORTEST_SECRET)
    .flatMap(spellingsOf)
    .sort((a, b) => b.length - a.length)
}

/** Returns a function that takes the values of these variables' keys and tokens out of a text. */
export function secretHider(...sources: Environment[]): (text: string) => string {
  const secrets = heldSecrets(...sources)
  return (text) => secrets.reduce((hidden, secret) => hidden.replaceAll(secret, '[hidden]'), text)
}
