// A rename holds against versions that still have the old name: those of a skill's source, and its own earlier ones.
import { fold } from '#shared/fold.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { mayBeScript } from '#core/foundation/skill-text/script-needs.ts'
import { withFrontMatterValue } from '#core/foundation/skill-text/set-field.ts'
import { siblingsNamedIn } from '#core/foundation/skill-text/siblings.ts'
import { changedEntries, isSameTree } from '#core/foundation/trees/diff.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import type { ManifestEntry, Tree } from '#core/foundation/trees/tree.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { allRenames } from '#core/kernel/skills/former-names.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { snapshotText } from '#core/features/merging/card-list.ts'
import { editTexts } from './edit-tree.ts'
import { withManifestField } from './manifest-fields.ts'
import { withReferencesRenamed, type NameChange } from './references.ts'

export const mayRefer = ({ path }: ManifestEntry): boolean =>
  mayBeScript(path) || /\.(?:md|ya?ml|json|toml)$/i.test(path)

/** A file without front matter gets some, because a name travels only in SKILL.md. */
const withNameField = (text: string, name: string): string | undefined =>
  withFrontMatterValue(/^\s*---/.test(text) ? text : `---\n---\n${text}`, ['name'], name)

/** Sets the name in the front matter, and where the manifest and the test cases give one. */
export function withOwnName({ snapshots }: Context, skill: SkillRow, tree: Tree, name: string): Tree {
  const entry = entryFileIn(tree)?.path
  const named = editTexts(
    snapshots,
    tree,
    ({ path }) => path === entry || path === 'evals/evals.json',
    (text, path) =>
      path === entry
        ? withNameField(text, name)
        : text.replace(/("skill_name"\s*:\s*)"[^"\n]*"/, (_, key: string) => key + JSON.stringify(name)),
  )
  const file = readManifest(skill.path)?.file
  return (file && withManifestField(snapshots, named, file, { key: 'name', value: name })) || named
}

function withChange(ctx: Context, tree: Tree, change: NameChange, isOwn: boolean): Tree {
  const edit = (text: string, path: string) => withReferencesRenamed(text, path, change, isOwn).text
  return editTexts(ctx.snapshots, tree, mayRefer, edit)
}

/** The skill's own files, as renaming it would leave them. */
export const asRenamed = (ctx: Context, skill: SkillRow, tree: Tree, change: NameChange): Tree =>
  withOwnName(ctx, skill, withChange(ctx, tree, change, true), change.to)

/** Stands where a name does, and is in no text. */
const GAP = '\uFFFF'

const textsOf = ({ snapshots }: Context, tree: Tree) =>
  tree.filter(mayRefer).map((entry) => ({ path: entry.path, text: snapshotText(snapshots, entry) ?? '' }))

/** The entries of `tree` that `other` lacks, or has with other content. */
const differing = (tree: Tree, other: Tree): Tree =>
  changedEntries(other, tree).flatMap(({ after }) => after ?? [])

/** The name that `current` has in a line where `version` refers to a skill by one of the names `from`. */
function nameInPlaceOf(ctx: Context, from: string[], version: Tree, current: Tree): string | undefined {
  const now = textsOf(ctx, differing(current, version))
  for (const { path, text } of textsOf(ctx, differing(version, current))) {
    const lines = now.find((each) => each.path === path)?.text.split('\n') ?? []
    for (const gapped of withReferencesRenamed(text, path, { from, to: GAP }, false).text.split('\n')) {
      for (const line of gapped.includes(GAP) ? lines : []) {
        const name = /^[\p{L}\d-]+/u.exec(line.slice(gapped.indexOf(GAP)))?.[0]
        if (name && !from.includes(fold(name)) && gapped.replaceAll(GAP, name) === line) return name
      }
    }
  }
  return undefined
}

/** True if `version` has a path to the folder `name` beside the skill, and `current` never uses that name. */
function beginsToRefer(
  ctx: Context,
  change: NameChange,
  name: string,
  version: Tree,
  current: Tree,
): boolean {
  const hasPath = textsOf(ctx, differing(version, current)).some(({ path, text }) =>
    siblingsNamedIn(text, path.split('/').length - 1).includes(name),
  )
  return hasPath && isSameTree(withChange(ctx, current, change, false), current)
}

/** Versions of the skill, oldest first, with the edits that renames have made to its `current` files. */
export function withLocalNames<Versions extends [Tree, ...Tree[]]>(
  ctx: Context,
  skill: SkillRow,
  current: Tree,
  versions: Versions,
): Versions {
  let trees: Tree[] = versions
  const renames = allRenames(ctx)
  for (const [index, { skill_uid: uid, referrers, id, link_name, name }] of renames.entries()) {
    const from = [id, link_name, name].map(fold)
    if (uid === skill.uid) {
      const own = (tree: Tree): Tree => withChange(ctx, tree, { from, to: skill.link_name }, true)
      trees = trees.map((tree) => withOwnName(ctx, skill, own(tree), skill.name))
      continue
    }
    const [oldest = [], newest = oldest] = [trees[0], trees.at(-1)]
    const renamed = skillByUid(ctx, uid)
    const later = [
      ...renames.slice(index + 1).filter((each) => each.skill_uid === uid),
      ...(renamed ? [renamed] : []),
    ]
    const next = later[0]?.link_name
    const inUse = (): string | undefined => nameInPlaceOf(ctx, from, oldest, current)
    // Nothing records the last name of a skill that has been removed, or an edit that a sync brought.
    const to = next ?? inUse()
    if (!to) continue
    const change = { from, to }
    const isKin = !!skill.source_url && renamed?.source_url === skill.source_url
    const refers =
      parseList(referrers).includes(skill.uid) ||
      (renamed && later.map((each): string | undefined => each.link_name).includes(inUse())) ||
      (isKin && beginsToRefer(ctx, change, link_name, newest, current))
    if (refers) trees = trees.map((tree) => withChange(ctx, tree, change, false))
  }
  return trees as Versions
}
