import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import { message } from '#shared/messages.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { assertPerson } from '#core/foundation/clients/caller.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow, TrustRow } from '#core/foundation/db/rows.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { parseSkill, readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { changedEntries, diffOfEntries } from '#core/foundation/trees/diff.ts'
import { loadManifest, storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { dataFolderOf } from '#core/kernel/manifests/data-folder.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { commandsOf } from '#core/kernel/manifests/stored.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { assertPresent, requireSkill } from '#core/kernel/skills/skills.ts'
import { pinnedCopyAround } from '#core/kernel/tools/pinned-copies.ts'
import { foldersInService, servingCanary } from '#core/services/candidates/canary.ts'
import { refreshLibrary } from '#core/services/ranking/refresh.ts'
import { lookOf } from '#core/services/risks/look.ts'
import { risksInFile } from '#core/services/risks/scan.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { outsideScripts } from './check.ts'
import { codeFiles, hashOfCode, hashOfFile, isInstalled } from './code.ts'

const MOST_DIFFS = 50

function requireManifest(skill: string, folder: string): Manifest {
  const { manifest, config, problems: [problem] = [] } = readManifest(folder) ?? {}
  if (manifest) return { ...manifest, executor: { ...manifest.executor, config } }
  throw problem
    ? new Refusal('run.badManifest', { skill, problem })
    : new Refusal('run.notRunnable', { skill })
}

/** The skill's own files are kept, so that the next plan can show what changed in them. */
function readCode({ snapshots }: Context, folder: string) {
  return codeFiles(folder).map((file) => {
    const { path, stats } = file
    const hash = hashOfFile(folder, file)
    const isShown = !isInstalled(path) && !isSecretFile(path) && !hash.includes(':')
    const kept = isShown && stats.size <= MAX_TEXT_BYTES
    const { mode, size } = stats
    return {
      path,
      hash: kept ? snapshots.put(file.bytes ?? readFileSync(join(folder, path))) : hash,
      mode,
      kept,
      size,
      isShown,
    }
  })
}

function describeRun(draft: Draft, skill: SkillRow, folder: string, manifest: Manifest): void {
  const { command, writes, env, timeout_s, memory_mb, output_kb, isClass, model } = manifest.executor
  if (!command) draft.notice(isClass ? 'trust.executor' : 'trust.python')
  for (const words of commandsOf(manifest))
    draft.notice(words === command ? 'trust.command' : 'trust.fallback', { command: JSON.stringify(words) })
  draft.notice(writes ? 'trust.writes' : 'trust.reads')
  if (model) draft.notice('trust.model')
  draft.notice(env.length > 0 ? 'trust.env' : 'trust.noEnv', { names: env.join(', ') })
  draft.notice('trust.limits', { seconds: timeout_s, megabytes: memory_mb, kilobytes: output_kb })
  if (WINDOWS) draft.notice('trust.noMemoryLimit')
  draft.notice('trust.data', { path: dataFolderOf(draft.ctx, skill) })
  for (const [path] of outsideScripts(folder, manifest)) draft.notice('trust.outside', { path })
}

/** Plans to trust the code in `folder`, which is the skill's own or holds another version of it. */
function trustFolder(draft: Draft, skill: SkillRow, folder: string): void {
  const { ctx } = draft
  const entries = readCode(ctx, folder)
  const manifest = requireManifest(skill.id, folder)
  const code_hash = hashOfCode(entries)
  const outside = JSON.stringify(outsideScripts(folder, manifest))
  const earlier = ctx.db.all<TrustRow>(
    'SELECT * FROM sm_trust WHERE skill_uid = ? ORDER BY at, rowid',
    skill.uid,
  )
  if (earlier.some((row) => row.code_hash === code_hash && row.outside === outside)) return
  if (draft.rows.some(({ key }) => key.code_hash === code_hash)) return
  assertPerson(ctx)

  const own = entries.filter(({ path }) => !isInstalled(path))
  const files = own.map(({ path, size, mode }) => ({ path, size, script: isScript(path, mode) }))
  const risks = own
    .filter(({ isShown }) => isShown)
    .flatMap(({ path, size }) => risksInFile(path, size, () => readFileSync(join(folder, path))))
  const document = parseSkill(readEntryBytes(join(skill.path, skill.entry_file)), skill.id, skill.entry_file)
  draft.looks.push(lookOf(skill.id, document, files, risks))
  describeRun(draft, skill, folder, manifest)
  if (entries.length > own.length) draft.notice('trust.installed', { count: entries.length - own.length })

  const last = earlier.at(-1)
  const changes = last
    ? changedEntries(loadManifest(ctx, last.files), entries)
    : changedEntries([], own).filter(
        ({ path, after }) => after && 'mode' in after && isScript(path, after.mode),
      )
  const shown = changes.filter(({ path }) => !isInstalled(path)).slice(0, MOST_DIFFS)
  draft.diffs.push(...shown.map((change) => diffOfEntries(ctx.snapshots, change)))
  const unshown = changes.filter((change) => !shown.includes(change))
  if (unshown[0]) draft.notice('trust.moreChanges', { count: unshown.length, path: unshown[0].path })

  // With the hash in the plan, code that changes after it was shown is not trusted.
  draft.consent('consent.trust', {
    skill: skill.id,
    version: manifest.version,
    hash: code_hash.slice(0, 16),
    outside,
  })
  draft.put('sm_trust', {
    skill_uid: skill.uid,
    code_hash,
    manifest: JSON.stringify(manifest),
    outside,
    files: storeManifest(ctx, entries),
    at: ctx.now(),
  })
}

export async function planTrust(
  draft: Draft,
  { id, trusted, cwd }: ParsedInput<'runnables.trust'>,
): Promise<void> {
  const { ctx } = draft
  const skill = await refreshSkill(ctx, requireSkill(ctx, id))
  draft.summary = message(trusted ? 'op.trust' : 'op.distrust', { skill: skill.id })
  draft.about(skill)
  if (!trusted) {
    for (const row of ctx.db.all<TrustRow>('SELECT * FROM sm_trust WHERE skill_uid = ?', skill.uid))
      draft.delete('sm_trust', row)
    return draft.delete('sm_on_prompt', { skill_uid: skill.uid })
  }
  const copy = pinnedCopyAround(ctx, skill.id, cwd)
  if (copy) {
    draft.notice('pin.trustsCopy', { path: copy })
    return trustFolder(draft, skill, copy)
  }
  trustFolder(draft, assertPresent(skill), skill.path)
  // A canary's versions answer the skill's calls, and this is the only way to trust them again after a revocation.
  const canary = servingCanary(ctx, skill)
  if (canary) for (const folder of foldersInService(ctx.paths, canary)) trustFolder(draft, skill, folder)
}

export function planOnPrompt(draft: Draft, { id, allowed }: ParsedInput<'runnables.onPrompt'>): void {
  const skill = requireSkill(draft.ctx, id)
  draft.summary = message(allowed ? 'op.onPrompt' : 'op.notOnPrompt', { skill: skill.id })
  draft.about(skill)
  if (!allowed) return draft.delete('sm_on_prompt', { skill_uid: skill.uid })
  assertPerson(draft.ctx)
  const { writes, model } = requireManifest(skill.id, skill.path).executor
  if (writes) throw new Refusal('trust.writesOnPrompt', { skill: skill.id })
  if (model) throw new Refusal('trust.modelOnPrompt', { skill: skill.id })
  draft.put('sm_on_prompt', { skill_uid: skill.uid })
  draft.consent('consent.onPrompt', { skill: skill.id })
}

/** Looks at the folders for a skill that is not known to be runnable. Returns its id, or says why it cannot run. */
export async function findRunnable(ctx: Context, id: string): Promise<string> {
  const skill = await ctx.lock.hold(ctx.job, async () => {
    await refreshLibrary(ctx, 'quick')
    return refreshSkill(ctx, requireSkill(ctx, id))
  })
  requireManifest(skill.id, assertPresent(skill).path)
  return skill.id
}
