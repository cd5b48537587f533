import type { Manifest } from '#shared/model/runnable.ts'
import type { SkillRow, TrustRow } from '#core/foundation/db/rows.ts'
import type { EntryChange } from '#core/foundation/trees/diff.ts'
import { loadManifest, storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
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
): TrustRow | undefined {
  const { ctx } = draft
  const rows = ctx.db.all<TrustRow>('SELECT * FROM sm_trust WHERE skill_uid = ?', skill.uid)
  const trusted = rows.length > 0 && changes.length > 0 && trustedCode(ctx, skill, skill.path)
  const row = trusted && rows.find(({ code_hash }) => code_hash === trusted.hash)
  if (!row) return undefined
  const edited = new Map(changes.map(({ path, after }) => [path, after]))
  const before = loadManifest(ctx, row.files).filter((entry) => 'hash' in entry)
  const manifest = readManifest(skill.path)?.file
  if (before.some(({ path }) => edited.has(path) && path !== manifest && !/\.md$/i.test(path))) {
    draft.notice('rename.trustEnds', { skill: skill.id })
    return undefined
  }
  const files = before.map((entry) => {
    const after = edited.get(entry.path)
    return after && 'hash' in after ? { ...entry, hash: after.hash } : entry
  })
  const { executor } = trusted.manifest
  const config = executor.config && { ...executor.config, ...fields }
  const carried = {
    ...row,
    code_hash: hashOfCode(files),
    manifest: JSON.stringify({ ...trusted.manifest, ...fields, executor: { ...executor, config } }),
    files: storeManifest(ctx, files),
  }
  draft.put('sm_trust', carried)
  return carried
}
