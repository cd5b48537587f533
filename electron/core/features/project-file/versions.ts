// Hooks cannot parse YAML, so what they need to know of each pinned copy is read here and kept.
import { join } from 'node:path'
import { hasManualOnlyFile } from '#core/foundation/clients/skill-rules.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow } from '#core/foundation/db/rows.ts'
import { peekFolder, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { ENTRY_FILE, entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { manifestStampIn } from '#core/kernel/manifests/keeping.ts'
import { pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { pinnedVersions, storePinnedVersions, type PinnedVersion } from '#core/kernel/tools/pinned-copies.ts'

async function versionAt(
  folder: string,
  known: PinnedVersion | undefined,
): Promise<PinnedVersion | undefined> {
  const file = entryAmong(folder, peekFolder(folder)) ?? ENTRY_FILE
  const [entry, manifestStamp] = [targetAt(join(folder, file)), manifestStampIn(folder)]
  const stamp = entry && `${stampOf(entry)} ${manifestStamp}`
  // A copy that has been deleted stays known, so that a call to it says what is wrong.
  if (!stamp || stamp === known?.stamp) return known
  const { parseSkill } = await import('#core/foundation/skill-text/document.ts')
  const { description, manualOnly } = parseSkill(bytesIfAny(join(folder, file)) ?? null, '', file)
  const read = manifestStamp
    ? (await import('#core/kernel/manifests/read.ts')).readManifest(folder)
    : undefined
  const isHiddenByFile = hasManualOnlyFile((path) => textIfAny(join(folder, path)))
  return { stamp, description, manualOnly: manualOnly || isHiddenByFile, manifest: read?.manifest ?? null }
}

/** Call under the lock. */
export async function readPinnedVersions(ctx: Context): Promise<void> {
  const [known, versions] = [pinnedVersions(ctx), new Map<string, PinnedVersion>()]
  for (const placement of ctx.db.all<PlacementRow>(
    'SELECT * FROM sm_placements WHERE pinned ORDER BY dir, name',
  )) {
    const path = pathOfPlacement(placement)
    const version = await versionAt(path, known.get(path))
    if (version) versions.set(path, version)
  }
  storePinnedVersions(ctx, versions)
}
