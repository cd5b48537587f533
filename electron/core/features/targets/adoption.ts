import { basename, dirname, join } from 'node:path'
import { message, type MessageCode } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import { flag, type SkillRecord, type SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, existingRealPath, isWritable } from '#core/foundation/disk/locate.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import { describeNewId, idAllocator } from '#core/foundation/skill-text/names.ts'
import { libraryDisk } from '#core/foundation/disk/portable.ts'
import { misfitsIn } from '#core/foundation/trees/copy.ts'
import { hashFolder, installationsIn, manifestOf, treeHashOf, walkTree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { givenPathOf } from '#core/kernel/reading/given-path.ts'
import { localOrigins } from '#core/kernel/reading/local-origins.ts'
import { looksChanged } from '#core/kernel/reading/reading.ts'
import { Reinstalls } from '#core/kernel/reading/reinstalls.ts'
import { lockedSkills, type LockedSkill } from '#core/kernel/skills/lock-files.ts'
import { originColumns, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import { newRecord, recordOf } from '#core/kernel/skills/skills.ts'
import type { Layout } from './layout.ts'
import { surroundingsOf } from './surroundings.ts'
import { addSkill, clearProject, reinstallSkill } from '#core/kernel/records/skill-rows.ts'
import { contentIn, isCopyOf } from '#core/kernel/reading/content.ts'

/** An id that is kept free for a skill, because a moved skill refers to it as `../id`. */
interface Reservation {
  path: string
  name: string
  id: string
}

/** Adopts the skills that the tools' folders hold or link to. The caller makes the links. */
export class Adoption {
  readonly #draft: Draft
  readonly #layout: Layout
  readonly #allocateId: (name: string) => string
  readonly #reserved = new Set<Reservation>()
  readonly #byPath: Map<string, SkillRow>
  /** Skills that an identical copy can merge into, by name and by uid. */
  readonly #twins = new Map<string, { record: SkillRecord; folder: string; treeHash: () => string }[]>()
  readonly #locks = new Map<string | null, ReturnType<typeof lockedSkills>>()
  readonly #reinstalls: Reinstalls
  readonly #localOriginOf: ReturnType<typeof localOrigins>
  /** The skills whose source was found, by its URL. */
  readonly #bySource = new Map<string, string[]>()
  readonly #taken = new Map<string, SkillRecord>()
  /** Folders that a moved skill expects to find beside it in the library. */
  readonly #neededSiblings = new Set<string>()
  /** Uids of the found skills whose row one of their copies has already taken. */
  readonly #claimed = new Set<string>()
  readonly #tracked = new Map<string, (name: string) => boolean>()
  /** By real folder, the uid of the row that it is listed under. */
  readonly #listedAs = new Map<string, string>()
  readonly #leftAlone = new Set<string>()
  readonly #chosen: ReadonlySet<string>

  /** `chosen` are the real folders that the user asked to adopt. Any other is adopted because it blocks a link. */
  constructor(draft: Draft, layout: Layout, chosen: ReadonlySet<string> = new Set()) {
    this.#chosen = chosen
    const skills = [...layout.skills.values()]
    this.#draft = draft
    this.#layout = layout
    this.#reinstalls = new Reinstalls(draft.ctx)
    this.#localOriginOf = localOrigins(draft.ctx)
    this.#allocateId = idAllocator(draft.ctx, skills, (path) => draft.isVacant(path))
    this.#byPath = new Map(skills.map((skill) => [skill.path, skill]))
    for (const skill of skills.filter(({ kind, missing }) => isManaged(kind) && !missing)) {
      this.#addTwin(skill, skill.path, () =>
        looksChanged(skill, 'deep') ? hashFolder(skill.path) : skill.tree_hash,
      )
    }
  }

  #addTwin(record: SkillRecord, folder: string, treeHash: () => string): void {
    for (const key of [record.link_name, record.uid])
      this.#twins.set(key, [...(this.#twins.get(key) ?? []), { record, folder, treeHash }])
  }

  #reservationOf(path: string, name: string): Reservation | undefined {
    const isCopy = (other: string): boolean => other === path || hashFolder(other) === hashFolder(path)
    return this.#reserved.values().find((each) => each.name === name && isCopy(each.path))
  }

  /** The id that this folder, or whichever identical copy moves first, will have in the library. */
  #reserveId(path: string, name: string): string {
    const reservation = this.#reservationOf(path, name) ?? { path, name, id: this.#allocateId(name) }
    this.#reserved.add(reservation)
    return reservation.id
  }

  #takeId(path: string, name: string, moves: boolean): string {
    const reservation = this.#reservationOf(path, name)
    if (!reservation || (!moves && reservation.path !== path)) return this.#allocateId(name)
    this.#reserved.delete(reservation)
    return reservation.id
  }

  isRegistered(path: string): boolean {
    return this.#byPath.get(path)?.kind === 'linked'
  }

  isTracked(path: string): boolean {
    const dir = dirname(path)
    const isTracked = this.#tracked.get(dir) ?? trackedIn(this.#draft.ctx.env, dir)
    this.#tracked.set(dir, isTracked)
    return isTracked(basename(path))
  }

  /** True if `../name` will mean the same from the library as it does beside `neighbour`. */
  #comesAlong(neighbour: string, visited: string[]): boolean {
    const inLibrary = join(this.#draft.ctx.paths.skills, basename(neighbour))
    if (existingRealPath(neighbour) === inLibrary || visited.includes(neighbour)) return true
    const taken = this.#taken.get(neighbour)
    if (taken) return taken.path === inLibrary
    if (!this.#chosen.has(neighbour) || !entryAt(neighbour)?.isDirectory()) return false
    if (this.#whyItStays(neighbour, visited)) return false
    const name = basename(neighbour)
    const twin = this.#twinOf(neighbour, name)
    const comes = twin ? twin.path === inLibrary : this.#reserveId(neighbour, name) === name
    if (comes) this.#neededSiblings.add(neighbour)
    return comes
  }

  #whyAnchored(path: string): MessageCode | undefined {
    const folder = this.#layout.folderAt(dirname(path))
    if (folder?.kind !== 'found' || folder.overlapsLibrary || folder.isFromSettings)
      return 'notice.staysElsewhere'
    if (entryAt(join(path, '.git')) || this.isTracked(path)) return 'notice.staysTracked'
    return isWritable(path) && isWritable(folder.dir) ? undefined : 'notice.staysReadOnly'
  }

  /** True if it cannot move, whatever it holds: it is outside the tools' folders, in git, or read-only. */
  isAnchored(path: string): boolean {
    return this.#whyAnchored(path) !== undefined
  }

  #whyItStays(path: string, visited: string[] = []): MessageCode | undefined {
    const anchor = this.#whyAnchored(path)
    if (anchor) return anchor
    const { linksOut, neighbours, checksOwnPath, isLostAt } = surroundingsOf(path)
    visited.push(path)
    const isCutOff = linksOut || isLostAt(join(this.#draft.ctx.paths.skills, basename(path)))
    if (isCutOff || !neighbours.every((each) => this.#comesAlong(each, visited)))
      return 'notice.staysWithSurroundings'
    if (this.#isUnfitForLibrary(path)) return 'notice.staysUnfit'
    return checksOwnPath ? 'notice.staysOwnPath' : undefined
  }

  #isUnfitForLibrary(path: string): boolean {
    const { paths } = this.#draft.ctx
    if (entryAt(path)?.dev === entryAt(paths.state)?.dev) return false
    const disk = libraryDisk(paths)
    // The disks without links ignore case too.
    if (!disk.ignoresCase) return false
    const { links, names } = misfitsIn(path, disk)
    return names || (links && !disk.hasLinks)
  }

  /** True if it may leave its place for good, with no link left there. */
  canMove(path: string): boolean {
    const stays = this.#whyItStays(path)
    return !stays || stays === 'notice.staysOwnPath'
  }

  /** The managed skill with the same content, and with whatever is installed in this folder too. */
  #twinOf(
    path: string,
    name: string,
    suits = (twin: SkillRecord) => twin.kind === 'library',
  ): SkillRecord | undefined {
    // A copy under another name has its twin's row. If it is needed as `../name`, it must keep that name.
    const uid = this.#neededSiblings.has(path) ? undefined : this.#listedAs.get(path)
    const twins = [uid ?? '', name]
      .flatMap((key) => this.#twins.get(key) ?? [])
      .filter(({ record }) => suits(record))
    if (twins.length === 0) return undefined
    const [treeHash, installed] = [hashFolder(path), installationsIn(path)]
    const equipped = twins.filter(({ folder }) => installed.every((each) => entryAt(join(folder, each))))
    // Apart from line endings and cards, which is trusted only of folders that can be read in full.
    const isCopy = ({ folder }: { folder: string }): boolean =>
      treeHash === treeHashOf(manifestOf(path, walkTree(path))) &&
      isCopyOf(contentIn(path), contentIn(folder))
    return (equipped.find((twin) => twin.treeHash() === treeHash) ?? equipped.find(isCopy))?.record
  }

  #projectAt(dir: string): string | null {
    return this.#layout.folderAt(dir)?.project ?? null
  }

  /** The project whose folder holds a skill that stays in place. */
  #homeOf(skill: SkillRecord): string | null {
    return this.#projectAt(dirname(skill.path)) ?? skill.project
  }

  /** An identical skill that stays in its folder, is global or of the same project, and has the same files around it. */
  #twinInPlaceOf(path: string, name: string, dir: string): SkillRecord | undefined {
    const homes = [null, this.#projectAt(dir)]
    const twin = this.#twinOf(
      path,
      name,
      (each) => each.kind === 'linked' && homes.includes(this.#homeOf(each)),
    )
    if (!twin || this.#neededSiblings.has(path) || this.isAnchored(path)) return undefined
    return this.#hasSameSurroundings(path, twin.path) ? twin : undefined
  }

  /** True if the skill has so far lived in a project's repository, and this exact copy can take its place. */
  #takesOver(path: string, { uid, kind, path: home }: SkillRow): boolean {
    return (
      kind === 'linked' &&
      this.#projectAt(dirname(home)) !== null &&
      !this.#draft.ctx.db.get('SELECT 1 FROM sm_placements WHERE skill_uid = ?', uid) &&
      hashFolder(path) === hashFolder(home)
    )
  }

  /** True for a copy that git tracks, of a skill that is managed elsewhere. It stays just as it is. */
  isLeftAlone(path: string): boolean {
    return this.#leftAlone.has(path)
  }

  /** True if each neighbour that the skill at `path` needs is also beside `other`, and the same goes for theirs. */
  #hasSameSurroundings(path: string, other: string, visited: string[] = []): boolean {
    if (visited.includes(path)) return true
    visited.push(path)
    const { linksOut, neighbours, isLostAt } = surroundingsOf(path)
    const isSkill = (folder: string): boolean => this.#chosen.has(folder) || this.#byPath.has(folder)
    const matches = (neighbour: string): boolean => {
      const here = existingRealPath(neighbour)
      const there = existingRealPath(join(dirname(other), basename(neighbour)))
      if (!here || !there) return false
      if (here === there) return true
      return (
        isSkill(here) &&
        isSkill(there) &&
        hashFolder(here) === hashFolder(there) &&
        this.#hasSameSurroundings(here, there, visited)
      )
    }
    return !linksOut && !isLostAt(other) && neighbours.every(matches)
  }

  #locked(project: string | null, folderName: string, name = folderName): LockedSkill | undefined {
    const lock = this.#locks.get(project) ?? lockedSkills(this.#draft.ctx, project)
    this.#locks.set(project, lock)
    return lock.get(folderName) ?? lock.get(name)
  }

  /** A repository has one notice, however many skills came from it. */
  #noticeSource(skill: string, url: string): void {
    const skills = [...(this.#bySource.get(url) ?? []), skill]
    this.#bySource.set(url, skills)
    const params = { count: skills.length, skills: shortList(skills, 5), path: url }
    const { notices } = this.#draft
    const at = notices.findIndex((each) => each.code === 'notice.sourceFound' && each.params.path === url)
    notices[at < 0 ? notices.length : at] = message('notice.sourceFound', params)
  }

  #originOf(skill: string, path: string, locked: LockedSkill | undefined): StoredOrigin | undefined {
    if (locked) return locked.origin
    const origin = this.#localOriginOf(path)
    if (origin) this.#noticeSource(skill, origin.url)
    return origin
  }

  /** The tool's folder may itself be a link, as to a Nix profile. */
  #givenPathOf(path: string, name: string, dir: string): string | null {
    const spelled = this.#layout.folderAt(dir)?.aliases.at(-1) ?? dir
    return givenPathOf(this.#draft.ctx, join(spelled, name), path, this.#layout.folders)
  }

  /** A found skill keeps its uid, and with it its tags and ratings. */
  #recordFor(
    path: string,
    name: string,
    dir: string,
    kind: 'library' | 'linked',
    listedAs?: SkillRow,
  ): SkillRecord {
    const { ctx } = this.#draft
    const row = this.#byPath.get(path) ?? listedAs
    const isFree = row && !this.#claimed.has(row.uid)
    const found =
      isFree && (row.kind === 'found' || (kind === 'library' && this.#takesOver(path, row))) ? row : undefined
    if (found) this.#claimed.add(found.uid)
    const keepsId = found?.kind === 'linked' && !entryAt(join(ctx.paths.skills, found.id))
    const id = keepsId ? found.id : this.#takeId(path, name, kind === 'library')
    const project = this.#projectAt(dir)
    const locked = this.#locked(project, name, found?.name)
    const origin = kind === 'library' ? this.#originOf(id, path, locked) : undefined
    const values = {
      id,
      kind,
      link_name: name,
      // A project's copy of a global skill does not make it that project's.
      project: found?.project === null ? null : project,
      path: kind === 'library' ? join(ctx.paths.skills, id) : path,
      given_path: kind === 'linked' ? this.#givenPathOf(path, name, dir) : null,
      mutable: flag(kind === 'linked'),
      approved_hash: null,
      ...(origin && originColumns(origin)),
    }
    const record = found ? { ...recordOf(found), ...values } : newRecord(ctx, { source_url: dir, ...values })
    if (found) reinstallSkill(this.#draft, record, values)
    else addSkill(this.#draft, record)
    if (!origin) this.#reinstalls.noteUnedited(this.#draft, record, path, locked)
    this.#draft.about(record, { reread: true })
    return record
  }

  #merge(path: string, dir: string, twin: SkillRecord): SkillRecord {
    this.#draft.trash(path, twin.id, { record: null })
    this.#draft.notice('notice.merged', { path, skill: twin.id })
    this.#draft.about(twin)
    // Wanted in two projects, or in a project and globally, it belongs to neither.
    if (twin.project !== null && twin.project !== this.#layout.folderAt(dir)?.project) {
      clearProject(this.#draft, twin)
    }
    return twin
  }

  #takeOnce(path: string, name: string, dir: string, listedAs?: SkillRow): SkillRecord {
    const stays = this.#whyItStays(path)
    // A script that checks its own path works in a copy too.
    const canLeave = !stays || stays === 'notice.staysOwnPath'
    const twin = (canLeave ? this.#twinOf(path, name) : undefined) ?? this.#twinInPlaceOf(path, name, dir)
    if (twin) return this.#merge(path, dir, twin)
    const isCommitted = stays === 'notice.staysTracked' && !entryAt(join(path, '.git'))
    const managed = isCommitted && this.#twinOf(path, name, ({ uid }) => uid === listedAs?.uid)
    if (managed) {
      this.#leftAlone.add(path)
      this.#draft.notice('notice.identicalStays', { path, skill: managed.id })
      return managed
    }
    if (stays && (!canLeave || this.#chosen.has(path))) {
      const record = this.#recordFor(path, name, dir, 'linked', listedAs)
      this.#addTwin(record, path, () => hashFolder(path))
      this.#draft.changes.push({ action: 'register', path, skill: record.id })
      this.#draft.notice(stays, { path, skill: record.id })
      return record
    }
    const record = this.#recordFor(path, name, dir, 'library', listedAs)
    this.#draft.move(path, record.path, record.id)
    if (record.id !== name) this.#draft.notices.push(describeNewId(name, record.id))
    this.#addTwin(record, path, () => hashFolder(path))
    return record
  }

  /**
   * Moves the real folder `path` into the library, merges it with an identical skill there, or registers it
   * where it is. `dir` is the tool's folder where it was seen, under `name`; `listedAs` is the skill that it counts as.
   */
  take(path: string, name: string, dir: string, listedAs?: SkillRow): SkillRecord {
    const known = this.#taken.get(path) ?? this.#byPath.get(path)
    if (known && known.kind !== 'found') return known
    if (listedAs) this.#listedAs.set(path, listedAs.uid)
    const record = this.#takeOnce(path, name, dir, listedAs)
    this.#taken.set(path, record)
    return record
  }
}
