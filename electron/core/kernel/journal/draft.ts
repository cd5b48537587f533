import { basename, dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message, type Message, type MessageCode, type MessageParams } from '#shared/messages.ts'
import type { Change, Conflict, FileDiff, Plan, ToolEffect } from '#shared/model/plan.ts'
import type { SkillLook } from '#shared/model/sources.ts'
import { SecondThread } from '#core/foundation/base/second-thread.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRecord, Tables } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import { entryAt, isFolder, linkTextAt, selfAndParents } from '#core/foundation/disk/locate.ts'
import { readBytes } from '#core/foundation/disk/read.ts'
import { clip } from '#core/foundation/disk/text.ts'
import type { ParsedEntry } from '#core/foundation/skill-text/document.ts'
import { fitCopy, runCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { installationsIn, MAX_SNAPSHOT_FILE_BYTES } from '#core/foundation/trees/tree.ts'
import {
  changesNothing,
  identityOf,
  primaryKeyOf,
  type KeyOf,
  type RowChange,
  type Values,
} from './row-changes.ts'
import type { FileState, Step } from './steps.ts'

export const trashName = (id: string, path: string): string => `${id}-${clip(basename(path), 50)}`

const NEW_FILE_MODE = 0o644

/** Builds a folder. It may return the links in it that could not be made. */
export type Fill = (path: string) => string[] | void

interface Staging {
  path: string
  /** Set if the folder is a plain copy, which either thread can make. */
  copy: CopyPlan | undefined
  /** Builds the folder. Given what `copy` has `leftOut`, it only finishes it. */
  fill: (path: string, leftOut?: string[]) => void
}

/** An operation being planned. Planning changes nothing: it only collects steps and row changes here. */
export class Draft {
  readonly ctx: Context
  /** A planner starts it if there is much to do. */
  readonly thread: SecondThread
  /** Every planner sets this. */
  summary = message('op.change')
  /** Set when this operation is the undoing of another. */
  undoes: number | null = null
  /** The later operations that this undo takes back too, because they depend on that one. */
  readonly alsoUndoes: number[] = []
  /** Set for an undo that returns to an earlier state as a whole, so that nothing derived needs to follow. */
  restoresExactly = false
  needsReason = false
  /** Set if the plan goes by what every skill's SKILL.md says. */
  readsEveryEntry = false
  /** Stands in the log and the history if the person gives no reason of their own. */
  defaultReason: string | null = null

  readonly changes: Change[] = []
  readonly conflicts: Conflict[] = []
  readonly diffs: FileDiff[] = []
  readonly effects: ToolEffect[] = []
  readonly looks: SkillLook[] = []
  readonly failures: Message[] = []
  readonly notices: Message[] = []
  readonly consents: Message[] = []
  readonly skills: string[] = []

  readonly steps: Step[] = []
  readonly rows: RowChange[] = []
  /** Folders to build in the staging area before the first step. */
  readonly stagings: Staging[] = []
  /** Uids of the skills whose folders must be read again afterwards. */
  readonly touched = new Set<string>()
  /** By uid, whom a skill's new iteration is put down to, if not the person who runs the operation. */
  readonly credits = new Map<string, { author: string; reason: string | null }>()
  /** By uid, what planning has already parsed. It saves parsing again if the bytes turn out the same. */
  readonly parsed = new Map<string, ParsedEntry>()
  /** Uids of the skills that the operation is about. */
  readonly concerned = new Set<string>()

  /** The disk as it will be after the steps so far. */
  readonly #pending = new Map<string, 'gone' | 'present'>()
  readonly #pendingFiles = new Map<string, FileState>()
  readonly #knownFolders = new Set<string>()
  readonly #named = new Set<string>()
  readonly #changedRows = new Set<string>()
  readonly #linkless: ReadonlySet<string>

  /** `linkless` are the folders where an earlier attempt at this operation could make no link. */
  constructor(
    ctx: Context,
    linkless: ReadonlySet<string> = new Set(),
    thread = new SecondThread(ctx.programs),
  ) {
    this.ctx = ctx
    this.thread = thread
    this.#linkless = linkless
  }

  canLinkIn(dir: string): boolean {
    return !this.#linkless.has(dir)
  }

  notice(code: MessageCode, params?: MessageParams): void {
    this.notices.push(message(code, params))
  }

  consent(code: MessageCode, params?: MessageParams): void {
    this.consents.push(message(code, params))
  }

  /** Names a skill that the operation is about. `reread` it if its folder changes. */
  about(skill: Pick<SkillRecord, 'uid' | 'id'>, { reread = false } = {}): void {
    if (!this.#named.has(skill.id)) this.skills.push(skill.id)
    this.#named.add(skill.id)
    this.concerned.add(skill.uid)
    if (reread) this.touched.add(skill.uid)
  }

  isVacant(path: string): boolean {
    const planned = this.#pending.get(path)
    if (planned) return planned === 'gone'
    return !entryAt(path) || selfAndParents(path).some((folder) => this.#pending.has(folder))
  }

  ensureFolder(path: string): void {
    if (this.#knownFolders.has(path)) return
    if (this.isVacant(path)) {
      this.ensureFolder(dirname(path))
      this.steps.push({ kind: 'mkdir', path })
      this.#pending.set(path, 'present')
    } else if (!this.#pending.has(path) && !isFolder(path)) throw new Refusal('error.notAFolder', { path })
    this.#knownFolders.add(path)
  }

  /** Happens only if the folder is empty by then. */
  removeEmptyFolder(path: string): void {
    this.steps.push({ kind: 'rmdir', path })
    this.#pending.set(path, 'gone')
    this.#knownFolders.delete(path)
  }

  #arrive(step: Step): void {
    this.ensureFolder(dirname(step.path))
    this.steps.push(step)
    this.#pending.set(step.path, 'present')
  }

  /** Builds a folder out of sight, then moves it into place whole. */
  place(change: Change, content: Fill | CopyPlan, treeHash?: string): void {
    const from = join(this.ctx.paths.staging, String(this.stagings.length))
    const build = (to: string): string[] => ('items' in content ? runCopy(content, to) : (content(to) ?? []))
    const fill = (to: string, leftOut = build(to)): void => {
      if (!this.canLinkIn(dirname(change.path)) && isFolder(to)) leftOut.push(...fitCopy(to))
      // Only copying shows this. The plan shares the list of notices, so the result names them.
      for (const path of leftOut) this.notice('notice.leftOutOfCopy', { path: join(change.path, path) })
    }
    this.stagings.push({ path: from, copy: 'items' in content ? content : undefined, fill })
    this.#arrive({ kind: 'move', from, path: change.path, staged: true, treeHash })
    this.changes.push(change)
  }

  move(from: string, path: string, skill?: string): void {
    this.#arrive({ kind: 'move', from, path })
    this.#pending.set(from, 'gone')
    this.changes.push({ action: 'move', path, from, skill })
  }

  /** With `listing`, the trash shows it and can restore it. Without, it is only an unchanged copy of ours. */
  trash(path: string, skill?: string, listing?: { record: SkillRecord | null }): void {
    const id = newUid()
    const location = trashName(id, path)
    this.steps.push({ kind: 'move', from: path, path: join(this.ctx.paths.trash, location) })
    this.#pending.set(path, 'gone')
    this.changes.push({ action: 'trash', path, skill })
    if (!listing) return
    const record = listing.record && JSON.stringify(listing.record)
    this.put('sm_trash', { id, at: this.ctx.now(), original_path: path, location, skill: record })
  }

  /** Takes away a copy of ours whose content is unchanged. If something was installed in it, the trash lists it. */
  trashCopy(path: string, skill?: string): void {
    this.trash(path, skill, installationsIn(path).length > 0 ? { record: null } : undefined)
  }

  /** A link to a `skill` is read through before it counts as made. */
  link(path: string, target: string, skill?: string): void {
    this.#arrive({ kind: 'link', path, target, ...(skill && { sure: true }) })
    this.changes.push({ action: 'link', path, from: target, skill })
  }

  unlink(path: string, skill?: string, target = linkTextAt(path) ?? ''): void {
    this.steps.push({ kind: 'unlink', path, target })
    this.#pending.set(path, 'gone')
    this.changes.push({ action: 'unlink', path, from: target, skill })
  }

  #stateOf(path: string): FileState {
    const planned = this.#pendingFiles.get(path)
    if (planned !== undefined) return planned
    const entry = this.isVacant(path) ? undefined : entryAt(path)
    if (entry && !entry.isFile()) throw new Refusal('error.notAFile', { path })
    const state = entry
      ? { hash: this.ctx.snapshots.put(readBytes(path, MAX_SNAPSHOT_FILE_BYTES)), mode: entry.mode & 0o777 }
      : null
    this.#pendingFiles.set(path, state)
    return state
  }

  /** A file as the steps so far leave it. A later `write` happens only if the file is still as read here. */
  read(path: string): Uint8Array | null {
    const state = this.#stateOf(path)
    return state && this.ctx.snapshots.get(state.hash)
  }

  /** Says what the steps so far leave at `path`, where they have moved a file there. */
  expect(path: string, state: FileState): void {
    this.#pendingFiles.set(path, state)
  }

  /** `path` must be real. `null` deletes the file; its bytes stay in the snapshots. */
  write(path: string, content: Uint8Array | string | null, skill?: string, mode?: number): void {
    const before = this.#stateOf(path)
    const bytes = content === null ? null : Buffer.from(content)
    const after = bytes && {
      hash: this.ctx.snapshots.put(bytes),
      mode: mode ?? before?.mode ?? NEW_FILE_MODE,
    }
    if (before?.hash === after?.hash && before?.mode === after?.mode) return
    this.#arrive({ kind: 'write', path, before, after })
    this.#pendingFiles.set(path, after)
    if (!after) this.#pending.set(path, 'gone')
    this.changes.push({ action: after ? 'write' : 'remove', path, skill })
  }

  /** `write`, for small files that we make by the thousand. */
  writeUnflushed(path: string, content: string, skill?: string): void {
    this.write(path, content, skill)
    const step = this.steps.at(-1)
    if (step?.kind === 'write' && step.path === path) step.unflushed = true
  }

  changeRow(change: RowChange): void {
    if (this.#changedRows.has(identityOf(change)) || !changesNothing(this.ctx.db, change))
      this.changeRowUnchecked(change)
  }

  /** For a change that the planner knows to be one. It saves a query, which counts where there are thousands. */
  changeRowUnchecked(change: RowChange): void {
    this.#changedRows.add(identityOf(change))
    this.rows.push(change)
  }

  put<Table extends keyof Tables>(table: Table, row: Tables[Table]): void {
    this.changeRow({ kind: 'put', table, key: primaryKeyOf(table, row), values: row })
  }

  update<Table extends keyof Tables>(table: Table, key: KeyOf<Table>, values: Partial<Tables[Table]>): void {
    const given = Object.entries(values).filter(([, value]) => value !== undefined)
    if (given.length === 0) return
    this.changeRow({
      kind: 'update',
      table,
      key: primaryKeyOf(table, key as Values),
      values: Object.fromEntries(given) as Values,
    })
  }

  delete<Table extends keyof Tables>(table: Table, key: KeyOf<Table>): void {
    this.changeRow({ kind: 'delete', table, key: primaryKeyOf(table, key as Values) })
  }

  /** An undo keeps the summary of what it takes back, which alone would say the opposite of what happens. */
  get title(): Message {
    return this.undoes === null ? this.summary : message('op.undo', { what: this.summary })
  }

  get isEmpty(): boolean {
    return this.steps.length === 0 && this.rows.length === 0 && this.undoes === null
  }

  toPlan(): Plan {
    const summary = this.title
    const { changes, conflicts, diffs, effects, looks, failures, notices, consents, skills } = this
    // An overlap moves whenever any skill changes, and is no part of what a person agrees to.
    const shown = looks.map((look) => ({ ...look, overlap: null }))
    const digest = hashOf(JSON.stringify([summary, changes, conflicts, diffs, shown, consents, skills]))
    return { summary, changes, conflicts, diffs, effects, looks, failures, notices, consents, skills, digest }
  }
}
