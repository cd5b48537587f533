import { join } from 'node:path'
import { fold } from '#shared/fold.ts'
import type { Quote } from '#shared/model/graph.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import type { Flag } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { readBytes } from '#core/foundation/disk/read.ts'
import { clip, decodeText } from '#core/foundation/disk/text.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { byUid } from '#core/kernel/skills/skills.ts'
import { findMentions, leadsIntoSkill, MENTIONS_VERSION, type Mention } from './mentions.ts'
import { Names, namesOf, NODE_COLUMNS, type Node, type Reference } from './names.ts'

/** How many unread skills one look-up reads in full. It only searches the rest for the name. */
const READ_AT_ONCE = 300
const STORED_AT_ONCE = 1000
/** After this many look-ups, resolving the whole library once is cheaper. */
const MAX_LOOK_UPS = 5
const QUOTE_LENGTH = 200

const STORED = `sm_mentions WHERE version = ${MENTIONS_VERSION}`
const IS_SOURCE = "NOT missing AND kind != 'builtin'"
const UNREAD = `SELECT ${NODE_COLUMNS.join()} FROM sm_skills
  WHERE ${IS_SOURCE} AND NOT EXISTS (SELECT 1 FROM ${STORED} AND hash = entry_hash) ORDER BY +id`
const MAY_REFER = `
  WITH names AS MATERIALIZED (SELECT value AS text FROM json_each(@names))
  SELECT ${NODE_COLUMNS.join()},
    entry_hash IN (SELECT hash FROM names CROSS JOIN ${STORED} AND instr(mentions, text)) AS mentionsIt
  FROM sm_skills WHERE ${IS_SOURCE} AND (mentionsIt OR siblings != '[]')`

/** A skill that cannot be read refers to nothing. The scan reports it. */
function bytesOf(path: string): Buffer {
  try {
    return readBytes(path)
  } catch {
    return Buffer.alloc(0)
  }
}

const entryOf = (skill: Node): Buffer => bytesOf(join(skill.path, skill.entry_file))
export const entryTextOf = (skill: Node): string => decodeText(entryOf(skill))

/** Who refers to whom, as the library stands when this is first asked. What each SKILL.md mentions is stored by its hash. */
export class References {
  readonly #ctx: Context
  #skills: Node[] | undefined
  #names: Names | undefined
  /** By `entry_hash`, what this has read itself. */
  readonly #read = new Map<string, Mention[]>()
  readonly #unsaved = new Map<string, Mention[]>()
  #byTarget: Map<string, Reference[]> | undefined
  #lookUps = 0

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  /** Read on first use. Looking for a skill that nobody names needs none of them. */
  get skills(): Node[] {
    return (this.#skills ??= [...selectSkills(this.#ctx.db, NODE_COLUMNS)])
  }

  #unread(): Node[] {
    return this.#ctx.db.all(UNREAD)
  }

