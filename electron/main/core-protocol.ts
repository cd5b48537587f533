import type { Reply, Requests, ShellEvent } from '#shared/ipc.ts'

export type ToCore =
  | ({ kind: 'call' } & Requests['call']['input'])
  | { kind: 'outdated'; id: string; calls: string[] }
  | { kind: 'cancel'; id: string }
  | { kind: 'focus'; skill: string | null }
  | { kind: 'keys'; keys: Record<string, string | undefined> }
  | { kind: 'sweep' }
  | { kind: 'stop' }

export type FromCore = { kind: 'reply'; id: string; reply: Reply } | Exclude<ShellEvent, { kind: 'action' }>
