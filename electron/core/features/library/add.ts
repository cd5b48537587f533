import { dirname, join } from 'node:path'
import type { CommandResult, ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import { isManaged } from '#shared/model/skill.ts'
import { isFetched } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRecord, SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, isInside } from '#core/foundation/disk/locate.ts'
import { canHold, isPortableName, portableName } from '#core/foundation/disk/portable.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import { readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { describeNewId, idAllocator } from '#core/foundation/skill-text/names.ts'
import { siblingsNamedIn } from '#core/foundation/skill-text/siblings.ts'
import { manifestOfCopy, runCopy } from '#core/foundation/trees/copy.ts'
import { diffOfBytes } from '#core/foundation/trees/diff.ts'
import { scriptsIn } from '#core/foundation/trees/scripts.ts'
import { MAX_SKILL_FILES, walkTree } from '#core/foundation/trees/tree.ts'
import { storeManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { mayBeRunnable } from '#core/kernel/manifests/stored.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { givenPathOf } from '#core/kernel/reading/given-path.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { AS_FIRST_INSTALLED, originColumns, repositoryKey } from '#core/kernel/skills/origin.ts'
import { allSkills, entryPathOf, isHeld, newRecord, summaryOf } from '#core/kernel/skills/skills.ts'
import { examine, showArrivals, type Arrival } from '#core/services/risks/look.ts'
import { seriousKeys } from '#core/services/risks/scan.ts'
import { withCardsOf } from '#core/features/merging/carry-cards.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { requirementsIn } from '#core/features/runnable/execution/python.ts'
import { packagesHashOf } from '#core/features/sources/bulk.ts'
import {
  aboutLeftOut,
  copyOf,
  isListed,
  readOutline,
  shownPath,
  type Candidate,
  type Source,
} from '#core/features/sources/candidates.ts'
import { fetchSource, mayReuse, type Fetched } from '#core/features/sources/fetch.ts'
import { aboutAside, aboutUnlisted, aboutUnread } from '#core/features/sources/left-out.ts'
import { seenAmong } from '#core/features/sources/locate.ts'
import { pluginsIn } from '#core/features/sources/marketplace.ts'
import { pluginPathsIn } from '#core/features/sources/mentions.ts'
import type { Needs } from '#core/features/sources/needs.ts'
import { aboutFiles, standIns, unfetchedIn, withStandIns } from '#core/features/sources/unfetched.ts'
import { dropWaitingUpdate, rememberSource } from '#core/features/sources/upstream.ts'
import { aboutFailures, aboutNeeds, makeWhole, pickNamed, siblingsFor } from '#core/features/sources/whole.ts'
import { replaceCopies } from '#core/features/targets/follow-copies.ts'
import { withdrawSkills } from '#core/features/targets/withdraw.ts'
import { lazyHash, Namesakes } from './namesakes.ts'
import { addSkill, reinstallSkill } from '#core/kernel/records/skill-rows.ts'

type Choices = Pick<ParsedInput<'skills.add'>, 'skills' | 'link' | 'onClash'> & {
  /** By path in the source, the name that a skill is to have instead of its folder's. */
  names?: Map<string, string>
}

export async function inspectSource(
  ctx: Context,
  input: ParsedInput<'skills.inspectSource'>,
): Promise<CommandResult<'skills.inspectSource'>> {
  // A plugin is chosen from a list that has just been fetched.
  const fetched = await fetchSource(ctx, input, input.plugin !== undefined)
  const plugins = input.plugin
    ? []
    : pluginsIn(fetched.root).map(({ name, description, elsewhere }) => ({ name, description, elsewhere }))
  const source = await readOutline(ctx, fetched, { mayBeEmpty: plugins.length > 0 })
  const namesakes = new Namesakes(ctx, allSkills(ctx), source)
  const chosen = source.named
    ? await pickNamed(ctx, source, source.named)
    : source.candidates.filter(isListed)
  await makeWhole(
    ctx,
    source,
    chosen.filter((candidate) => namesakes.mayCompare(candidate)),
  )
  const skills = chosen.map((candidate) => {
    const { twin, rivals } = namesakes.of(candidate)
    const { name, path, document } = candidate
    const state = twin ? ('present' as const) : rivals.length > 0 ? ('clash' as const) : ('new' as const)
    const held = twin?.row !== undefined && isHeld(twin.row)
    const aside = source.named ? null : (candidate.aside ?? null)
    return { name, path, description: document.description, findings: document.findings, state, held, aside }
  })
  const notices = [
    ...(source.notices ?? []),
    ...(source.named
      ? []
      : [...(source.failed?.values() ?? []), ...aboutUnread(source), ...aboutUnlisted(source.candidates)]),
  ]
  return {
    skills: skills.toSorted((a, b) => Number(!!a.aside) - Number(!!b.aside)),
    plugins,
    named: source.named !== undefined,
    notices,
  }
}

/** Brings the chosen skills of one source into a plan. */
class Installation {
  readonly added = new Map<Candidate, SkillRecord>()
  readonly arrivals: Arrival[] = []
  readonly #needs = new Map<Candidate, Needs>()
  readonly #draft: Draft
  readonly #source: Source
  readonly #byName: Map<string, Candidate[]>

  /** `all` are the skills of the whole source, whichever folder of it was asked for. */
  constructor(draft: Draft, source: Source, all: Candidate[]) {
    this.#byName = Map.groupBy(all, ({ document }) => document.name)
    this.#draft = draft
    this.#source = source
  }

  /** Plans the copy to `path`, and returns the columns that say where it came from and whether it is held. */
  #copy(candidate: Candidate, id: string, path: string, replaces?: SkillRow): Partial<SkillRecord> {
    const [draft, source] = [this.#draft, this.#source]
    const copy = copyOf(candidate, source.listings)
    // Only this walk leaves dependencies out of the count, and it refuses an oversized skill.
    if (copy.items.length > MAX_SKILL_FILES) walkTree(candidate.realPath)
    for (const skipped of copy.skipped)
      draft.notice('notice.linkSkipped', { path: shownPath(source, skipped) })
    const change = { action: 'add', path, from: shownPath(source, candidate.realPath), skill: id } as const
    const examined = examine(copy)
    const held = seriousKeys(examined.risks)
    const unfetched = unfetchedIn(copy, candidate.realPath, source.kind, examined.files)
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

    const packages = packagesHashOf(copy)
    const replacement = replaces && withCardsOf(draft, replaces, whole)
    draft.place(change, replacement?.fill ?? ((to) => runCopy(copy, to)), replacement?.treeHash)
    if (replacement && held.length === 0)
      replaceCopies(draft, replaces, {
        ...replacement,
        scripts: scriptsIn(candidate.realPath),
        hasNewPackages: packages !== undefined,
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
    const identity = { id, link_name: canHold(disk, name) ? name : portableName(name) }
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

  reportProblems(library: SkillRow[]): void {
    const [draft, source] = [this.#draft, this.#source]
    const names = new Set([...library, ...this.added.values()].map((skill) => skill.link_name))
    // Another source's skill of that name is not the one that is meant.
    const isKin = ({ source_url }: SkillRecord): boolean =>
      !source_url || repositoryKey(source_url) === repositoryKey(source.url) || source.kind === 'folder'
    const fromHere = new Set(
      [...library.filter(isKin), ...this.added.values()].map((skill) => skill.link_name),
    )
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
        if (!(needs ? fromHere : names).has(name) && entryAt(join(dirname(realPath), name)))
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

/** A real skill comes before its translations and copies, so that it gets the plain id. */
async function chosenIn(ctx: Context, source: Source, names: string[] | undefined): Promise<Candidate[]> {
  const { candidates, url } = source
  const chosen = names ? await pickNamed(ctx, source, names) : candidates.filter(({ aside }) => !aside)
  if (chosen.length === 0)
    throw new Refusal('error.allAside', {
      path: url,
      paths: shortList(
        candidates.map(({ path }) => path),
        10,
      ),
    })
  return chosen.toSorted((a, b) => Number(!!a.aside) - Number(!!b.aside))
}

/** The skills to add, each with all its files. `siblings` are those that were not chosen, and the skills that need them. */
async function gather(
  ctx: Context,
  fetched: Fetched,
  { skills = fetched.named, link }: Pick<Choices, 'skills' | 'link'>,
) {
  const source = await readOutline(ctx, fetched)
  const whole = source.within.includes('') ? source : await readOutline(ctx, { ...fetched, within: [''] })
  const picked = await chosenIn(ctx, source, skills)
  const namesakes = new Namesakes(ctx, allSkills(ctx), source)
  const siblings = await siblingsFor(
    ctx,
    source,
    picked,
    link ? [] : whole.candidates,
    (each) => !namesakes.mayCompare(each),
  )
  return { source, whole, namesakes, siblings, chosen: [...picked, ...siblings.keys()] }
}

/** Plans adding a source's skills, and returns their records. A held one is added, but linked nowhere. */
export async function addFrom(
  draft: Draft,
  fetched: Fetched,
  { skills = fetched.named, link = false, onClash, names }: Choices,
): Promise<SkillRecord[]> {
  const { ctx } = draft
  if (link && fetched.kind !== 'folder') throw new Refusal('error.linkNeedsFolder')
  const { source, whole, namesakes, siblings, chosen } = await gather(ctx, fetched, { skills, link })
  draft.notices.push(
    ...(source.notices ?? []),
    ...(skills ? [] : aboutAside(source.candidates.filter((each) => !siblings.has(each)))),
  )
  if (!skills) draft.failures.push(...(source.failed?.values() ?? []))
  const passedOver = source.named?.filter(
    (name) => !chosen.some((each) => [each.name, each.document.name].includes(name)),
  )
  if (skills && skills !== source.named && passedOver?.length)
    draft.notice('notice.partOverridden', { part: passedOver.join(', '), chosen: skills.join(', ') })
  for (const [{ name }, needer] of siblings) draft.notice('notice.siblingAdded', { skill: needer.name, name })
  const library = allSkills(ctx)
  const registered = new Map(library.filter(({ kind }) => isManaged(kind)).map(({ path, id }) => [path, id]))
  const allocateId = idAllocator(ctx, library)
  const installation = new Installation(draft, source, whole.candidates)

  for (const [index, candidate] of chosen.entries()) {
    await ctx.job.step('skills', index, chosen.length)
    candidate.name = names?.get(candidate.path) ?? candidate.name
    const { name, realPath } = candidate
    const path = shownPath(source, realPath)
    if (isInside(ctx.paths.root, realPath)) throw new Refusal('error.sourceHoldsLibrary', { path })
    if (link && candidate.generated) {
      if (skills || chosen.every((each) => each.generated))
        throw new Refusal('error.linkNeedsEntry', { path })
      draft.notice('error.linkNeedsEntry', { path })
      continue
    }
    const { twin, rivals } = namesakes.of(candidate)
    const ownHash = lazyHash(candidate)
    const replaced =
      onClash === 'replace' && !link
        ? rivals.find(({ row }) => row?.kind === 'library' && !draft.touched.has(row.uid))?.row
        : undefined
    // `--link` asks for this very folder, whatever copies of it the library has.
    const isThere = replaced
      ? !replaced.missing && replaced.tree_hash === ownHash() && replaced.id
      : !link && twin?.id
    const present = registered.get(realPath) ?? isThere

    if (present) draft.notice('notice.alreadyPresent', { path, skill: present })
    else if (rivals[0] && onClash === 'skip')
      draft.notice('notice.clashSkipped', { path, skill: rivals[0].id })
    else if (replaced) await installation.replace(candidate, replaced)
    else {
      const id = allocateId(name)
      installation.add(candidate, id, link)
      if (rivals.length > 0 || !isPortableName(name)) draft.notices.push(describeNewId(name, id))
      namesakes.add(name, { id, holds: (_, treeHash) => ownHash() === treeHash() })
    }
  }

  const added = [...installation.added.values()]
  const heldInUse = library.filter(({ uid }) => added.some((record) => record.uid === uid && isHeld(record)))
  if (heldInUse.length > 0) withdrawSkills(draft, heldInUse)
  installation.reportProblems(library)
  await showArrivals(draft, installation.arrivals)
  if (added.length > 0 && !link) rememberSource(draft, source, whole.candidates)
  return added
}

export async function addSkills(ctx: Context, input: ParsedInput<'skills.add'>): Promise<ChangeResult> {
  const fetched = await fetchSource(ctx, input, input.asListed === true || mayReuse(input))
  if (fetched.onlyLists) throw new Refusal('error.onlyLists', { option: fetched.onlyLists })
  // Downloading comes before the lock.
  if (fetched.commit) await gather(ctx, fetched, input)
  return runOperation(ctx, input, async (draft) => {
    const added = await addFrom(draft, fetched, input)
    draft.summary = summaryOf('op.add', added)
    const addsAll = !input.skills && !fetched.named
    if (addsAll && added.length > 1) draft.consent('consent.addAll', { count: added.length })
    else if (isFetched(fetched.kind)) draft.consent('consent.install', { source: fetched.url })
    const plugins = addsAll && !input.plugin ? pluginsIn(fetched.root) : []
    for (const { name, elsewhere } of plugins)
      if (elsewhere) draft.notice('notice.pluginElsewhere', { plugin: name })
  })
}
