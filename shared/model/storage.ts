import type { Message } from '../messages.ts'

/** These can be made again, or have a newer copy. */
export const SPARE_PARTS = ['caches', 'clones', 'backups'] as const
/** These may hold the only copy of something. */
export const PRECIOUS_PARTS = ['snapshots', 'trash', 'tests', 'damaged'] as const
export const CLEANABLE_PARTS = [...SPARE_PARTS, ...PRECIOUS_PARTS] as const
export type CleanablePart = (typeof CLEANABLE_PARTS)[number]
type StoragePart = CleanablePart | 'database' | 'model' | 'other'

export const DEFAULT_DAYS_KEPT = 30
export const MAX_DAYS_KEPT = 36_500

export interface StorageUsage {
  parts: { part: StoragePart; bytes: number }[]
  bytes: number
  lastBackup: number | null
}

/** What a restore did and what it could not bring back, until a person dismisses it. */
export interface Recovery {
  at: number
  said: Message[]
}

export interface Cleanup {
  /** Only `applied` deleted anything. */
  status: 'applied' | 'unchanged' | 'preview' | 'needs-consent'
  /** Those that have something to delete. Snapshots have no `paths`: they are in one file. */
  parts: { part: CleanablePart; bytes: number; paths: string[] }[]
  bytes: number
  /** The only copies that go. If there are any, `confirm` is not enough without `forGood`. */
  losses: Message[]
  /** The operations that can be undone now, and cannot afterwards. */
  endsUndo: { operation: number; summary: Message }[]
  digest: string
}

export function formatBytes(bytes: number, language = 'en'): string {
  const units = ['kilobyte', 'megabyte', 'gigabyte']
  const step = bytes < 1e6 ? 0 : bytes < 1e9 ? 1 : 2
  const format = new Intl.NumberFormat(language, {
    style: 'unit',
    unit: units[step],
    maximumFractionDigits: 1,
  })
  return format.format(Math.ceil((bytes * 10) / 1000 ** (step + 1)) / 10)
}
