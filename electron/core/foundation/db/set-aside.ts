import { copyFileSync, existsSync, mkdirSync, mkdtempSync } from 'node:fs'
import { basename, join } from 'node:path'
import { moveEntry } from '#core/foundation/disk/move.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'

export const withLogs = (file: string): string[] =>
  ['', '-wal', '-shm', '-journal'].map((suffix) => file + suffix)

/** Keeps a database and its logs in a new folder, which it returns. Close this process's connections first. */
export function setAside(paths: Paths, file: string, now: number, how: 'move' | 'copy'): string | undefined {
  const parts = withLogs(file).filter((path) => existsSync(path))
  if (parts.length === 0) return undefined
  mkdirSync(paths.damaged, { recursive: true })
  const folder = mkdtempSync(join(paths.damaged, `${new Date(now).toISOString().slice(0, 10)}-`))
  for (const path of parts) (how === 'move' ? moveEntry : copyFileSync)(path, join(folder, basename(path)))
  return folder
}
