// Loaded on demand: it brings the parsers, and most commands find nothing to read.
import { basename, join } from 'node:path'
import { causeOf } from '#shared/errors.ts'
import { isManaged, type Category } from '#shared/model/skill.ts'
import { hasManualOnlyFile, MANUAL_FILE, MANUAL_FLAG } from '#core/foundation/clients/skill-rules.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { flag, type SkillFacts, type SkillRecord } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { listFolder, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { decodeText, textIfAny } from '#core/foundation/disk/text.ts'
import { CARD_INDEX_NAME, isCardPath } from '#core/foundation/skill-text/card-paths.ts'
import { categorise } from '#core/foundation/skill-text/category.ts'
import {
  estimateTokens,
  parseSkill,
  readEntryBytes,
  type ParsedEntry,
  type SkillDocument,
} from '#core/foundation/skill-text/document.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { mayBeScript } from '#core/foundation/skill-text/script-needs.ts'
import { siblingsNamedIn } from '#core/foundation/skill-text/siblings.ts'
import { scriptOf } from '#core/foundation/trees/scripts.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { manifestOf, treeHashOf, treeStampOf, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import { captureFolder, type Pace } from '#core/kernel/history/capture.ts'
import { storeManifest } from '#core/kernel/history/iterations.ts'
import { manifestStampIn, type ManifestReading } from '#core/kernel/manifests/keeping.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { mayBeRunnable } from '#core/kernel/manifests/stored.ts'
import { OVERSIZED, type Reading } from './reading.ts'
import { termsOf } from './terms.ts'

/** `null` if the folder has no manifest of ours. */
function manifestReading(folder: string): ManifestReading | null {
  const stamp = manifestStampIn(folder)
  const read = stamp && readManifest(folder)
  return read ? { stamp, manifest: read.manifest } : null
}

function siblingsInFiles(ctx: Context, manifest: ManifestEntry[]): string[] {
  return manifest.flatMap((entry) => {
    if (!('hash' in entry) || !entry.kept) return []
    if (mayBeScript(entry.path)) return scriptOf(entry.path, ctx.snapshots.get(entry.hash))?.siblings ?? []
    if (!entry.path.includes('/') || !entry.path.endsWith('.md')) return []
    const bytes = ctx.snapshots.get(entry.hash)
    return bytes.includes('../../')
      ? siblingsNamedIn(decodeText(bytes), entry.path.split('/').length - 1)
      : []
  })
}

function readTree(ctx: Context, skill: SkillRecord, reading: Reading, pace: Pace): ManifestEntry[] {
  const { entry_stamp: stamp, entry_hash: hash } = reading.facts
  const kept = stamp && hash && !hash.startsWith(OVERSIZED) ? { stamp, hash } : undefined
  const { entries, manifest, debts, isBehind } = captureFolder(ctx, skill, pace, kept)
  if (entries.length === 0) return []
  reading.debts = debts
  reading.tree = {
    hash: treeHashOf(manifest),
    manifest: storeManifest(ctx, manifest),
  }
  reading.facts.tree_hash = reading.tree.hash
  reading.facts.tree_stamp = isBehind ? '' : treeStampOf(entries)
  reading.facts.card_count = manifest.filter(({ path }) => isCardPath(path)).length
  return manifest
}

/** A skill that is not ours has no history. Its hash still tells when a script or a card has changed. */
function hashTree(skill: SkillRecord, reading: Reading): void {
  const { entries } = surveyFolder(skill.path)
  reading.facts.tree_hash = treeHashOf(manifestOf(skill.path, entries))
  reading.facts.tree_stamp = treeStampOf(entries)
  reading.facts.card_count = entries.filter(({ path }) => isCardPath(path)).length
}

interface Digest {
  terms: Uint8Array
  category: Category
  siblings: string[]
}

const digests = new WeakMap<SkillDocument, Digest>()

