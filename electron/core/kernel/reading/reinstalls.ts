// Tells when the `skills` command has installed one of our skills again. It deletes what is there and writes a new
// folder, and then its lock file.
import { basename, dirname, join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import type { SightingRow, SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, isInside } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import { readsAlike } from '#core/foundation/skill-text/likeness.ts'
import { walkTree, type TreeEntry } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { markSettled } from '#core/kernel/records/settled-rows.ts'
import { lockedSkills, matchesLock, type LockedSkill } from '#core/kernel/skills/lock-files.ts'
import { originOf, repositoryKey, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import { contentIn, isCopyOf } from './content.ts'

interface Place {
  dir: string
  name: string
  project: string | null
}

/** A folder that the installer wrote. */
export interface Install {
  path: string
  /** When it made the folder. */
  from: number
  /** When it wrote its lock file, if that was afterwards. */
  lockedAt: number
  /** What its lock file says, if that has an entry. */
  origin: StoredOrigin | undefined
}

/** Too short for a person to edit a file in. */
const LONGEST_COPY_MS = 500
/** It writes all files at once. Whatever is written after a pause this long may be an edit. */
const LONGEST_PAUSE_MS = 20
/** A project's lock file has one time for all its skills. */
const LONGEST_RUN_MS = 10 * 60_000

function isSameSource(a: StoredOrigin, b: StoredOrigin): boolean {
  if (repositoryKey(a.url) === repositoryKey(b.url)) return true
  return a.kind === 'folder' && b.kind === 'folder' && (isInside(a.url, b.url) || isInside(b.url, a.url))
}

/** The description and the body: unrelated skills share the other fields. Every operation loads this, so no YAML is parsed. */
const wordsIn = (folder: string, { entry_file }: SkillRow): string =>
  (textIfAny(join(folder, entry_file)) ?? '').replace(
    /^---[^]*?\n---/,
    (fields) => /^description:.*/m.exec(fields)?.[0] ?? '',
  )

function installAt(path: string, locked: LockedSkill | undefined): Install {
  const from = entryAt(path)?.birthtimeMs ?? 0
  const lockedAt = locked && locked.at + 1 >= from ? locked.at + 1 : Infinity
  return { path, from, lockedAt, origin: locked?.origin }
}

const filesIn = (folder: string): TreeEntry[] => walkTree(folder).filter(({ stats }) => stats.isFile())

function hasLockedFiles({ path, origin }: Install): boolean {
  const read = (file: TreeEntry) => ({ ...file, bytes: bytesIfAny(join(path, file.path)) ?? Buffer.alloc(0) })
  return !!origin?.locked && matchesLock(filesIn(path).map(read), origin.locked)
}

/**
 * The files that are surely as the installer wrote them: all, if they have the lock's hash, or else those that were
 * written in one burst with their folder. A copied file may keep its old modification time, but not its change time.
 */
export function uneditedIn(install: Install): string[] {
  const { path, from, lockedAt } = install
  const files = filesIn(path)
  const changedAt = ({ stats }: TreeEntry): number => Math.max(stats.mtimeMs, stats.ctimeMs)
  let until = from
  for (const time of files.flatMap((file) => [file.stats.birthtimeMs, changedAt(file)]).sort((a, b) => a - b))
    if (time > until && time <= Math.min(until + LONGEST_PAUSE_MS, from + LONGEST_COPY_MS, lockedAt))
      until = time
  const isProven = hasLockedFiles(install)
  return files.flatMap((file) => (isProven || changedAt(file) <= until ? file.path : []))
}

/** Starts a key in `sm_settled`. The paths follow, as JSON. */
export const uneditedKey = ({ uid }: { uid: string }): string => `unedited-at-adoption ${uid} `

/** True if the last scan found the skill at this place in another version. An identical copy is nothing to merge. */
export function isReinstalledAt(ctx: Context, skill: SkillRow, dir: string, name: string): boolean {
  const sql = 'SELECT real_path FROM sm_sightings WHERE dir = ? AND name = ? AND skill_uid = ?'
  const path = ctx.db.get<{ real_path: string }>(sql, dir, name, skill.uid)?.real_path
  return !!path && path !== skill.path && !skill.missing && !isCopyOf(contentIn(path), contentIn(skill.path))
}

/** Reads each lock file once. */
export class Reinstalls {
  readonly #ctx: Context
  readonly #locks = new Map<string | null, Map<string, LockedSkill>>()
  #sightings: Map<string, SightingRow[]> | undefined

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  #locked(skill: SkillRow, project: string | null): LockedSkill | undefined {
    const lock = this.#locks.get(project) ?? lockedSkills(this.#ctx, project)
    this.#locks.set(project, lock)
    return lock.get(skill.link_name) ?? lock.get(skill.name)
  }

  /** With no lock entry, only a link that was made along with the folder shows an installer's work. */
  #wasLinkedAtOnce({ path, from }: Install): boolean {
    this.#sightings ??= Map.groupBy(
      this.#ctx.db.all<SightingRow>('SELECT * FROM sm_sightings'),
      ({ real_path }) => real_path,
    )
    return (this.#sightings.get(path) ?? []).some(({ dir, name }) => {
      const entry = entryAt(join(dir, name))
      return entry?.isSymbolicLink() && Math.abs(entry.mtimeMs - from) < LONGEST_COPY_MS
    })
  }

  /** With no source to ask, a skill's first version is its base only in the files that are surely the installer's. */
  noteUnedited(draft: Draft, skill: { uid: string }, path: string, locked?: LockedSkill): void {
    const install = installAt(path, locked)
    if (install.origin?.locked ? hasLockedFiles(install) : this.#wasLinkedAtOnce(install))
      markSettled(draft, uneditedKey(skill) + JSON.stringify(uneditedIn(install)))
  }

  #wasPlacedAt(skill: SkillRow, { dir, name }: Place): boolean {
    const sql = 'SELECT 1 FROM sm_placements WHERE dir = ? AND name = ? AND skill_uid = ? AND trial IS NULL'
    return this.#ctx.db.get(sql, dir, name, skill.uid) !== undefined
  }

  /** A real folder in a tool's care, which `places` are or link to: where our link was, or new from our source. */
  beside(skill: SkillRow, path: string, places: Place[]): Install | undefined {
    // A copy of ours is not among the places, though links to it are.
    const copy = { dir: dirname(path), name: basename(path), project: places[0]?.project ?? null }
    const home =
      places.find(({ dir, name }) => join(dir, name) === path) ?? (this.#wasPlacedAt(skill, copy) && copy)
    if (!home || skill.kind !== 'library' || skill.missing) return undefined
    const [ours, locked] = [originOf(skill), this.#locked(skill, home.project)]
    const install = installAt(path, locked)
    const tookOurPlace = places.some((place) => this.#wasPlacedAt(skill, place))
    // It records nothing of a global install from a `file:` URL.
    const mayBeUnlocked = home.project === null && (!ours || ours.url.startsWith('file:'))
    const isOurs =
      ours && locked?.origin
        ? isSameSource(ours, locked.origin) &&
          (tookOurPlace || (ours.ref === locked.origin.ref && install.from > skill.added_at))
        : tookOurPlace &&
          (locked !== undefined || mayBeUnlocked) &&
          readsAlike(wordsIn(skill.path, skill), wordsIn(path, skill))
    const isInGit = (): boolean =>
      !!entryAt(join(path, '.git')) || trackedIn(this.#ctx.env, home.dir)(home.name)
    return isOurs && !isInGit() ? install : undefined
  }

  /** The skill's own folder, or a copy of ours, if the installer was the last to make it. */
  over(skill: SkillRow, path: string, project: string | null): Install | undefined {
    const [ours, locked] = [originOf(skill), this.#locked(skill, project)]
    if (!locked || (ours && locked.origin && !isSameSource(ours, locked.origin))) return undefined
    // A copy that we made ourselves may be as new as the lock file.
    if (path !== skill.path && ours?.locked === locked.origin?.locked) return undefined
    const install = installAt(path, locked)
    const lag = locked.at + 1 - install.from
    if (lag < 0) return undefined
    // The lock file has been written again since, so its time says nothing.
    const namesNewVersion = !!ours?.locked && !!locked.origin && ours.locked !== locked.origin.locked
    const isAsWritten = (): boolean =>
      walkTree(path).every(({ stats }) => stats.mtimeMs < install.from + LONGEST_COPY_MS)
    return lag < LONGEST_RUN_MS || namesNewVersion || isAsWritten() ? install : undefined
  }
}
