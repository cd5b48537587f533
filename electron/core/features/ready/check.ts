import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { READY_CHECKS, READY_SEVERITIES, type Readiness, type ReadyFinding } from '#shared/model/ready.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { MANIFEST_FILE } from '#core/kernel/manifests/stored.ts'
import { assertPresent, requireManaged } from '#core/kernel/skills/skills.ts'
import { RETRY_WAITS_MS } from '#core/features/runnable/execution/execute.ts'
import { checkFiles } from './files.ts'
import { readYaml, type PlaceOf } from './sample-set.ts'
import { checkSamples } from './samples.ts'
import { finding } from './source.ts'

/** A skill that may take longer than this is a poor fit for a caller that waits. */
const SLOW_SECONDS = 120

/** Every attempt runs into its time limit, and so does a fallback command. A skill that writes is tried once. */
function worstTime({ executor: { writes, timeout_s: limit, fallback } }: Manifest) {
  const waits = writes ? [] : RETRY_WAITS_MS
  const runs = 1 + waits.length + Number(!writes && fallback !== null && 'command' in fallback)
  const waiting = waits.reduce((sum: number, wait) => sum + wait, 0)
  return {
    seconds: Math.round(runs * limit * 1000 + waiting) / 1000,
    count: runs,
    limit,
    waiting: waiting / 1000,
  }
}

function againstQuota(
  worst: ReadyFinding,
  used: number,
  quota: number | undefined,
  unit: string,
): ReadyFinding {
  if (quota === undefined) return finding('skipped', worst, 'ready.noQuota', { worst: worst.said })
  const over = used > quota
  return finding(over ? 'error' : 'ok', worst, over ? 'ready.overQuota' : 'ready.withinQuota', {
    worst: worst.said,
    quota: `${quota} ${unit}`,
  })
}

function adviceOn({ kind, executor }: Manifest, placeOf: PlaceOf): ReadyFinding[] {
  return [
    ...(kind === 'creative' ? [finding('warning', placeOf('kind'), 'ready.creative')] : []),
    ...(kind === 'workflow' && executor.writes
      ? [finding('warning', placeOf('kind'), 'ready.writingWorkflow')]
      : []),
    ...(executor.timeout_s > SLOW_SECONDS
      ? [finding('warning', placeOf('executor', 'timeout_s'), 'ready.slow', { seconds: executor.timeout_s })]
      : []),
  ]
}

export async function checkReady(ctx: Context, input: ParsedInput<'ready.check'>): Promise<Readiness> {
  const skill = assertPresent(requireManaged(ctx, input.id))
  const { file = MANIFEST_FILE, manifest, problems: [problem] = [] } = readManifest(skill.path) ?? {}
  if (problem) throw Refusal.of(problem)
  if (!manifest) throw new Refusal('ready.noManifest', { skill: skill.id })

  const { placeOf } = readYaml(skill.path, file)
  const inFiles = await checkFiles(ctx, skill.path, manifest, placeOf)
  const {
    findings: samples,
    score,
    pending,
    peakMemoryMb,
  } = await checkSamples(ctx, skill, file, input.confirm)
  const time = worstTime(manifest)
  const memoryMb = manifest.executor.memory_mb
  const worstSeconds = finding('ok', placeOf('executor', 'timeout_s'), 'ready.worstTime', time)
  const worstMemory = finding('ok', placeOf('executor', 'memory_mb'), 'ready.worstMemory', {
    limit: memoryMb,
  })
  const found = {
    ...inFiles,
    samples,
    time: [againstQuota(worstSeconds, time.seconds, input.maxSeconds, 's')],
    memory: [
      againstQuota(worstMemory, memoryMb, input.maxMemoryMb, 'MB'),
      ...(peakMemoryMb
        ? [finding('ok', worstMemory, 'ready.peakMemory', { peak: Math.ceil(peakMemoryMb) })]
        : []),
    ],
    fit: adviceOn(manifest, placeOf),
  }

  const checks = READY_CHECKS.map((name) => ({
    name,
    severity:
      READY_SEVERITIES.find((worst) => found[name].some(({ severity }) => severity === worst)) ?? 'ok',
    findings: found[name],
  }))
  const has = (wanted: ReadyFinding['severity']): boolean =>
    checks.some(({ severity }) => severity === wanted)
  return {
    skill: skill.id,
    version: manifest.version,
    verdict: has('error') ? 'not-ready' : has('unknown') ? 'incomplete' : 'ready',
    checks,
    worstCase: { seconds: time.seconds, memoryMb },
    samples: score ?? null,
    pending: pending ?? null,
  }
}
