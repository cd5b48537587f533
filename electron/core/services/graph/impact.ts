import { join } from 'node:path'
import { EDGE_KINDS, type Impact } from '#shared/model/graph.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside, isReadable, realPath } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { brokenFields, contractChanges, listed } from './contract-changes.ts'
import { contractOf, hasContract, type ReadFile } from './contract.ts'
import { entryTextOf, quoteOf, References } from './references.ts'

/** `before` and `after` are texts of SKILL.md. `files` are the others that change, by path; `null` is no text. */
export type SkillChange =
  | { before: string; after: string; files?: Map<string, { before: string | null; after: string | null }> }
  | 'removal'

const MAX_QUOTED = 5

export const filesOf =
  (skill: SkillRow): ReadFile =>
  (relative) => {
    const path = join(skill.path, relative)
    const bytes = isReadable(path) && isInside(realPath(path), realPath(skill.path)) && bytesIfAny(path)
    return bytes ? editableText(bytes) : null
  }

function changeOfContract(skill: SkillRow, change: SkillChange) {
  const onDisk = filesOf(skill)
  if (change === 'removal')
    return { changed: hasContract(contractOf(entryTextOf(skill), onDisk)), changes: [], broken: [] }
  const contractAt = (side: 'before' | 'after') =>
    contractOf(change[side], (path) => {
      const file = change.files?.get(path)
      return file ? file[side] : onDisk(path)
    })
  const [before, after] = [contractAt('before'), contractAt('after')]
  const changes = contractChanges(before, after)
  return { changed: changes.length > 0, changes, broken: brokenFields(before, after) }
}

function fieldsUsedIn(text: string, fields: string[]): string[] {
  const words = new Set(text.match(/\w+/g))
  return fields.filter((field) => (/^\w+$/.test(field) ? words.has(field) : text.includes(field)))
}

export function impactOf(
  ctx: Context,
  skill: SkillRow,
  change: SkillChange,
  references = new References(ctx),
): Impact {
  const { changed, changes, broken } = changeOfContract(skill, change)
  const dependents = references
    .to(skill)
    .map((reference) => ({
      id: reference.from.id,
      kind: reference.kind,
      quote: quoteOf(reference),
      fields: broken.length > 0 ? fieldsUsedIn(entryTextOf(reference.from), broken) : [],
    }))
    .sort(
      (a, b) => EDGE_KINDS.indexOf(a.kind) - EDGE_KINDS.indexOf(b.kind) || b.fields.length - a.fields.length,
    )
  return { dependents, contractChanged: changed, contractChanges: changes }
}

/** One plan may change a thousand skills, so they share one reading of the library. */
const referencesByDraft = new WeakMap<Draft, References>()

function referencesFor(draft: Draft): References {
  draft.readsEveryEntry = true
  const references = referencesByDraft.get(draft) ?? new References(draft.ctx)
  referencesByDraft.set(draft, references)
  return references
}

/** Says in the plan which remaining skills refer to one that is being removed. */
export function noticeRemoval(draft: Draft, skills: SkillRow[]): void {
  const leaving = new Set(skills.map(({ uid }) => uid))
  for (const skill of skills) {
    const ids = referencesFor(draft)
      .to(skill)
      .flatMap(({ from }) => (leaving.has(from.uid) ? [] : from.id))
    if (ids.length > 0)
      draft.notice('impact.removal', { skill: skill.id, count: ids.length, skills: listed(ids) })
  }
}

/** Says in the plan which skills a change touches, and whether it changes the output that they get. */
export function noticeImpact(draft: Draft, skill: SkillRow, change: SkillChange): void {
  if (change === 'removal') return noticeRemoval(draft, [skill])
  // Most files are neither run nor part of the contract, and saving one should not search the library.
  const changesScript = [...(change.files?.keys() ?? [])].some((path) => isScript(path, 0))
  if (change.before === change.after && !changesScript && !changeOfContract(skill, change).changed) return
  const { dependents, contractChanges: changes } = impactOf(draft.ctx, skill, change, referencesFor(draft))
  if (dependents.length === 0) return
  const who = { skill: skill.id, count: dependents.length, skills: listed(dependents.map(({ id }) => id)) }
  if (changes.length === 0) return draft.notice('notice.dependents', who)

  draft.notice('impact.contract', who)
  draft.notices.push(...changes)
  for (const { id, fields } of dependents.filter((each) => each.fields.length > 0).slice(0, MAX_QUOTED))
    draft.notice('impact.usesFields', { skill: id, fields: listed(fields) })
}

/** The same for a change of any files. SKILL.md is as on the disk, unless it is among them. */
export function noticeImpactOfFiles(
  draft: Draft,
  skill: SkillRow,
  changed: { path: string; before: string | null; after: string | null }[],
): void {
  if (changed.length === 0) return
  const files = new Map(changed.map((file) => [file.path, file]))
  const entry = files.get(skill.entry_file)
  const current = entryTextOf(skill)
  noticeImpact(draft, skill, { before: entry?.before ?? current, after: entry?.after ?? current, files })
}
