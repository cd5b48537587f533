// What the snapshots do not keep cannot be merged: bundled packages and very large files. An update swaps them whole.
import { constants, copyFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { entryAt, isReadable } from '#core/foundation/disk/locate.ts'
import { planCopy, runCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import type { EntryChange } from '#core/foundation/trees/diff.ts'
import { describeFile, treeHashOf, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { examine, lookAtRisks } from '#core/services/risks/look.ts'
import { seriousKeys } from '#core/services/risks/scan.ts'
import { newRisks } from '#core/features/pending/pending-change.ts'

const PACKAGES = /^.*?\/node_modules(?=\/|$)/

const packagesIn = ({ items }: CopyPlan): CopyPlan['items'] => items.filter(({ path }) => PACKAGES.test(path))

export const hasPackages = (copy: CopyPlan): boolean => packagesIn(copy).length > 0

/** Of every `node_modules` in the copy, or `undefined` if it has none. */
export function packagesHashOf(copy: CopyPlan): string | undefined {
  const files = packagesIn(copy).flatMap((item) =>
    item.kind === 'file' && item.path.split('/').every((name) => name === 'node_modules' || isContent(name))
      ? describeFile(item.path, item.from, statSync(item.from))
      : [],
  )
  return files.length > 0 ? treeHashOf(files) : undefined
}

/** Plans the swap, and returns the keys of the serious risks that it brings. */
export function replacePackages(draft: Draft, skill: SkillRow, copy: CopyPlan): string[] {
  const folders = Map.groupBy(packagesIn(copy), ({ path }) => PACKAGES.exec(path)?.[0] ?? '')
  for (const [folder, own] of folders) {
    const path = join(skill.path, folder)
    const inside = own.map((item) => ({ ...item, path: item.path.slice(folder.length) }))
    if (entryAt(path) && !draft.isVacant(path)) draft.trash(path, skill.id, { record: null })
    draft.place({ action: 'add', path, skill: skill.id }, (to) => runCopy({ items: inside, skipped: [] }, to))
  }
  draft.about(skill, { reread: true })
  const files = [...folders.keys()].map((folder) => folder.slice(1)).join(', ')
  draft.consent('consent.replacePackages', { skill: skill.id, files })

  const risksOf = (plan: CopyPlan) => examine({ items: packagesIn(plan), skipped: [] }).risks
  const risks = newRisks(skill, risksOf(planCopy(skill.path, null)), risksOf(copy))
  if (risks.length > 0) draft.looks.push(lookAtRisks(skill, risks))
  return seriousKeys(risks)
}

const isLarge = (entry: ManifestEntry | undefined): boolean => !!entry && 'hash' in entry && !entry.kept

/** The changes to files that are too large for the snapshots. */
export const largeAmong = (skill: SkillRow, changes: EntryChange[]): EntryChange[] =>
  changes.filter(
    ({ path, before, after }) =>
      [before, after].some(isLarge) &&
      !(after && 'link' in after) &&
      (before ? isReadable(join(skill.path, path)) : !entryAt(join(skill.path, path))),
  )

export function replaceLargeFiles(
  draft: Draft,
  skill: SkillRow,
  changes: EntryChange[],
  copy: CopyPlan,
): void {
  for (const { path: name, before, after } of changes) {
    const path = join(skill.path, name)
    const item = copy.items.find((each) => each.path === `/${name}`)
    if (before) draft.trash(path, skill.id, { record: null })
    if (after && item?.kind === 'file')
      draft.place({ action: 'add', path, skill: skill.id }, (to) =>
        copyFileSync(item.from, to, constants.COPYFILE_EXCL),
      )
  }
}
