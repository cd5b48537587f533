import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { realPath } from './locate.ts'
import type { Environment } from './paths.ts'
import { remove } from './remove.ts'

export const newTempFolder = (env: Environment): string =>
  realPath(mkdtempSync(join(env.TMPDIR || tmpdir(), 'run-')))

/** Runs `work` in the folder, and then removes the folder. */
export async function removingAfter<T>(folder: string, work: (folder: string) => Promise<T>): Promise<T> {
  try {
    return await work(folder)
  } finally {
    remove(folder)
  }
}
