import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { zipSync, type Zippable } from 'fflate'
import { Refusal } from '#shared/errors.ts'
import type { Item } from './contents.ts'

/** A zip without the 64-bit extension counts its entries in two bytes, and ours is built in memory. */
const MAX_ZIP_ENTRIES = 65_000
const MAX_ZIP_MEGABYTES = 1000

const UNIX = 3
const [FILE_TYPE, FOLDER_TYPE, DOS_FOLDER] = [0o100_000, 0o40_000, 0x10]

export function assertFitsInZip(items: Item[]): void {
  const bytes = items.reduce((sum, item) => sum + (item.kind === 'file' ? item.size : 0), 0)
  if (items.length > MAX_ZIP_ENTRIES || bytes > MAX_ZIP_MEGABYTES * 1e6)
    throw new Refusal('export.tooLarge', { files: MAX_ZIP_ENTRIES, megabytes: MAX_ZIP_MEGABYTES })
}

function zipEntryOf(item: Item): [string, Zippable[string]] {
  if (item.kind === 'folder')
    return [
      `${item.path}/`,
      [new Uint8Array(), { attrs: ((FOLDER_TYPE | 0o755) << 16) | DOS_FOLDER, level: 0 }],
    ]
  const bytes = item.text ? Buffer.from(item.text) : readFileSync(item.from)
  return [item.path, [bytes, { attrs: (FILE_TYPE | item.mode) << 16 }]]
}

export function writeZip(items: Item[], to: string): void {
  // A zip stores local time, so a fixed local time gives the same bytes in every time zone.
  const mtime = new Date(2000, 0, 1, 12)
  writeFileSync(to, zipSync(Object.fromEntries(items.map(zipEntryOf)), { os: UNIX, mtime }))
}

/** Skills go under `skills/`, where the `skills` CLI looks, which leaves the top free for a README. */
export function writeFolder(items: Item[], to: string): void {
  for (const item of items) {
    const path = join(to, 'skills', item.path)
    if (item.kind === 'folder') mkdirSync(path, { recursive: true })
    else {
      if (item.text) writeFileSync(path, item.text)
      else copyFileSync(item.from, path)
      chmodSync(path, item.mode)
    }
  }
}