/** What follows from the text alone. It is remembered, so that it can be worked out before the folder exists. */
export function digestOf(document: SkillDocument): Digest {
  const digest = digests.get(document) ?? {
    terms: termsOf(document),
    category: categorise(document.name, document.description),
    siblings: siblingsNamedIn(document.body),
  }
  digests.set(document, digest)
  return digest
}

/** A category that was refined by meaning stands until the name or the description changes. */
function categoryFacts({ db }: Context, { uid }: SkillRecord, document: SkillDocument): Partial<SkillFacts> {
  const refined = db.get<Pick<SkillFacts, 'auto_category' | 'category_refined'>>(
    `SELECT auto_category, category_refined FROM sm_skills
     WHERE uid = ? AND category_refined AND name = ? AND description = ?`,
    uid,
    document.name,
    document.description,
  )
  return refined ?? { auto_category: digestOf(document).category, category_refined: 0 }
}

function readEntry(ctx: Context, skill: SkillRecord, reading: Reading, parsed?: ParsedEntry): string[] {
  const children = listFolder(skill.path)
  if (isManaged(skill.kind)) reading.runnable = mayBeRunnable(children) ? manifestReading(skill.path) : null
  const entryFile = entryAmong(skill.path, children)
  const stats = entryFile && targetAt(join(skill.path, entryFile))
  if (!entryFile || !stats) {
    Object.assign(reading.facts, { missing: 1, entry_stamp: '', tree_stamp: '' })
    return []
  }

  const bytes = readEntryBytes(join(skill.path, entryFile), stats.size)
  const document =
    bytes && parsed?.bytes?.equals(bytes) ? parsed.document : parseSkill(bytes, skill.link_name, entryFile)
  const isHiddenByFile = hasManualOnlyFile((file) =>
    children.some(({ name }) => name === file.split('/')[0]) ? textIfAny(join(skill.path, file)) : undefined,
  )
  const entryHash = bytes && (isManaged(skill.kind) ? ctx.snapshots.put(bytes) : hashOf(bytes))

  reading.terms = digestOf(document).terms
  Object.assign(reading.facts, {
    missing: 0,
    name: document.name,
    description: document.description,
    ...categoryFacts(ctx, skill, document),
    manual_only: flag(document.manualOnly || isHiddenByFile),
    load_notes: JSON.stringify([
      ...document.findings.map(({ said }) => said.code),
      ...(document.manualOnly ? [MANUAL_FLAG] : []),
      ...(isHiddenByFile ? [MANUAL_FILE] : []),
    ]),
    finding_count: document.findings.length,
    listing_tokens: estimateTokens(`- ${skill.link_name}: ${document.description}\n`),
    points_to_cards: flag(document.body.includes(CARD_INDEX_NAME)),
    entry_file: entryFile,
    entry_hash: entryHash ?? `${OVERSIZED}${stats.size}`,
    entry_stamp: stampOf(stats),
  } satisfies Partial<SkillFacts>)
  return [...digestOf(document).siblings]
}

/** Reads a skill's folder and, for a managed one, keeps its files. Save the snapshots before storing this. */
export function readSkill(ctx: Context, skill: SkillRecord, pace: Pace, parsed?: ParsedEntry): Reading {
  const reading: Reading = { uid: skill.uid, facts: {} }
  try {
    const siblings = readEntry(ctx, skill, reading, parsed)
    if (isManaged(skill.kind)) siblings.push(...siblingsInFiles(ctx, readTree(ctx, skill, reading, pace)))
    else if (skill.kind !== 'builtin' && !reading.facts.missing) hashTree(skill, reading)
    const others = [...new Set(siblings)].filter((name) => name !== basename(skill.path))
    if (!reading.facts.missing) reading.facts.siblings = JSON.stringify(others)
  } catch (error) {
    reading.trouble = { path: skill.path, cause: causeOf(error) }
  }
  return reading
}
