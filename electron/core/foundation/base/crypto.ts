import type * as NodeCrypto from 'node:crypto'

let loaded: typeof NodeCrypto | undefined

/** It takes long to load, and hooks and commands that find nothing changed need no hash. */
export const nodeCrypto = (): typeof NodeCrypto => (loaded ??= process.getBuiltinModule('node:crypto'))
