import type { Context } from '../context.ts'
import { heldSecrets } from './held.ts'
import { TO_HIDE } from './hide.ts'

export interface Mask {
  /** Puts a marker in place of each secret. `path` says what kind of file the text is from. */
  hide: (text: string, path?: string) => string
  /** Puts the secrets back. Parse JSON first, since a secret may hold quotes or line breaks. */
  restore: (text: string) => string
}

const MARKER = /SECRET_\d+_HIDDEN/g

/** Keeps secrets from a model. Within one mask, a secret always has the same marker. */
export function createMask(ctx: Context): Mask {
  const markers = new Map<string, string>()
  const secrets = new Map<string, string>()
  const markerOf = (secret: string): string => {
    if (secret.search(MARKER) >= 0) return secret
    const marker = markers.get(secret) ?? `SECRET_${markers.size + 1}_HIDDEN`
    markers.set(secret, marker)
    secrets.set(marker, secret)
    return marker
  }
  return {
    hide: (text) =>
      [...heldSecrets(ctx.env, ctx.keys), ...TO_HIDE].reduce<string>(
        (left, secret) => left.replaceAll(secret, markerOf),
        text,
      ),
    restore: (text) => text.replaceAll(MARKER, (marker) => secrets.get(marker) ?? marker),
  }
}
