import { cpSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Release } from '#shared/model/releases.ts'
import { TRIAL_VERSIONS, type TrialVersion } from '#shared/model/trials.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { linkOrCopy } from '#core/foundation/disk/link.ts'
import { isFolder, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { scriptBoundTo, scriptsIn, scriptsAmong } from '#core/foundation/trees/scripts.ts'
import { keptBytes, treeHashOf, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import { writeFolder } from '#core/foundation/trees/write-folder.ts'
import { manifestAt } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { sameInterface } from '#core/kernel/manifests/interface.ts'
import { inScratchFolder, unkeptIn } from '#core/kernel/manifests/past-versions.ts'
import { addCanary, HOUR_MS, snapshotFolder, type CanaryRelease } from '#core/services/candidates/canary.ts'
import { trialOf } from '#core/services/candidates/running.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { trustedCode } from '#core/features/runnable/trust/check.ts'
import { codeHashOf } from '#core/features/runnable/trust/code.ts'
import { trackedCopyOf } from '#core/features/targets/place.ts'
import { nextTrialId, newTrial } from './manage.ts'

type Tagged = Pick<Release, 'tag' | 'iteration'>

interface Side extends CanaryRelease {
  codeHash: string
  entries: ManifestEntry[]
  /** What it takes from the live folder, because the history does not keep it. */
  unkept: string[]
}

export type Sides = Record<TrialVersion, Side>

const LOOKS_UP = /["'`]\.\.["'`/]|\bparents?\b|dirname\(/

/** The folders beside it that a version may reach. Code builds a path from parts, so any of its words may name one. */
function siblingsOf(ctx: Context, skill: SkillRow, entries: ManifestEntry[]) {
  const words = entries
    .filter((entry) => 'mode' in entry && isScript(entry.path, entry.mode))
    .map((entry) => keptBytes(ctx.snapshots, entry)?.toString() ?? '')
    .flatMap((text) => (LOOKS_UP.test(text) && text.match(/[\p{L}\p{N}_-]+/gu)) || [])
  const named = new Set([...parseList(skill.siblings), ...words])
  return peekFolder(dirname(skill.path))
    .map(({ name }) => ({ name, path: join(dirname(skill.path), name) }))
    .filter(({ name, path }) => named.has(name) && name !== skill.link_name && isFolder(path))
}

/** A script that would not work in a canary, which runs from a copy that has links to its siblings beside it. */
function scriptBrokenByCanary(ctx: Context, skill: SkillRow, entries: ManifestEntry[]): string | undefined {
  const scripts = scriptsAmong(ctx.snapshots, entries)
  const copy = snapshotFolder(ctx.paths, { id: nextTrialId(ctx), name: skill.link_name }, 'candidate')
  const inSiblings = siblingsOf(ctx, skill, entries).flatMap(({ name, path }) =>
    scriptsIn(path).flatMap(({ file, checksOwnPath }) => (checksOwnPath ? `../${name}/${file}` : [])),
  )
  return scriptBoundTo(scripts, skill.path, skill.path, copy)?.file ?? inSiblings[0]
}

/** Writes the version out to check that exactly this code is trusted, with the installed dependencies or without. */
function trustedSide(ctx: Context, skill: SkillRow, { tag, iteration }: Tagged): Side | Message {
  const entries = manifestAt(ctx, skill, iteration ?? tag)
  const lost = entries.find((entry) => 'hash' in entry && !entry.kept)
  if (lost) return message('canary.notWhole', { path: lost.path, old: tag })
  const file = scriptBrokenByCanary(ctx, skill, entries)
  if (file) return message('canary.needsOwnFolder', { file })
  const installed = unkeptIn(skill.path)
  for (const unkept of installed.length > 0 ? [installed, []] : [[]]) {
    const trusted = inScratchFolder((around) => {
      const folder = join(around, skill.link_name)
      writeFolder(ctx.snapshots, entries, folder)
      for (const { name, path } of siblingsOf(ctx, skill, entries)) linkOrCopy(path, join(around, name))
      for (const path of unkept) {
        const [from, to] = [join(skill.path, path), join(folder, path)]
        mkdirSync(dirname(to), { recursive: true })
        if (isFolder(from)) linkOrCopy(from, to)
        else cpSync(from, to)
      }
      return trustedCode(ctx, skill, folder)
    })
    if (!trusted) continue
    const { manifest, hash: codeHash } = trusted
    return { tag, treeHash: treeHashOf(entries), manifest, codeHash, entries, unkept }
  }
  return message('canary.untrusted', { version: tag })
}

/** Both versions, or why there can be no canary of them. */
export function canarySides(ctx: Context, skill: SkillRow, next: Tagged, previous: Tagged): Sides | Message {
  if (trialOf(ctx, skill)) return message('error.trialRunning', { skill: skill.id })
  const current = trustedSide(ctx, skill, previous)
  if ('code' in current) return current
  if (!trustedCode(ctx, skill, skill.path)) return message('canary.trustFirst')
  const candidate = trustedSide(ctx, skill, next)
  return 'code' in candidate ? candidate : { candidate, current }
}

export function canaryTerms(ctx: Context, { current }: Sides): Message {
  const { canaryPercent: percent, canaryHours: count } = readSettings(ctx)
  return message('canary.terms', { percent, count, old: current.tag })
}

export function startCanary(draft: Draft, skill: SkillRow, sides: Sides): void {
  const { ctx } = draft
  const { canaryPercent, canaryHours } = readSettings(ctx)
  const trial = newTrial(ctx, skill, 'canary')
  for (const side of TRIAL_VERSIONS) {
    const { tag, entries, unkept, treeHash, codeHash } = sides[side]
    const folder = snapshotFolder(ctx.paths, trial, side)
    const fill = (to: string): void => {
      writeFolder(ctx.snapshots, entries, to)
      // Copies, so that installing something in the live folder changes neither version.
      for (const path of unkept)
        cpSync(realPath(join(skill.path, path)), join(to, path), { recursive: true, verbatimSymlinks: true })
      // A link that leads out of the folder does not survive the copy, and every call would be rejected.
      if (codeHashOf(ctx, to) !== codeHash)
        throw new Refusal('error.noCanary', { cause: message('canary.notCopied', { tag }) })
    }
    draft.place({ action: 'copy', path: folder, from: skill.path, skill: skill.id }, fill, treeHash)
    for (const { name, path: from } of siblingsOf(ctx, skill, entries)) {
      const path = join(dirname(folder), name)
      if (draft.canLinkIn(dirname(folder))) draft.link(path, from)
      else draft.place({ action: 'copy', path, from }, trackedCopyOf(from).fill)
    }
  }

  const stored = ({ tag, treeHash, manifest }: Side): string => JSON.stringify({ tag, treeHash, manifest })
  draft.put('sm_trials', trial)
  addCanary(draft, {
    trial: trial.id,
    candidate: stored(sides.candidate),
    current: stored(sides.current),
    percent: canaryPercent,
    ends_at: trial.started_at + canaryHours * HOUR_MS,
  })
  draft.notices.push(canaryTerms(ctx, sides))
  if (!sameInterface(sides.candidate.manifest, sides.current.manifest)) draft.notice('canary.byFit')
}