  #mentionsOf(skill: Node): Mention[] {
    const read = this.#read.get(skill.entry_hash)
    if (read) return read
    const stored = this.#ctx.db.get<{ mentions: string }>(
      `SELECT mentions FROM ${STORED} AND hash = ?`,
      skill.entry_hash,
    )
    if (stored) return JSON.parse(stored.mentions) as Mention[]
    const bytes = entryOf(skill)
    const mentions = findMentions(decodeText(bytes))
    this.#read.set(skill.entry_hash, mentions)
    // The file may have changed since it was scanned.
    if (hashOf(bytes) === skill.entry_hash) this.#unsaved.set(skill.entry_hash, mentions)
    return mentions
  }

  #save(): void {
    if (this.#unsaved.size === 0) return
    const { db } = this.#ctx
    db.write(() => {
      db.run('DELETE FROM sm_mentions WHERE hash NOT IN (SELECT entry_hash FROM sm_skills)')
      for (const [hash, mentions] of this.#unsaved)
        db.run(
          'INSERT OR REPLACE INTO sm_mentions VALUES (?, ?, ?)',
          hash,
          MENTIONS_VERSION,
          JSON.stringify(mentions),
        )
    })
    for (const hash of this.#unsaved.keys()) this.#read.delete(hash)
    this.#unsaved.clear()
  }

  /** Reads every new text without holding up other commands. The other methods work without it, but block. */
  async catchUp(): Promise<this> {
    const unread = this.#unread()
    try {
      for (const [index, skill] of unread.entries()) {
        this.#mentionsOf(skill)
        if (this.#unsaved.size >= STORED_AT_ONCE) this.#save()
        await this.#ctx.job.step('skills', index, unread.length)
      }
    } finally {
      // A reading that was cancelled goes on from here.
      this.#save()
    }
    return this
  }

  from(skill: Node): Reference[] {
    return (this.#names ??= new Names(this.skills))
      .resolve(skill, this.#mentionsOf(skill))
      .filter((reference) => reference.line !== null || pointerOf(reference))
  }

  /** The skills that can refer to others. */
  get sources(): Node[] {
    return this.skills.filter(({ missing, kind }) => !missing && kind !== 'builtin')
  }

  all(): Reference[] {
    const references = this.sources.flatMap((skill) => this.from(skill))
    this.#save()
    return references
  }

  to(skill: Node): Reference[] {
    if (++this.#lookUps > MAX_LOOK_UPS) {
      this.#byTarget ??= Map.groupBy(this.all(), ({ to }) => to.uid)
      return this.#byTarget.get(skill.uid) ?? []
    }
    const names = namesOf(skill)
    const hasName = (text: string): boolean => names.some((name) => text.includes(name))
    const unread = this.#unread().filter(
      (other, index) => index < READ_AT_ONCE || hasName(fold(entryTextOf(other))),
    )
    const shortest = names.filter((name) => !names.some((other) => other !== name && name.includes(other)))
    const likely = this.#ctx.db
      .all<Node & { mentionsIt: Flag }>(MAY_REFER, { names: JSON.stringify(shortest) })
      .filter(({ mentionsIt, siblings }) => mentionsIt || hasName(siblings.toLowerCase()))
    const references = [...byUid([...likely, ...unread]).values()]
      .sort((a, b) => (a.id < b.id ? -1 : 1))
      .filter((other) => other.uid !== skill.uid)
      .filter((other) => hasName(JSON.stringify(this.#mentionsOf(other)) + other.siblings.toLowerCase()))
      .flatMap((other) => this.from(other))
    this.#save()
    return references.filter(({ to }) => to.uid === skill.uid)
  }
}

function around(line: string, column: number): string {
  const text = line.trimEnd()
  const start = text.length > QUOTE_LENGTH ? Math.max(0, column - QUOTE_LENGTH / 2) : 0
  const part = clip(text.slice(start), QUOTE_LENGTH).replace(/^\p{Cs}/u, '')
  return `${start > 0 ? '…' : ''}${part.trim()}${start + QUOTE_LENGTH < text.length ? '…' : ''}`
}

/** The line of another of the skill's files that points into `to`. */
function pointerOf({ from, to }: Reference): Quote | undefined {
  // Only a managed skill's other files are read.
  if (!isManaged(from.kind)) return undefined
  const names = namesOf(to)
  for (const { path, stats } of surveyFolder(from.path).entries) {
    if (!stats.isFile() || !/\.md$/i.test(path)) continue
    for (const [index, text] of decodeText(bytesOf(join(from.path, path)))
      .split('\n')
      .entries()) {
      const found = text
        .matchAll(/\.\.\/([\p{L}\p{N}_][^/\s]*)(?=(\/\S*))/gu)
        .find(([, name = '', rest = '']) => names.includes(fold(name)) && leadsIntoSkill(name, rest))
      if (found) return { path, line: index + 1, text: around(text, found.index) }
    }
  }
  return undefined
}

export function quoteOf(reference: Reference): Quote {
  const { from, column } = reference
  const pointer = reference.line === null && pointerOf(reference)
  const line = reference.line ?? 1
  return (
    pointer || {
      path: from.entry_file,
      line,
      text: around(entryTextOf(from).split('\n')[line - 1] ?? '', column),
    }
  )
}
