// A rename holds against versions that still have the old name: those of a skill's source, and its own earlier ones.
import { fold } from '#shared/fold.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { mayBeScript } from '#core/foundation/skill-text/script-needs.ts'
import { withFrontMatterValue } from '#core/foundation/skill-text/set-field.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import type { ManifestEntry, Tree } from '#core/foundation/trees/tree.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { allRenames } from '#core/kernel/skills/former-names.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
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

/** A version of the skill, with the edits that renames have made to the skill here. */
export function withLocalNames(ctx: Context, skill: SkillRow, version: Tree): Tree {
  let tree = version
  for (const { skill_uid: uid, referrers, id, link_name, name } of allRenames(ctx)) {
    const isOwn = uid === skill.uid
    const renamed = isOwn ? skill : parseList(referrers).includes(skill.uid) && skillByUid(ctx, uid)
    if (!renamed) continue
    const change = { from: [id, link_name, name].map(fold), to: renamed.link_name }
    tree = withChange(ctx, tree, change, isOwn)
    if (isOwn) tree = withOwnName(ctx, skill, tree, skill.name)
  }
  return tree
}
