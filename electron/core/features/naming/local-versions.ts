// A release writes its version into the skill. That is no edit of the user's, so it neither conflicts nor stops a lock.
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { withFrontMatterValue } from '#core/foundation/skill-text/set-field.ts'
import { isSameTree } from '#core/foundation/trees/diff.ts'
import { keptBytes, type Tree } from '#core/foundation/trees/tree.ts'
import { manifestAmong } from '#core/kernel/manifests/past-versions.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { snapshotText } from '#core/features/merging/card-list.ts'
import { editTexts } from './edit-tree.ts'
import { withManifestField } from './manifest-fields.ts'

/** A place where a skill says its version. */
interface Field {
  read: (tree: Tree) => string | undefined
  write: (tree: Tree, value: string) => Tree
}

function versionFields({ snapshots }: Context, skill: SkillRow): Field[] {
  const isEntry = ({ path }: { path: string }): boolean => path === skill.entry_file
  const fieldsOf = (tree: Tree) => readFrontMatter(snapshotText(snapshots, tree.find(isEntry)) ?? '').fields
  const inEntry = (field: string): Field => ({
    read: (tree) => fieldsOf(tree).get(field) ?? fieldsOf(tree).get('version'),
    write: (tree, value) =>
      editTexts(snapshots, tree, isEntry, (text) => withFrontMatterValue(text, field.split('.'), value)),
  })
  const bytesIn = (tree: Tree) => (file: string) =>
    keptBytes(
      snapshots,
      tree.find(({ path }) => path === file),
    )
  const inManifest = (file: string): Field => ({
    read: (tree) => manifestAmong(bytesIn(tree))?.version,
    write: (tree, value) =>
      withManifestField(snapshots, tree, file, { key: 'version', value, adds: true }) ?? tree,
  })
  const file = readManifest(skill.path)?.file
  return [inEntry('metadata.version'), inEntry('version'), ...(file ? [inManifest(file)] : [])]
}

/** A source's files as installed and as offered, with the version of the `current` ones. A new version of the source's own wins. */
export function withLocalVersion(
  ctx: Context,
  skill: SkillRow,
  current: Tree,
  installed: Tree,
  offered = installed,
): [base: Tree, theirs: Tree] {
  let [base, theirs] = [installed, offered]
  if (!ctx.db.get('SELECT 1 FROM sm_releases WHERE skill_uid = ?', skill.uid)) return [base, theirs]
  for (const { read, write } of versionFields(ctx, skill)) {
    const [ours, before, now] = [current, installed, offered].map((tree) => read(tree))
    // Writing changes nothing only where the files have this very field.
    if (ours === undefined || !isSameTree(write(current, ours), current)) continue
    base = write(base, ours)
    theirs = write(theirs, now === before ? ours : (now ?? ours))
  }
  return [base, theirs]
}
