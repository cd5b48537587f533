import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { findPreset } from '#core/features/targets/resolve-presets.ts'
import type { RemoteLibrary } from './format.ts'
import { syncedPresets, type Share } from './state.ts'

export interface Choice {
  share: Share
  /** The presets that were named just now: by uid, the name as it was given. One that is not here yet gets that uid. */
  named: Map<string, string>
}

function uidOfPreset(draft: Draft, remote: string, library: RemoteLibrary, name: string): string {
  const own = findPreset(draft.ctx, name)
  if (own?.top) draft.notice('notice.syncTopStays', { preset: name })
  if (own) return own.uid
  const [id] = library.presets.entries().find(([, theirs]) => fold(theirs.name) === fold(name)) ?? []
  const row = syncedPresets(draft.ctx, remote).find((each) => fold(each.name) === fold(id ?? name))
  if (!row && !id) throw new Refusal('error.noSuchPreset', { preset: name })
  return row?.preset_uid ?? newUid()
}

/** What to share from now on. `before` is what was chosen for this very remote: a choice never follows to another. */
export function chooseShare(
  draft: Draft,
  { remote, library }: { remote: string; library: RemoteLibrary },
  given: ParsedInput<'sync.run'>['share'],
  before: Share,
): Choice {
  if (!given) return { share: before, named: new Map() }
  if ('all' in given) return { share: { all: true, chosen: true }, named: new Map() }
  const named = new Map(given.presets.map((name) => [uidOfPreset(draft, remote, library, name), name]))
  return { share: named.size > 0 ? { uids: [...named.keys()] } : null, named }
}

export function isWider(share: Share, before: Share): boolean {
  if (share === null || share === before || (before && 'all' in before && before.chosen)) return false
  const shared = before && 'uids' in before ? before.uids : []
  return 'all' in share || share.uids.some((uid) => !shared.includes(uid))
}
