import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import { message } from '#shared/messages.ts'
import type { Risk } from '#shared/model/sources.ts'
import { hashOf, type Snapshots } from '#core/foundation/db/snapshots.ts'
import { isReadable } from '#core/foundation/disk/locate.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { keptBytes, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import { findRisks } from './find.ts'
import { isScript } from './scripts.ts'

/** Padding must not hide anything, so a script or a document that is too large to check is a finding itself. */
export function risksInFile(path: string, size: number, read: () => Buffer): Risk[] {
  if (size <= MAX_TEXT_BYTES) return findRisks(path, read())
  if (!isScript(path, 0) && !/\.md$/i.test(path)) return []
  const said = message('risk.tooLong', { megabytes: MAX_TEXT_BYTES / 1e6 })
  const key = hashOf(`${path}\n${size}`).slice(0, 16)
  return [{ key, rule: 'hidden-text', severity: 'serious', path, line: 1, excerpt: '', said }]
}

export const risksIn = (snapshots: Snapshots, manifest: ManifestEntry[]): Risk[] =>
  manifest.flatMap((entry) => {
    const bytes = keptBytes(snapshots, entry)
    return bytes ? risksInFile(entry.path, bytes.length, () => bytes) : []
  })

export function risksInFolder(folder: string): Risk[] {
  return surveyFolder(folder)
    .entries.filter(({ path, stats }) => stats.isFile() && isReadable(join(folder, path)))
    .flatMap(({ path, stats }) =>
      risksInFile(path, Number(stats.size), () => readFileSync(join(folder, path))),
    )
}

export const seriousKeys = (risks: Risk[]): string[] => [
  ...new Set(risks.filter(({ severity }) => severity === 'serious').map(({ key }) => key)),
]
