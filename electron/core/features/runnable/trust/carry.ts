import type { Manifest } from '#shared/model/runnable.ts'
import type { SkillRow, TrustRow } from '#core/foundation/db/rows.ts'
import type { EntryChange } from '#core/foundation/trees/diff.ts'
import { loadManifest, storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { MANIFEST_FILE } from '#core/kernel/manifests/stored.ts'
import { trustedCode } from './check.ts'
import { hashOfCode } from './code.ts'

/**
 * Keeps trusted code trusted through our own edits of names or versions, unless they reach a script.
 * `fields` are what the edits change in the manifest. Never pass it changes that someone else wrote.
 */
export function carryTrust(
  draft: Draft,
  skill: SkillRow,
  changes: EntryChange[],
  fields: Partial<Pick<Manifest, 'name' | 'version'>> = {},
): void {
  const { ctx } = draft
  const rows = ctx.db.all<TrustRow>('SELECT * FROM sm_trust WHERE skill_uid = ?', skill.uid)
  const trusted = rows.length > 0 && changes.length > 0 && trustedCode(ctx, skill, skill.path)
  const row = trusted && rows.find(({ code_hash }) => code_hash === trusted.hash)
  if (!row) return
  const edited = new Map(changes.map(({ path, after }) => [path, after]))
  const before = loadManifest(ctx, row.files).filter((entry) => 'hash' in entry)
  if (before.some(({ path }) => edited.has(path) && path !== MANIFEST_FILE && !/\.md$/i.test(path)))
    return draft.notice('rename.trustEnds', { skill: skill.id })
  const files = before.map((entry) => {
    const after = edited.get(entry.path)
    return after && 'hash' in after ? { ...entry, hash: after.hash } : entry
  })
  draft.put('sm_trust', {
    ...row,
    code_hash: hashOfCode(files),
    manifest: JSON.stringify({ ...trusted.manifest, ...fields }),
    files: storeManifest(ctx, files),
  })
}
