// What a browser and `skills-manager serve` say to each other.
import type { Failure } from './errors.ts'
import type { HostRequests, ShellEvent } from './ipc.ts'
import type { Language } from './messages.ts'
import type { Progress } from './model/app.ts'

/** The most that one message or one dropped file may hold. */
export const MAX_REQUEST_BYTES = 64_000_000

/** A page cannot set a WebSocket's headers, so it offers two subprotocols: this one and the secret. */
export const PROTOCOL = 'skills-manager'

export const ROUTES = { socket: '/socket', proof: '/proof', dropped: '/dropped' } as const

export const isArchiveName = (name: string): boolean => /\.(?:zip|skill)$/i.test(name)

export interface FolderListing {
  /** The typed path in full, and what is there. */
  path: string
  found: 'folder' | 'file' | null
  separator: string
  /** What to type to reach the folder above, unless this is the top. */
  up: string | null
  /** What the last folder in the path holds, if it matches the rest. `typed` is the text that leads to each. */
  entries: { name: string; typed: string; isFolder: boolean }[]
  /** How many entries were left out. */
  more: number
}

export interface ServerRequests extends HostRequests {
  listFolder: { input: { typed: string; archives: boolean }; result: FolderListing }
  /** The tab has come to the front. */
  sweep: { input: null; result: void }
  setLanguage: { input: Language; result: void }
}

export type FromServer =
  | { kind: 'hello'; port: number }
  | { kind: 'reply'; id: number; result: unknown }
  | { kind: 'failed'; id: number; failure: Failure }
  /** Another tab has changed a draft. */
  | ({ kind: 'draft' } & HostRequests['keepDraft']['input'])
  /** A job whose tab was closed or reloaded, for any tab to show and stop. `null` is its end. */
  | { kind: 'leftJob'; id: string; progress: Progress | null }
  | ShellEvent
