import { basename, dirname, join } from 'node:path'
import type { MessageCode } from '#shared/messages.ts'
import { trackedIn } from '../disk/git.ts'
import { entryAt, existingRealPath, isWritable } from '../disk/locate.ts'
import { hashFolder, installationsIn } from '../disk/tree.ts'
import type { Draft } from '../operations/draft.ts'
import { flag, type SkillRecord, type SkillRow } from '../storage/rows.ts'
import type { Layout } from '../targets/layout.ts'
import { idAllocator } from './names.ts'
import { looksChanged } from './reading.ts'
import { newRecord, recordOf } from './skills.ts'
import { surroundingsOf } from './surroundings.ts'
import { lockedOrigins } from '../sources/lock-files.ts'
import { originColumns, type StoredOrigin } from '../sources/origin.ts'

/** Takes folders that lie in or behind the tools' folders under management. It leaves linking to its caller. */
export class Adoption {
  readonly #draft: Draft
  readonly #layout: Layout
  readonly #allocateId: (name: string) => string
  readonly #byPath: Map<string, SkillRow>
  /** Skills that an identical copy can merge into, by name. */
  readonly #twins = new Map<string, { record: SkillRecord; liesAt: string; treeHash: () => string }[]>()
  readonly #locks = new Map<string | null, ReturnType<typeof lockedOrigins>>()
  readonly #taken = new Map<string, SkillRecord>()
  readonly #tracked = new Map<string, (name: string) => boolean>()

  readonly #chosen: ReadonlySet<string>

  /** `chosen` are the real folders that this plan will take, if there are several. */
  constructor(draft: Draft, layout: Layout, chosen: ReadonlySet<string> = new Set()) {
    this.#chosen = chosen
    const skills = [...layout.skills.values()]
    this.#draft = draft
    this.#layout = layout
    this.#allocateId = idAllocator(draft.ctx, skills)
    this.#byPath = new Map(skills.map((skill) => [skill.path, skill]))
    for (const skill of skills.filter(({ kind, missing }) => kind === 'library' && !missing)) {
      this.#addTwin(skill, skill.path, () =>
        looksChanged(skill, 'deep') ? hashFolder(skill.path) : skill.tree_hash,
      )
    }
  }

  #addTwin(record: SkillRecord, liesAt: string, treeHash: () => string): void {
    this.#twins.set(record.link_name, [
      ...(this.#twins.get(record.link_name) ?? []),
      { record, liesAt, treeHash },
    ])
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
  #comesAlong(neighbour: string, entered: string[]): boolean {
    const inLibrary = join(this.#draft.ctx.paths.skills, basename(neighbour))
    if (existingRealPath(neighbour) === inLibrary || entered.includes(neighbour)) return true
    const taken = this.#taken.get(neighbour)
    if (taken) return taken.path === inLibrary
    if (!this.#chosen.has(neighbour) || !entryAt(neighbour)?.isDirectory()) return false
    const nameIsItsOwn =
      this.#draft.isVacant(inLibrary) || this.#twinOf(neighbour, basename(neighbour))?.path === inLibrary
    return nameIsItsOwn && !this.#whyItStays(neighbour, entered)
  }

  #whyItStays(path: string, entered: string[] = []): MessageCode | undefined {
    const folder = this.#layout.folderAt(dirname(path))
    if (folder?.kind !== 'found' || folder.overlapsLibrary) return 'notice.staysElsewhere'
    if (entryAt(join(path, '.git')) || this.isTracked(path)) return 'notice.staysTracked'
    if (!isWritable(path) || !isWritable(folder.dir)) return 'notice.staysReadOnly'
    const { linksOut, neighbours } = surroundingsOf(path)
    entered.push(path)
    return linksOut || !neighbours.every((each) => this.#comesAlong(each, entered))
      ? 'notice.staysWithSurroundings'
      : undefined
  }

  canMove(path: string): boolean {
    return !this.#whyItStays(path)
  }

  /** The library skill with the same content, and with whatever is installed in this folder too. */
  #twinOf(path: string, name: string): SkillRecord | undefined {
    const twins = this.#twins.get(name)
    if (!twins) return undefined
    const [treeHash, installed] = [hashFolder(path), installationsIn(path)]
    return twins.find(
      (twin) => twin.treeHash() === treeHash && installed.every((each) => entryAt(join(twin.liesAt, each))),
    )?.record
  }

  #lockedOrigin(project: string | null, folderName: string, name = folderName): StoredOrigin | undefined {
    const origins = this.#locks.get(project) ?? lockedOrigins(this.#draft.ctx, project)
    this.#locks.set(project, origins)
    return origins.get(folderName) ?? origins.get(name)
  }

  /** A found skill keeps its uid, and with it its tags and ratings. */
  #recordFor(path: string, name: string, dir: string, kind: 'library' | 'linked'): SkillRecord {
    const { ctx } = this.#draft
    const found = this.#byPath.get(path)
    const id = this.#allocateId(name)
    const project = this.#layout.folderAt(dir)?.project ?? null
    const origin = kind === 'library' ? this.#lockedOrigin(project, name, found?.name) : undefined
    const values = {
      id,
      kind,
      link_name: name,
      project,
      path: kind === 'library' ? join(ctx.paths.skills, id) : path,
      mutable: flag(kind === 'linked'),
      approved_hash: null,
      ...(origin && originColumns(origin)),
    }
    const record = found ? { ...recordOf(found), ...values } : newRecord(ctx, { source_url: dir, ...values })
    if (found) this.#draft.update('sm_skills', record, values)
    else this.#draft.put('sm_skills', record)
    this.#draft.about(record, { reread: true })
    return record
  }

  #merge(path: string, dir: string, twin: SkillRecord): SkillRecord {
    this.#draft.trash(path, twin.id, { record: null })
    this.#draft.notice('notice.merged', { path, skill: twin.id })
    this.#draft.about(twin)
    // Wanted in two projects, or in a project and globally, it belongs to neither.
    if (twin.project !== null && twin.project !== this.#layout.folderAt(dir)?.project) {
      this.#draft.update('sm_skills', twin, { project: null })
    }
    return twin
  }

  #takeOnce(path: string, name: string, dir: string): SkillRecord {
    const stays = this.#whyItStays(path)
    if (stays) {
      const record = this.#recordFor(path, name, dir, 'linked')
      this.#draft.changes.push({ action: 'register', path, skill: record.id })
      this.#draft.notice(stays, { path, skill: record.id })
      return record
    }
    const twin = this.#twinOf(path, name)
    if (twin) return this.#merge(path, dir, twin)

    const record = this.#recordFor(path, name, dir, 'library')
    this.#draft.move(path, record.path, record.id)
    if (record.id !== name) this.#draft.notice('notice.keptBoth', { name, skill: record.id })
    this.#addTwin(record, path, () => hashFolder(path))
    return record
  }

  /**
   * Moves the real folder `path` into the library, merges it with an identical skill there, or registers it
   * where it is. `dir` is the tool's folder where it was seen, under `name`.
   */
  take(path: string, name: string, dir: string): SkillRecord {
    const known = this.#taken.get(path) ?? this.#byPath.get(path)
    if (known && known.kind !== 'found') return known
    const record = this.#takeOnce(path, name, dir)
    this.#taken.set(path, record)
    return record
  }
}
