import type { FileDiff } from '#shared/model/plan.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { identityOf, type ManifestEntry } from './tree.ts'

const MAX_SHOWN_BYTES = 1_000_000

const shown = (bytes: Uint8Array | null): string | null =>
  bytes && bytes.length <= MAX_SHOWN_BYTES ? editableText(bytes) : null

const statusOf = (before: unknown, after: unknown): FileDiff['status'] =>
  before ? (after ? 'changed' : 'removed') : 'added'

export function diffOfBytes(path: string, before: Uint8Array | null, after: Uint8Array | null): FileDiff {
  return { path, status: statusOf(before, after), before: shown(before), after: shown(after) }
}

export interface EntryChange {
  path: string
  before: ManifestEntry | undefined
  after: ManifestEntry | undefined
}

export function changedEntries(from: ManifestEntry[], to: ManifestEntry[]): EntryChange[] {
  const [before, after] = [from, to].map((manifest) => new Map(manifest.map((entry) => [entry.path, entry])))
  return [...new Set([...from, ...to].map(({ path }) => path))]
    .sort()
    .map((path) => ({ path, before: before?.get(path), after: after?.get(path) }))
    .filter((each) => !each.before || !each.after || identityOf(each.before) !== identityOf(each.after))
}

export const isSameTree = (a: ManifestEntry[], b: ManifestEntry[]): boolean =>
  changedEntries(a, b).length === 0

export function diffOfEntries(snapshots: Snapshots, { path, before, after }: EntryChange): FileDiff {
  const textOf = (entry: ManifestEntry | undefined): string | null => {
    if (entry && 'link' in entry) return `→ ${entry.link}\n`
    return entry?.kept && !isSecretFile(path) ? shown(snapshots.get(entry.hash)) : null
  }
  return { path, status: statusOf(before, after), before: textOf(before), after: textOf(after) }
}
