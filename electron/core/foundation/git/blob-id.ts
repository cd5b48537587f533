import { nodeCrypto } from '#core/foundation/base/crypto.ts'

/** Git's id of a file with these bytes. */
export const blobIdOf = (bytes: Buffer): string =>
  nodeCrypto().hash('sha1', Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]))

/** A file may have been checked out with Windows line endings. */
export const formsOf = (bytes: Buffer | null | undefined): Buffer[] =>
  bytes ? [bytes, Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')] : []
