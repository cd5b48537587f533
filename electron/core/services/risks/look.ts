import type { Risk, SkillLook } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { estimateTokens, type SkillDocument } from '#core/foundation/skill-text/document.ts'
import { fileOf, type CopyPlan } from '#core/foundation/trees/copy.ts'
import type { ManifestEntry } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { termsOf } from '#core/kernel/reading/terms.ts'
import { nearestToOutsiders } from '#core/services/ranking/neighbours.ts'
import { risksInFile } from './scan.ts'
import { isScript } from './scripts.ts'

const MAX_SHOWN_WITHOUT_RISKS = 25
/** Below this, two skills merely share a field. */
const MIN_SIMILARITY = 0.3

export function lookOf(
  skill: string,
  { description, body }: Pick<SkillDocument, 'description' | 'body'>,
  files: SkillLook['files'],
  risks: Risk[],
): SkillLook {
  const listingTokens = estimateTokens(`- ${skill}: ${description}\n`)
  return { skill, description, files, listingTokens, bodyTokens: estimateTokens(body), overlap: null, risks }
}

/** The findings alone, for a skill that is in the library already. */
export const lookAtRisks = ({ id, description }: SkillRow, risks: Risk[]): SkillLook =>
  lookOf(id, { description, body: '' }, [], risks)

export const filesAmong = (snapshots: Snapshots, entries: ManifestEntry[]): SkillLook['files'] =>
  entries.flatMap((entry) =>
    'hash' in entry && entry.kept
      ? { path: entry.path, size: snapshots.get(entry.hash).length, script: isScript(entry.path, entry.mode) }
      : [],
  )

/** The files that a copy will have, and their risks. Bundled dependencies count too: a script can run them. */
export function examine({ items }: CopyPlan): { files: SkillLook['files']; risks: Risk[] } {
  const files: SkillLook['files'] = []
  const risks: Risk[] = []
  for (const item of items) {
    if (item.kind === 'added') {
      const [path, { bytes }] = [item.path.slice(1), item]
      files.push({ path, size: bytes.length, script: isScript(path, item.mode ?? 0) })
      risks.push(...risksInFile(path, bytes.length, () => bytes))
    }
    if (item.kind !== 'file' || item.path.includes('/.git/')) continue
    const { size, mode, read } = fileOf(item)
    const path = item.path.slice(1)
    files.push({ path, size, script: isScript(path, mode) })
    risks.push(...risksInFile(path, size, read))
  }
  return { files, risks }
}

async function overlapsOf(ctx: Context, documents: SkillDocument[]): Promise<SkillLook['overlap'][]> {
  const library = ctx.db.all<{ id: string; terms: Uint8Array }>(
    "SELECT id, terms FROM sm_skills JOIN sm_terms ON skill_uid = uid WHERE NOT missing AND kind != 'builtin' ORDER BY id",
  )
  if (library.length === 0) return []
  const vectors = [...library.map(({ terms }) => terms), ...documents.map(termsOf)]
  const nearest = await nearestToOutsiders(vectors, library.length, ctx.job)
  return nearest.map(({ index, similarity }) => {
    const id = library[index]?.id
    return id !== undefined && similarity >= MIN_SIMILARITY ? { id, similarity } : null
  })
}

export interface Arrival extends ReturnType<typeof examine> {
  id: string
  document: SkillDocument
}

/** Shows every arrival that has a risk, and the first few of the others. */
export async function showArrivals(draft: Draft, arrivals: Arrival[]): Promise<void> {
  const shown = arrivals.filter(({ risks }, index) => index < MAX_SHOWN_WITHOUT_RISKS || risks.length > 0)
  const overlaps = await overlapsOf(
    draft.ctx,
    shown.map(({ document }) => document),
  )
  for (const [index, { id, document, files, risks }] of shown.entries()) {
    const overlap = overlaps[index] ?? null
    // A replacement is bound to resemble the skill that it replaces.
    draft.looks.push({ ...lookOf(id, document, files, risks), overlap: overlap?.id === id ? null : overlap })
  }
}
