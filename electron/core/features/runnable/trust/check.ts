import { resolve } from 'node:path'
import type { Manifest, Runnable } from '#shared/model/runnable.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import type { TrustRow } from '#core/foundation/db/rows.ts'
import { isInside, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { commandsOf } from '#core/kernel/manifests/stored.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { codeHashOf } from './code.ts'

/** The file that a word of a command names, if it is one that can run. */
export function scriptNamed(folder: string, word: string): string | undefined {
  const file = resolve(folder, word)
  const stats = targetAt(file)
  return stats?.isFile() && isScript(word, stats.mode) ? file : undefined
}

/** The scripts that the commands name outside the folder, each with its stamp. */
export function outsideScripts(folder: string, manifest: Manifest): [string, string][] {
  return commandsOf(manifest)
    .flat()
    .flatMap((word) => {
      const file = scriptNamed(folder, word)
      const stats = file && !isInside(file, resolve(folder)) && targetAt(file)
      return stats ? [[word, stampOf(stats)] as [string, string]] : []
    })
}

/** The manifest comes from the trust itself, so that trusted code never runs with another version's settings. */
export function trustedCode(
  ctx: LightContext,
  { uid }: { uid: string },
  folder: string,
): { hash: string; manifest: Manifest; at: number } | undefined {
  const hash = codeHashOf(ctx, folder)
  const row = ctx.db.get<TrustRow>('SELECT * FROM sm_trust WHERE skill_uid = ? AND code_hash = ?', uid, hash)
  if (!row) return undefined
  const manifest = JSON.parse(row.manifest) as Manifest
  return row.outside === JSON.stringify(outsideScripts(folder, manifest))
    ? { hash, manifest, at: row.at }
    : undefined
}

export function trustOf(ctx: LightContext, skill: { uid: string }, folder: string): Runnable['trust'] {
  if (!ctx.db.get('SELECT 1 FROM sm_trust WHERE skill_uid = ?', skill.uid)) return 'untrusted'
  return trustedCode(ctx, skill, folder) ? 'trusted' : 'changed'
}
