import { message } from '#shared/messages.ts'
import type { Readiness, ReadyFinding, SampleScore } from '#shared/model/ready.ts'
import { assertPerson } from '#core/foundation/clients/caller.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { abridge } from '#core/foundation/disk/text.ts'
import { manifestOf, treeHashOf, walkTree, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import { writeFolder } from '#core/foundation/trees/write-folder.ts'
import { manifestAt } from '#core/kernel/history/iterations.ts'
import { checkInputs } from '#core/kernel/manifests/inputs.ts'
import { withScratch } from '#core/features/regression/candidate.ts'
import { acceptedReleases } from '#core/features/releases/release.ts'
import { execute } from '#core/features/runnable/execution/execute.ts'
import { newRequestId } from '#core/features/runnable/health/calls.ts'
import { trustedCode } from '#core/features/runnable/trust/check.ts'
import { forgetCodeHash, isBesideCode } from '#core/features/runnable/trust/code.ts'
import { isHit, readSampleSet, SAMPLES, type Point, type Sample, type SampleSet } from './sample-set.ts'
import { finding } from './source.ts'

/** Whether each point was hit, by `pointKey`. */
type Hits = Record<string, boolean>

interface Baseline {
  version: string
  released: boolean
  hits: Hits
}

const MOST_SHOWN = 2000

/** Samples and cards are not part of a version. Otherwise editing them would hide a regression. */
const versionOf = (entries: ManifestEntry[]): string =>
  treeHashOf(entries.filter(({ path }) => !isBesideCode(path)))

const pointKey = ({ input }: Sample, point: Point): string =>
  hashOf(JSON.stringify([input, point.in, point.text])).slice(0, 16)

const at = ({ line }: { line: number }) => ({ path: SAMPLES, line })
const percent = (rate: number): number => Math.floor(rate * 100 + 1e-9)

/** Bypasses the call log, so that samples count for neither health nor usage. `hits` is `null` if cut short. */
async function runSamples(
  ctx: Context,
  skill: SkillRow,
  folder: string,
  hash: string,
  { samples }: SampleSet,
) {
  const hits: Hits = {}
  const findings: ReadyFinding[] = []
  let peakMemoryMb = 0
  const cutShort = (why: ReadyFinding) => ({ hits: null, findings: [why], peakMemoryMb })
  for (const [done, sample] of samples.entries()) {
    ctx.job.report('testing', done, samples.length)
    const code = trustedCode(ctx, skill, folder)
    if (code?.hash !== hash)
      return cutShort(finding('unknown', at(sample), 'ready.untrusted', { skill: skill.id }))
    const checked = checkInputs(code.manifest, sample.input)
    const run =
      'input' in checked
        ? await execute(ctx, { folder, manifest: code.manifest, requestId: newRequestId() }, checked.input)
        : null
    ctx.job.throwIfCancelled()
    const why =
      'problem' in checked ? checked.problem : (run?.said ?? run?.detail ?? run?.error ?? run?.status ?? '')
    if (run?.error === 'setup')
      return cutShort(finding('unknown', at(sample), 'ready.cannotRun', { cause: why }))

    peakMemoryMb = Math.max(peakMemoryMb, run?.peakMemoryMb ?? 0)
    const answered = run?.status === 'success' && !run.degraded
    const cause = run?.degraded ? message('ready.onlyFallback') : why
    if (!answered)
      findings.push(finding('error', at(sample), 'ready.sampleFailed', { name: sample.name, cause }))
    for (const point of sample.points) {
      const hit = answered && isHit(run.output, point)
      hits[pointKey(sample, point)] = hit
      if (answered && !hit)
        findings.push(
          finding('warning', at(point), 'ready.missed', { name: sample.name, point: point.text.join(' / ') }),
        )
    }
  }
  return { hits, findings, peakMemoryMb }
}

/** A release runs again only if its code is still trusted, and never if it writes. */
async function runRelease(ctx: Context, skill: SkillRow, entries: ManifestEntry[], set: SampleSet) {
  if (entries.some((entry) => 'link' in entry || !entry.kept)) return null
  return withScratch(ctx, async (folder) => {
    try {
      writeFolder(ctx.snapshots, entries, folder)
      const code = trustedCode(ctx, skill, folder)
      if (!code || code.manifest.executor.writes) return null
      return (await runSamples(ctx, skill, folder, code.hash, set)).hits
    } finally {
      forgetCodeHash(ctx.db, folder)
    }
  })
}

/** The last release that differs from this version, or else the last other version that was checked. */
async function baselineFor(ctx: Context, skill: SkillRow, current: string, set: SampleSet, now: Hits) {
  const earlier = ctx.db
    .all<{ content: string; version: string; hits: string }>(
      'SELECT * FROM sm_sample_runs WHERE skill_uid = ? AND content != ? ORDER BY rowid DESC',
      skill.uid,
      current,
    )
    .map((row) => ({ ...row, released: false, hits: JSON.parse(row.hits) as Hits }))
    .filter(({ hits }) => Object.keys(hits).some((key) => key in now))
  const findings: ReadyFinding[] = []
  for (const { tag } of acceptedReleases(ctx, skill).toReversed()) {
    const entries = manifestAt(ctx, skill, tag)
    const released = versionOf(entries)
    if (released === current) continue
    const hits =
      earlier.find(({ content }) => content === released)?.hits ??
      (await runRelease(ctx, skill, entries, set))
    if (hits) return { baseline: { version: tag, released: true, hits }, findings }
    findings.push(finding('skipped', { path: SAMPLES }, 'ready.releaseNotRun', { tag }))
    break
  }
  if (!earlier[0] && findings.length === 0)
    findings.push(finding('ok', { path: SAMPLES }, 'ready.noBaseline'))
  return { baseline: earlier[0], findings }
}

function compare({ version, released, hits }: Baseline, now: Hits, { samples }: SampleSet) {
  const shared = samples
    .flatMap((sample) => sample.points.map((point) => ({ sample, point, key: pointKey(sample, point) })))
    .filter(({ key }) => key in hits)
  const count = (of: Hits): number => shared.filter(({ key }) => of[key]).length
  const score = { version, points: shared.length, before: count(hits), now: count(now) }
  const worse = score.now < score.before
  const lost = shared.find(({ key }) => hits[key] && !now[key])?.point
  const said = worse
    ? finding('error', at(lost ?? { line: 1 }), 'ready.worse', score)
    : finding('ok', { path: SAMPLES }, 'ready.noWorse', score)
  return { score: { ...score, released }, said }
}

export async function checkSamples(
  ctx: Context,
  skill: SkillRow,
  manifestFile: string,
  confirm: string | undefined,
): Promise<{
  findings: ReadyFinding[]
  score?: SampleScore
  pending?: Readiness['pending']
  peakMemoryMb?: number
}> {
  const set = readSampleSet(skill.path, manifestFile)
  if (Array.isArray(set)) return { findings: set }
  const code = trustedCode(ctx, skill, skill.path)
  if (!code)
    return { findings: [finding('unknown', { path: manifestFile }, 'ready.untrusted', { skill: skill.id })] }
  const inputs = set.samples.map(({ input }) => JSON.stringify(input))
  const digest = hashOf([code.hash, ...inputs].join('\n'))
  if (code.manifest.executor.writes && confirm !== digest) {
    const shown = inputs.map((input) => abridge(input, MOST_SHOWN))
    return {
      findings: [finding('unknown', { path: SAMPLES }, 'ready.unconfirmed')],
      pending: { digest, inputs: shown },
    }
  }
  if (code.manifest.executor.writes) assertPerson(ctx)

  const content = versionOf(manifestOf(skill.path, walkTree(skill.path)))
  const { hits, findings, peakMemoryMb } = await runSamples(ctx, skill, skill.path, code.hash, set)
  if (!hits) return { findings }
  ctx.db.run(
    'INSERT OR REPLACE INTO sm_sample_runs (skill_uid, content, version, hits) VALUES (?, ?, ?, ?)',
    skill.uid,
    content,
    code.manifest.version,
    JSON.stringify(hits),
  )
  const all = Object.values(hits)
  const score = { hits: all.filter(Boolean).length, points: all.length }
  const rate = score.hits / score.points
  const total = finding(rate < set.minHitRate ? 'error' : 'ok', { path: SAMPLES }, 'ready.hitRate', {
    ...score,
    percent: percent(rate),
    needed: percent(set.minHitRate),
  })
  const { baseline, findings: notes } = await baselineFor(ctx, skill, content, set, hits)
  const compared = baseline && compare(baseline, hits, set)
  return {
    findings: [total, ...(compared ? [compared.said] : []), ...notes, ...findings],
    score: { ...score, baseline: compared?.score ?? null },
    peakMemoryMb,
  }
}
