import { nodeCrypto } from '#core/foundation/base/crypto.ts'

/** Sixteen random hex digits. A UUID has them at its ends, and Node draws those in bulk, unlike `randomBytes`. */
export function newUid(): string {
  const uuid = nodeCrypto().randomUUID()
  return uuid.slice(0, 8) + uuid.slice(-8)
}
