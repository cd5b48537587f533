import { posix } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import { withPathsOf } from '#core/foundation/trees/merge.ts'
import { keptBytes, type Tree } from '#core/foundation/trees/tree.ts'
import { manifestAt } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { requireManaged } from '#core/kernel/skills/skills.ts'
import { servingCanary } from '#core/services/candidates/canary.ts'
import { rollBack } from '#core/features/editing/rollback.ts'
import { withOwnName } from '#core/features/naming/local-names.ts'
import { endCanary, stopServing } from '#core/features/trials/canary-end.ts'
import { listReleases } from './release.ts'
import { releaseTagged } from './versions.ts'

/**
 * A release that came by sync cannot have the files that stay on this machine, so they are kept. So is each
 * `.gitignore`, because one that ignores less would have them pushed.
 */
function withPrivateFiles(ctx: Context, skill: SkillRow, release: Tree, current: Tree): Tree {
  const secrets = new SkillSecrets(ctx, skill.path)
  const own = current.filter(
    ({ path }) =>
      posix.basename(path).toLowerCase() === '.gitignore' ||
      isSecretFile(path) ||
      (!release.some((each) => each.path === path) &&
        (secrets.isIgnored(path) || secrets.alarmsInFile(path).length > 0)),
  )
  return withPathsOf(release, current, (path) => own.some((each) => each.path === path))
}

/** The skill may have been renamed before it came here, so that no rename of this library says so. */
function underItsName(ctx: Context, skill: SkillRow, tag: string): Tree {
  const files = manifestAt(ctx, skill, tag)
  const { name } = parseSkill(keptBytes(ctx.snapshots, entryFileIn(files)), skill.name, skill.entry_file)
  return name === skill.name ? files : withOwnName(ctx, skill, files, skill.name)
}

export async function planRollbackToRelease(
  draft: Draft,
  input: ParsedInput<'releases.rollback'>,
): Promise<void> {
  const { ctx } = draft
  const skill = await refreshSkill(ctx, requireManaged(ctx, input.id))
  const { tag, iteration, received, author } = releaseTagged(listReleases(ctx, skill), skill.id, input.tag)
  draft.summary = message('op.rollbackToRelease', { skill: skill.id, tag })

  const canary = servingCanary(ctx, skill)
  if (canary?.state === 'running') endCanary(draft, canary, 'withdrawn')
  if (canary) {
    stopServing(draft, canary)
    draft.notice('canary.servesLive', { skill: skill.id })
  }

  // Nobody here has reviewed these files.
  if (iteration === null) draft.consent('consent.rollbackReceived', { skill: skill.id, tag, author })
  const files = received && ((now: Tree) => withPrivateFiles(ctx, skill, underItsName(ctx, skill, tag), now))
  rollBack(draft, skill, { iteration: iteration ?? 0, tag, exact: input.exact, files })
}
