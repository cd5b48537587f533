// These stand apart from the rest of each client, because only a locked project needs them.
import { pointer as codex } from './codex/pointer.ts'
import type { Pointer } from './common/pointer.ts'
import { pointer as cursor } from './cursor/pointer.ts'
import { pointer as openCode } from './opencode/pointer.ts'

/** By the client's id. */
export const POINTERS: ReadonlyMap<string, Pointer> = new Map([
  ['codex', codex],
  ['cursor', cursor],
  ['opencode', openCode],
])
