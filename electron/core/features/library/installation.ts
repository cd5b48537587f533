import { basename, dirname, join } from 'node:path'
import type { SkillRecord, SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { canHold, portableName } from '#core/foundation/disk/portable.ts'
import { readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { siblingsNamedIn } from '#core/foundation/skill-text/siblings.ts'
import { manifestOfCopy } from '#core/foundation/trees/copy.ts'
import { diffOfBytes } from '#core/foundation/trees/diff.ts'
import { scriptsIn, scriptsOfCopy } from '#core/foundation/trees/scripts.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import { storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { mayBeRunnable } from '#core/kernel/manifests/stored.ts'
import { givenPathOf } from '#core/kernel/reading/given-path.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { AS_FIRST_INSTALLED, originColumns, repositoryKey } from '#core/kernel/skills/origin.ts'
import { entryPathOf, newRecord } from '#core/kernel/skills/skills.ts'
import type { Arrival } from '#core/services/risks/look.ts'
import { seriousKeys } from '#core/services/risks/scan.ts'
import { withCardsOf } from '#core/features/merging/carry-cards.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { requirementsIn } from '#core/features/runnable/execution/python.ts'
import { aboutLeftOut, shownPath, type Candidate, type Source } from '#core/features/sources/candidates.ts'
import { aboutUnread } from '#core/features/sources/left-out.ts'
import { seenAmong } from '#core/features/sources/locate.ts'
import { pluginPathsIn } from '#core/features/sources/mentions.ts'
import type { Needs } from '#core/features/sources/needs.ts'
import { aboutFiles, standIns, withStandIns } from '#core/features/sources/unfetched.ts'
import { dropWaitingUpdate } from '#core/features/sources/upstream.ts'
import { aboutFailures, aboutNeeds } from '#core/features/sources/whole.ts'
import { replaceCopies, replacementOf } from '#core/features/targets/follow-copies.ts'
import { addSkill, reinstallSkill } from '#core/kernel/records/skill-rows.ts'
import type { Listed } from './namesakes.ts'
import { copyFrom, withoutGit } from '#core/features/targets/place.ts'
import type { Arriving, Layout } from '#core/features/targets/layout.ts'
import { layoutAfter } from '#core/features/targets/planned-layout.ts'
import { inspect, inspectAhead, type Inspection } from './inspect.ts'

/** Brings the chosen skills of one source into a plan. */
export class Installation {
  readonly added = new Map<Candidate, SkillRecord>()
  readonly arrivals: Arrival[] = []
  readonly #needs = new Map<Candidate, Needs>()
  /** By the folder that each copy will have. */
  readonly #arriving = new Map<string, Arriving>()
  readonly #draft: Draft
  readonly #source: Source
  readonly #byName: Map<string, Candidate[]>
  /** One time for all, or the speed of the machine would decide which of two variants counts as the original. */
  readonly #addedAt: number
  #inspected = new Map<Candidate, Inspection | undefined>()

  /** `all` are the skills of the whole source, whichever folder of it was asked for. */
  constructor(draft: Draft, source: Source, all: Candidate[]) {
    this.#byName = Map.groupBy(all, ({ document }) => document.name)
    this.#draft = draft
    this.#source = source
    this.#addedAt = draft.ctx.now()
  }

  /** If the second thread is started, it helps to read these skills, which are likely to be installed. */
  async expect(candidates: Candidate[]): Promise<void> {
    if (this.#draft.thread.isStarted)
      this.#inspected = await inspectAhead(this.#draft, this.#source, candidates)
  }

  /** Plans the copy to `path`, and returns the columns that say where it came from and whether it is held. */
  #copy(candidate: Candidate, id: string, path: string, replaces?: SkillRow): Partial<SkillRecord> {
    const [draft, source] = [this.#draft, this.#source]
    const inspection = this.#inspected.get(candidate) ?? inspect(candidate, source.kind, source.listings)
    const { copy, examined, unfetched, packages } = inspection
    for (const skipped of copy.skipped)
      draft.notice('notice.linkSkipped', { path: shownPath(source, skipped) })
    const change = { action: 'add', path, from: shownPath(source, candidate.realPath), skill: id } as const
    const held = seriousKeys(examined.risks)
    const current = replaces && unfetched.size > 0 ? currentTree(draft.ctx, replaces) : []
    const { files, outdated } = standIns(unfetched, path, current)
    const whole = files.size > 0 ? withStandIns(copy, path, files) : copy
    const lacking = [...unfetched.keys()]
      .filter((place) => !files.has(place) && !outdated.includes(place))
      .filter((place) => copy.items.some((item) => item.path === `/${place}`))
    draft.notices.push(
      ...aboutFiles('notice.realFilesKept', id, outdated),
      ...aboutFiles('notice.notFetched', id, lacking),
      ...aboutFailures(source, candidate, copy.needs),
      ...aboutLeftOut(source, candidate, id, copy),
    )
    this.#needs.set(candidate, copy.needs)

    const scripts = whole === copy ? inspection.scripts : scriptsOfCopy(whole)
    const replacement = replaces && withCardsOf(draft, replaces, whole)
    draft.place(change, replacement?.fill ?? copy, replacement?.treeHash)
    if (replacement && held.length === 0)
      replaceCopies(draft, replaces, {
        ...replacement,
        scripts,
        hasNewPackages: packages !== undefined,
      })
    this.#arriving.set(path, {
      scripts: () => scripts,
      copy: () => (replaces && replacementOf(draft, replaces)) ?? copyFrom(withoutGit(whole)),
    })
    this.arrivals.push({ id, document: candidate.document, ...examined })
    if (held.length > 0) draft.notice('notice.held', { skill: id })
    const { kind, url, ref, revision } = source
    const base = replaces
      ? storeManifest(draft.ctx, manifestOfCopy(whole, draft.ctx.snapshots))
      : AS_FIRST_INSTALLED
    const seen = seenAmong(this.#byName.get(candidate.document.name) ?? [], candidate)
    return {
      ...originColumns({ kind, url, ref, revision, path: candidate.path, base, seen, packages }),
      held_for: JSON.stringify(held),
    }
  }

  add(candidate: Candidate, id: string, inPlace: boolean): void {
    const draft = this.#draft
    const { name, disk } = candidate
    const identity = {
      id,
      added_at: this.#addedAt,
      link_name: canHold(disk, name) ? name : portableName(name),
    }
    const path = inPlace ? candidate.realPath : join(draft.ctx.paths.skills, id)
    if (inPlace) {
      walkTree(path)
      draft.changes.push({ action: 'register', path, skill: id })
    }
    const record = inPlace
      ? newRecord(draft.ctx, {
          ...identity,
          kind: 'linked',
          path,
          given_path: givenPathOf(draft.ctx, shownPath(this.#source, path), path),
          source_url: this.#source.url,
          mutable: 1,
        })
      : newRecord(draft.ctx, { ...identity, kind: 'library', path, ...this.#copy(candidate, id, path) })
    addSkill(draft, record)
    draft.parsed.set(record.uid, candidate)
    draft.about(record, { reread: true })
    this.added.set(candidate, record)
  }

  /** The library's folder goes to the trash, and the skill keeps its id, cards, history and links. */
  async replace(candidate: Candidate, row: SkillRow): Promise<void> {
    const draft = this.#draft
    const skill = await refreshSkill(draft.ctx, row)
    draft.about(skill, { reread: true })
    draft.consent('consent.replace', { skill: skill.id })
    if (!skill.missing)
      draft.diffs.push(
        diffOfBytes(`${skill.id}/${ENTRY_FILE}`, readEntryBytes(entryPathOf(skill)), candidate.bytes),
      )
    if (entryAt(skill.path)) draft.trash(skill.path, skill.id, { record: null })
    const columns = { ...this.#copy(candidate, skill.id, skill.path, skill), update_state: null }
    reinstallSkill(draft, skill, columns)
    dropWaitingUpdate(draft, skill)
    this.added.set(candidate, { ...skill, ...columns, approved_hash: null })
  }

  /** The layout as the plan leaves it, with what linking has to know of skills that are not on the disk yet. */
  layout(): Layout {
    const layout = layoutAfter(this.#draft)
    layout.arriving = this.#arriving
    for (const [candidate, { uid, path }] of this.added) {
      const { name, description, body } = candidate.document
      const scripts = this.#arriving.get(path)?.scripts() ?? scriptsIn(path)
      const named = new Set([
        ...siblingsNamedIn(body),
        ...(this.#needs.get(candidate)?.siblings ?? []),
        ...scripts.flatMap((script) => script.siblings),
      ])
      named.delete(basename(path))
      const skill = layout.skills.get(uid)
      if (skill) Object.assign(skill, { name, description, missing: 0, siblings: JSON.stringify([...named]) })
    }
    return layout
  }

  reportProblems(library: readonly Listed[]): void {
    const [draft, source] = [this.#draft, this.#source]
    const names = new Set([...library, ...this.added.values()].map((skill) => skill.link_name))
    // Another source's skill of that name is not the one that is meant.
    const isKin = ({ source_url }: Listed): boolean =>
      !source_url || repositoryKey(source_url) === repositoryKey(source.url) || source.kind === 'folder'
    const isFromHere = (name: string): boolean =>
      this.added.values().some(({ link_name }) => link_name === name) ||
      library.some((skill) => skill.link_name === name && isKin(skill))
    for (const [candidate, { id: skill }] of this.added) {
      const { document, realPath, generated } = candidate
      if (generated) draft.notice('notice.entryGenerated', { skill })
      const runnable = mayBeRunnable(source.listings.get(realPath) ?? []) && readManifest(realPath)
      if (runnable) {
        for (const problem of runnable.problems) draft.notice('notice.notRunnable', { skill, problem })
        const packages = requirementsIn(realPath).join(', ')
        if (packages) draft.notice('notice.requirements', { skill, packages })
      }
      for (const { line, said } of document.findings)
        draft.notice('notice.finding', { skill, line, finding: said })
      const needs = this.#needs.get(candidate)
      // One that stays in place keeps what is around it, but no agent loads it as part of a plugin.
      draft.notices.push(
        ...(needs
          ? aboutNeeds(skill, needs, (name) => names.has(name))
          : aboutFiles('notice.willBeMissing', skill, pluginPathsIn(document.body))),
      )
      for (const name of needs?.siblings ?? siblingsNamedIn(document.body)) {
        if (!(names.has(name) && (!needs || isFromHere(name))) && entryAt(join(dirname(realPath), name)))
          draft.notice('notice.siblingLeft', { skill, name })
      }
    }
    for (const nested of source.candidates) {
      let outer = nested.parent
      while (outer && !this.added.has(outer)) outer = outer.parent
      if (outer) draft.notice('notice.nested', { path: nested.path, skill: this.added.get(outer)?.id ?? '' })
    }
    draft.notices.push(...aboutUnread(source))
  }
}
