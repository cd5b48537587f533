// A release says its version in the skill's own files, so that it still does wherever they are copied.
import { join, relative } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow, TrustRow } from '#core/foundation/db/rows.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { withFrontMatterValue } from '#core/foundation/skill-text/set-field.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { entryPathOf } from '#core/kernel/skills/skills.ts'
import { Folders } from '#core/features/lint/folders.ts'
import { isAboutLoading, severityOf } from '#core/features/lint/rules.ts'
import { readPages } from '#core/features/lint/skill.ts'
import { snapshotText } from '#core/features/merging/card-list.ts'
import { acceptTree, currentTree } from '#core/features/merging/write-tree.ts'
import { editTexts } from '#core/features/naming/edit-tree.ts'
import { withManifestField } from '#core/features/naming/manifest-fields.ts'
import { carryTrust } from '#core/features/runnable/trust/carry.ts'
import { compareTags, isVersionTag } from './versions.ts'

/** The skill's files as the release leaves them. */
export interface Stamped {
  tree: Tree
  changesFiles: boolean
  /** Its trust, if that had to follow the new version. */
  trust: TrustRow | undefined
}

export function assertLoadable(skill: SkillRow): void {
  const subject = { path: skill.path, entryFile: skill.entry_file, linkName: skill.link_name, skill }
  const [entry] = readPages(subject, new Folders())
  const fault = entry?.faults.find((each) => severityOf(each.rule) === 'error' && isAboutLoading(each))
  if (!entry || !fault) return
  const path = relative(skill.path, entry.path)
  throw new Refusal('release.unloadable', { skill: skill.id, path, line: fault.line, cause: fault.said })
}

function isSameVersion(written: string | undefined, tag: string): boolean {
  const asTag = written?.replace(/^v?/i, 'v')
  return asTag !== undefined && isVersionTag(asTag) && compareTags(asTag, tag) === 0
}

/** The specification has it under `metadata`. Many skills have one at the top too, which must not disagree. */
function withVersion(text: string, tag: string, version: string): string | undefined {
  const { fields } = readFrontMatter(text)
  let edited: string | undefined = text
  for (const field of ['metadata.version', ...(fields.has('version') ? ['version'] : [])])
    if (!isSameVersion(fields.get(field), tag))
      edited &&= withFrontMatterValue(edited, field.split('.'), version)
  return edited
}

function stampEntry({ snapshots }: Context, skill: SkillRow, tree: Tree, tag: string, version: string): Tree {
  const isEntry = ({ path }: { path: string }): boolean => path === skill.entry_file
  const stamped = editTexts(snapshots, tree, isEntry, (text) => withVersion(text, tag, version))
  const { fields, findings } = readFrontMatter(snapshotText(snapshots, stamped.find(isEntry)) ?? '')
  if (findings.length > 0 || !isSameVersion(fields.get('metadata.version'), tag))
    throw new Refusal('release.versionUnwritable', { path: entryPathOf(skill) })
  return stamped
}

/** Asking for the release is the consent to this edit, which changes nothing that an agent follows. */
export function stampVersion(draft: Draft, skill: SkillRow, tag: string): Stamped {
  const { ctx } = draft
  const version = tag.replace(/^v/i, '')
  const current = currentTree(ctx, skill)
  let tree = stampEntry(ctx, skill, current, tag, version)
  const { file, manifest } = readManifest(skill.path) ?? {}
  const setsManifest = file && manifest && !isSameVersion(manifest.version, tag)
  if (setsManifest) {
    const stamped = withManifestField(ctx.snapshots, tree, file, {
      key: 'version',
      value: version,
      adds: true,
    })
    if (!stamped) throw new Refusal('release.versionUnwritable', { path: join(skill.path, file) })
    tree = stamped
  }
  // A version breaks no dependent, and the plan shows one diff for the whole release.
  const [said, shown] = [draft.notices.length, draft.diffs.length]
  const changes = acceptTree(draft, skill, current, tree)
  draft.notices.length = said
  draft.diffs.length = shown
  if (changes.length > 0)
    draft.notice('release.setsVersion', { version, files: changes.map(({ path }) => path).join(', ') })
  const trust = carryTrust(draft, skill, changes, setsManifest ? { version } : {})
  return { tree, changesFiles: changes.length > 0, trust }
}
