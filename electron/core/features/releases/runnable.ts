// What a manifest adds to a release: an interface and a canary.
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Release, ReleaseOffer } from '#shared/model/releases.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { keptBytes, treeHashOf } from '#core/foundation/trees/tree.ts'
import { latestIteration, listIterations, manifestAt } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { sameInterface } from '#core/kernel/manifests/interface.ts'
import { manifestAmong } from '#core/kernel/manifests/past-versions.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { CANARIES, releaseOf, servingCanary, type CanaryTrial } from '#core/services/candidates/canary.ts'
import { stopServing } from '#core/features/trials/canary-end.ts'
import { canarySides, canaryTerms, startCanary, type Sides } from '#core/features/trials/canary-start.ts'
import type { Stamped } from './stamp.ts'

function manifestOf(ctx: Context, skill: SkillRow, { tag }: Release): Manifest | null {
  const entries = manifestAt(ctx, skill, tag)
  return manifestAmong((path) =>
    keptBytes(
      ctx.snapshots,
      entries.find((each) => each.path === path),
    ),
  )
}

/** One `schema_version` means one interface, also when a version goes back to an earlier number. */
function assertSchemaVersion(ctx: Context, skill: SkillRow, releases: Release[], next: Manifest): void {
  const { schema_version: schema } = next
  const earlier = releases.map((release) => ({ old: release.tag, manifest: manifestOf(ctx, skill, release) }))
  const namesake = earlier.findLast(({ manifest }) => manifest?.schema_version === schema)
  if (!namesake?.manifest || sameInterface(namesake.manifest, next)) return
  const highest = Math.max(...earlier.map(({ manifest }) => manifest?.schema_version ?? 0))
  throw new Refusal('error.schemaVersion', { skill: skill.id, old: namesake.old, schema, next: highest + 1 })
}

/** The release that callers last had: not one that was withdrawn or rolled back from. */
function releaseInService(ctx: Context, skill: SkillRow, releases: Release[]): Release | undefined {
  const withdrawn = ctx.db
    .all<CanaryTrial>(`${CANARIES} WHERE skill_uid = ? AND state = 'withdrawn'`, skill.uid)
    .map((canary) => releaseOf(canary, 'candidate').tag)
  for (const { iteration, summary } of listIterations(ctx, skill.uid).reverse()) {
    const restored = summary.code === 'op.rollbackToRelease' && summary.params.tag
    const found =
      releases.findLast((release) => release.iteration === iteration && !withdrawn.includes(release.tag)) ??
      releases.find(({ tag }) => tag === restored)
    if (found) return found
  }
  return undefined
}

function sidesFor(ctx: Context, skill: SkillRow, releases: Release[], tag: string): Sides | Message | null {
  const previous = releaseInService(ctx, skill, releases)
  if (!previous || !manifestOf(ctx, skill, previous)) return null
  const iteration = latestIteration(ctx, skill.uid)?.iteration ?? 0
  return canarySides(ctx, skill, { tag, iteration }, previous)
}

export function canaryOffer(ctx: Context, skill: SkillRow, releases: Release[]): ReleaseOffer {
  const version = readManifest(skill.path)?.manifest?.version ?? null
  const sides = version === null ? null : sidesFor(ctx, skill, releases, version)
  if (!sides) return { version, canary: null }
  const canary =
    'code' in sides ? { possible: false, said: sides } : { possible: true, said: canaryTerms(ctx, sides) }
  return { version, canary }
}

/** The candidate was checked as it is on disk. It runs with the version that the release writes into it. */
function withNewVersion(sides: Sides, { tree, trust }: Stamped): Sides {
  if (!trust) return sides
  const manifest = JSON.parse(trust.manifest) as Manifest
  const stamped = { entries: tree, treeHash: treeHashOf(tree), codeHash: trust.code_hash, manifest }
  return { ...sides, candidate: { ...sides.candidate, ...stamped } }
}

export function planRunnableRelease(
  draft: Draft,
  skill: SkillRow,
  releases: Release[],
  { tag, canary, stamped }: { tag: string; canary?: boolean | undefined; stamped: Stamped },
): void {
  const { ctx } = draft
  const { manifest, problems: [cause] = [] } = readManifest(skill.path) ?? {}
  if (cause) throw new Refusal('error.releaseManifest', { skill: skill.id, cause })
  if (manifest) assertSchemaVersion(ctx, skill, releases, manifest)

  const serving = servingCanary(ctx, skill)
  if (serving?.state === 'running')
    throw new Refusal('error.canaryRunning', { tag: releaseOf(serving, 'candidate').tag })
  if (serving) stopServing(draft, serving)

  const sides = (manifest && sidesFor(ctx, skill, releases, tag)) ?? message('canary.needsRelease')
  if ('code' in sides) {
    if (canary) throw new Refusal('error.noCanary', { cause: sides })
  } else if (canary) {
    draft.summary = message('op.releaseCanary', { skill: skill.id, tag })
    startCanary(draft, skill, withNewVersion(sides, stamped))
  } else draft.notice('canary.offer', { terms: canaryTerms(ctx, sides) })
}
