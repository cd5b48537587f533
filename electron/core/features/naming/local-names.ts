// A rename holds against versions that still have the old name: those of a skill's source, and its own earlier ones.
import { fold } from '#shared/fold.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { mayBeScript } from '#core/foundation/skill-text/script-needs.ts'
import { withFrontMatterValue, withYamlValue } from '#core/foundation/skill-text/set-field.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import type { ManifestEntry, Tree } from '#core/foundation/trees/tree.ts'
import { MANIFEST_FILE } from '#core/kernel/manifests/stored.ts'
import { allRenames } from '#core/kernel/skills/former-names.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { editTexts } from './edit-tree.ts'
import { withReferencesRenamed } from './references.ts'

export const mayRefer = ({ path }: ManifestEntry): boolean =>
  mayBeScript(path) || /\.(?:md|ya?ml|json|toml)$/i.test(path)

/** Another program's manifest.yaml names something else. */
export const isRunnable = ({ db }: Context, uid: string): boolean =>
  db.get('SELECT 1 FROM sm_manifests WHERE skill_uid = ?', uid) !== undefined

/** Sets the name in the front matter, and where the manifest and the test cases give one. */
export function withOwnName(snapshots: Snapshots, tree: Tree, name: string, hasManifest: boolean): Tree {
  const entry = entryFileIn(tree)?.path
  const paths = [entry, 'evals/evals.json', hasManifest && MANIFEST_FILE]
  return editTexts(
    snapshots,
    tree,
    ({ path }) => paths.includes(path),
    (text, path) => {
      if (path === entry) return withFrontMatterValue(text, ['name'], name)
      if (path !== MANIFEST_FILE)
        return text.replace(/("skill_name"\s*:\s*)"[^"\n]*"/, `$1${JSON.stringify(name)}`)
      return /^(?:\{.*?| *")?name"? *:/m.test(text) ? withYamlValue(text, ['name'], name) : undefined
    },
  )
}

/** A version of the skill, with the edits that renames have made to the skill here. */
export function withLocalNames(ctx: Context, skill: SkillRow, version: Tree): Tree {
  let tree = version
  for (const { skill_uid: uid, referrers, id, link_name, name } of allRenames(ctx)) {
    const isOwn = uid === skill.uid
    const renamed = isOwn ? skill : parseList(referrers).includes(skill.uid) && skillByUid(ctx, uid)
    if (!renamed) continue
    const change = { from: [id, link_name, name].map(fold), to: renamed.link_name }
    const edit = (text: string, path: string) => withReferencesRenamed(text, path, change, isOwn).text
    tree = editTexts(ctx.snapshots, tree, mayRefer, edit)
    if (isOwn) tree = withOwnName(ctx.snapshots, tree, skill.name, isRunnable(ctx, uid))
  }
  return tree
}
