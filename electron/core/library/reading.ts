import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { causeOf } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '../context.ts'
import { listFolder, stampOf, targetAt } from '../disk/locate.ts'
import { decodeText } from '../disk/text.ts'
import { manifestOf, treeHashOf, treeStampOf, walkTree, type ManifestEntry } from '../disk/tree.ts'
import { recordIteration, storeManifest, type Attribution } from '../history/iterations.ts'
import { storeTerms, termsOf } from '../ranking/terms.ts'
import { keepManifest, manifestReading, type ManifestReading } from '../runnable/keeping.ts'
import { MANIFEST_FILE } from '../runnable/stored.ts'
import { categorise } from '../skill-text/category.ts'
import {
  entryAmong,
  estimateTokens,
  parseSkill,
  readEntryBytes,
  siblingsNamedIn,
  type ParsedEntry,
} from '../skill-text/document.ts'
import { flag, type SkillFacts, type SkillRecord, type SkillRow } from '../storage/rows.ts'
import { hashOf } from '../storage/snapshots.ts'
import { CARD_INDEX_NAME, isCardPath } from '../zones/card-paths.ts'
import { skillByUid } from './skills.ts'

/** What a skill's folder holds right now, ready to be stored. */
export interface Reading {
  uid: string
  facts: Partial<SkillFacts>
  terms?: Uint8Array
  tree?: { hash: string; manifest: string }
  /** `null` if it is not runnable. */
  runnable?: ManifestReading | null
  /** Why it could not be read in full. */
  trouble?: { path: string; cause: string }
}

/** Stands in for the hash of a SKILL.md that is too large to read. */
export const OVERSIZED = 'oversized:'
const CODEX_POLICY_FILE = 'agents/openai.yaml'

function siblingsInFiles(ctx: Context, manifest: ManifestEntry[]): string[] {
  return manifest.flatMap((entry) => {
    if (!('hash' in entry) || !entry.kept || !entry.path.includes('/') || !entry.path.endsWith('.md'))
      return []
    const bytes = ctx.snapshots.get(entry.hash)
    return bytes.includes('../../')
      ? siblingsNamedIn(decodeText(bytes), entry.path.split('/').length - 1)
      : []
  })
}

function readTree(ctx: Context, skill: SkillRecord, reading: Reading): ManifestEntry[] {
  const entries = walkTree(skill.path)
  if (entries.length === 0) return []
  const manifest = manifestOf(skill.path, entries, ctx.snapshots)
  reading.tree = {
    hash: treeHashOf(manifest),
    manifest: storeManifest(ctx, manifest),
  }
  reading.facts.tree_hash = reading.tree.hash
  reading.facts.tree_stamp = treeStampOf(entries)
  reading.facts.card_count = entries.filter(({ path }) => isCardPath(path)).length
  return manifest
}

function readEntry(ctx: Context, skill: SkillRecord, reading: Reading, parsed?: ParsedEntry): string[] {
  const children = listFolder(skill.path)
  if (isManaged(skill.kind))
    reading.runnable = children.some(({ name }) => name === MANIFEST_FILE)
      ? manifestReading(skill.path)
      : null
  const entryFile = entryAmong(skill.path, children)
  const stats = entryFile && targetAt(join(skill.path, entryFile))
  if (!entryFile || !stats) {
    Object.assign(reading.facts, { missing: 1, entry_stamp: '', tree_stamp: '' })
    return []
  }

  const bytes = readEntryBytes(join(skill.path, entryFile), stats.size)
  const document =
    bytes && parsed?.bytes?.equals(bytes) ? parsed.document : parseSkill(bytes, skill.link_name, entryFile)
  const policy = children.some(({ name }) => name === 'agents') && join(skill.path, CODEX_POLICY_FILE)
  const hiddenFromCodex =
    policy &&
    targetAt(policy)?.isFile() &&
    /^\s+allow_implicit_invocation: *false\b/m.test(readFileSync(policy, 'utf8'))
  const entryHash = bytes && (isManaged(skill.kind) ? ctx.snapshots.put(bytes) : hashOf(bytes))

  reading.terms = termsOf(document)
  Object.assign(reading.facts, {
    missing: 0,
    name: document.name,
    description: document.description,
    auto_category: categorise(document.name, document.description),
    manual_only: flag(document.manualOnly || Boolean(hiddenFromCodex)),
    finding_count: document.findings.length,
    listing_tokens: estimateTokens(`- ${skill.link_name}: ${document.description}\n`),
    points_to_cards: flag(document.body.includes(CARD_INDEX_NAME)),
    entry_file: entryFile,
    entry_hash: entryHash ?? `${OVERSIZED}${stats.size}`,
    entry_stamp: stampOf(stats),
  } satisfies Partial<SkillFacts>)
  return siblingsNamedIn(document.body)
}

