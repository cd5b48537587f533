import type { Environment } from '#core/foundation/disk/paths.ts'

export const SECRET_VARIABLE =
  /(?:KEY|TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|COOKIE)S?(?:_|$)|_(?:PASS|PWD|PAT|DSN|AUTH)(?:_|$)/i
/** Such a variable says where a secret is kept or how it is used, so its value may stand in any text. */
const ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|NAME|SOCK|HOST|DOMAIN|METHOD|MODE|TYPE|AUTH_(?:URL|USER(?:NAME)?)|APPLICATION_CREDENTIALS)$/i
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
    .filter(([name]) => SECRET_VARIABLE.test(name) && !ABOUT_A_SECRET.test(name))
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