/** Reads a skill's folder and, for a managed one, keeps its files. Save the snapshots before storing this. */
export function readSkill(ctx: Context, skill: SkillRecord, parsed?: ParsedEntry): Reading {
  const reading: Reading = { uid: skill.uid, facts: {} }
  try {
    const siblings = readEntry(ctx, skill, reading, parsed)
    if (isManaged(skill.kind)) siblings.push(...siblingsInFiles(ctx, readTree(ctx, skill, reading)))
    const others = [...new Set(siblings)].filter((name) => name !== basename(skill.path))
    if (!reading.facts.missing) reading.facts.siblings = JSON.stringify(others)
  } catch (error) {
    reading.trouble = { path: skill.path, cause: causeOf(error) }
  }
  return reading
}

const fromOutside = (isFirst: boolean): Attribution => ({
  author: 'outside',
  summary: message(isFirst ? 'history.firstSeen' : 'history.outsideEdit'),
  reason: null,
})

/** Call inside a write transaction. Without `by`, a new state of the folder is put down to an outside edit. */
export function storeReading(ctx: Context, reading: Reading, by?: Attribution): void {
  const { uid, facts, terms, tree, runnable } = reading
  const before = ctx.db.get<Pick<SkillRow, 'approved_hash' | 'entry_hash' | 'path'>>(
    'SELECT approved_hash, entry_hash, path FROM sm_skills WHERE uid = ?',
    uid,
  )
  if (!before) return
  const values = { ...facts, approved_hash: before.approved_hash ?? facts.entry_hash ?? null }
  const columns = Object.keys(values).map((column) => `${column} = @${column}`)
  ctx.db.run(`UPDATE sm_skills SET ${columns.join()} WHERE uid = @uid`, { ...values, uid })
  if (terms && facts.entry_hash !== before.entry_hash) storeTerms(ctx, uid, terms)
  if (runnable !== undefined) keepManifest(ctx, uid, runnable)
  if (tree) recordIteration(ctx, uid, tree, by ? () => by : fromOutside)
  rememberPath(ctx, before.path, uid)
}

/** Transcripts name a skill by whichever path the agent used, perhaps one that it has since left. */
export function rememberPath(ctx: Context, path: string, uid: string): void {
  ctx.db.run(
    `INSERT INTO sm_known_paths (path, skill_uid) VALUES (?, ?)
     ON CONFLICT DO UPDATE SET skill_uid = excluded.skill_uid WHERE skill_uid != excluded.skill_uid`,
    path,
    uid,
  )
}

/** `quick` looks at SKILL.md alone, and `deep` at every file. */
export type Depth = 'quick' | 'deep'

export function looksChanged(skill: SkillRow, depth: Depth): boolean {
  try {
    if (skill.missing) return entryAmong(skill.path, listFolder(skill.path)) !== undefined
    const stats = targetAt(`${skill.path}/${skill.entry_file}`)
    if (!stats || stampOf(stats) !== skill.entry_stamp) return true
    return depth === 'deep' && isManaged(skill.kind) && treeStampOf(walkTree(skill.path)) !== skill.tree_stamp
  } catch {
    // Reading it will say what is wrong.
    return true
  }
}

const BATCH = 500

/** Reads the skills and stores what they hold. `prepare` runs first in each one's transaction. */
export async function rereadSkills<Skill extends SkillRecord>(
  ctx: Context,
  skills: Skill[],
  prepare?: (skill: Skill) => void,
): Promise<Reading[]> {
  const readings: Reading[] = []
  for (let start = 0; start < skills.length; start += BATCH) {
    const batch: [Skill, Reading][] = []
    for (const skill of skills.slice(start, start + BATCH)) {
      batch.push([skill, readSkill(ctx, skill)])
      await ctx.job.step('skills', start + batch.length, skills.length)
    }
    ctx.snapshots.save()
    ctx.db.write(() => {
      for (const [skill, reading] of batch) {
        prepare?.(skill)
        storeReading(ctx, reading)
        readings.push(reading)
      }
    })
  }
  return readings
}

/** Keeps any outside edit as an iteration of its own, so that the change about to be made cannot hide it. */
export async function refreshSkills(ctx: Context, skills: SkillRow[]): Promise<SkillRow[]> {
  const changed = skills.filter((skill) => skill.missing || looksChanged(skill, 'deep'))
  if (changed.length === 0) return skills
  await rereadSkills(ctx, changed)
  return skills.map((skill) => skillByUid(ctx, skill.uid) ?? skill)
}

export async function refreshSkill(ctx: Context, skill: SkillRow): Promise<SkillRow> {
  return (await refreshSkills(ctx, [skill]))[0] ?? skill
}
