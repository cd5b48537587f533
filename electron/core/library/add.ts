import { dirname, join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { isManaged, type SourceSkill } from '#shared/model/skill.ts'
import type { Context } from '../context.ts'
import { hashOfCopy, planCopy, runCopy, type CopyPlan } from '../disk/copy.ts'
import { entryAt, isInside } from '../disk/locate.ts'
import { MAX_SKILL_FILES, walkTree } from '../disk/tree.ts'
import { diffOfBytes } from '../history/diff.ts'
import { everHadContent } from '../history/iterations.ts'
import type { Draft } from '../operations/draft.ts'
import { ENTRY_FILE, readEntryBytes, siblingsNamedIn } from '../skill-text/document.ts'
import { flag, type SkillRow } from '../storage/rows.ts'
import { idAllocator, nameKey } from './names.ts'
import { refreshSkill } from './reading.ts'
import { allSkills, entryPathOf, newRecord } from './skills.ts'
import { pickCandidate, readSource, type Candidate, type Source } from './source.ts'

interface Namesake {
  id: string
  row?: SkillRow
  holds: (candidate: Candidate, treeHash: () => string) => boolean
}

/** The library's skills by name, and those that the plan has added so far. */
class Namesakes {
  readonly #byName = new Map<string, Namesake[]>()

  constructor(ctx: Context, skills: SkillRow[]) {
    for (const row of skills.filter(({ kind }) => isManaged(kind))) {
      // Adding a source again brings nothing new, even if the library's copy has grown cards since.
      const holds: Namesake['holds'] = ({ realPath }, treeHash) =>
        !row.missing && (row.path === realPath || everHadContent(ctx, row.uid, treeHash()))
      this.add(row.link_name, { id: row.id, row, holds })
    }
  }

  add(name: string, namesake: Namesake): void {
    this.#byName.set(nameKey(name), [...(this.#byName.get(nameKey(name)) ?? []), namesake])
  }

  /** `twin` has the candidate's content. Hashing happens only when names meet. */
  of(candidate: Candidate): { twin: Namesake | undefined; rivals: Namesake[] } {
    const rivals = this.#byName.get(nameKey(candidate.name)) ?? []
    const treeHash = lazyHash(candidate)
    return { twin: rivals.find(({ holds }) => holds(candidate, treeHash)), rivals }
  }
}

function lazyHash({ realPath, sourceRoot }: Candidate): () => string {
  let hash: string | undefined
  return () => (hash ??= hashOfCopy(planCopy(realPath, sourceRoot)))
}

export async function inspectSource(ctx: Context, input: { source: string }): Promise<SourceSkill[]> {
  const namesakes = new Namesakes(ctx, allSkills(ctx))
  const { candidates } = await readSource(ctx, input.source)
  return candidates
    .filter(({ parent }) => !parent)
    .map((candidate) => {
      const { twin, rivals } = namesakes.of(candidate)
      const { name, path, document } = candidate
      const state = twin ? 'present' : rivals.length > 0 ? 'clash' : 'new'
      return { name, path, description: document.description, findings: document.findings, state }
    })
}

function copyOf(draft: Draft, source: Source, candidate: Candidate): CopyPlan {
  const copy = planCopy(candidate.realPath, source.root, source.listings)
  // Only this walk leaves dependencies out of the count, and it refuses an oversized skill.
  if (copy.items.length > MAX_SKILL_FILES) walkTree(candidate.realPath)
  for (const path of copy.skipped) draft.notice('notice.linkSkipped', { path })
  return copy
}

/** The library's folder goes to the trash, and the skill keeps its id, history and links. */
async function planReplace(draft: Draft, source: Source, candidate: Candidate, row: SkillRow): Promise<void> {
  const skill = await refreshSkill(draft.ctx, row)
  const copy = copyOf(draft, source, candidate)
  draft.about(skill, { reread: true })
  draft.consent('consent.replace', { skill: skill.id })
  const incoming = join(candidate.realPath, ENTRY_FILE)
  if (!skill.missing && entryAt(incoming)) {
    draft.diffs.push(
      diffOfBytes(`${skill.id}/${ENTRY_FILE}`, readEntryBytes(entryPathOf(skill)), readEntryBytes(incoming)),
    )
  }
  if (entryAt(skill.path)) draft.trash(skill.path, skill.id, { record: null })
  draft.place(
    { action: 'add', path: skill.path, from: candidate.realPath, skill: skill.id },
    (to) => runCopy(copy, to),
    hashOfCopy(copy),
  )
  draft.update('sm_skills', skill, { source_url: source.root, approved_hash: null })
}

function reportImperfections(
  draft: Draft,
  source: Source,
  added: Map<Candidate, string>,
  library: SkillRow[],
): void {
  const names = new Set([...library.map((skill) => skill.link_name), ...added.keys().map(({ name }) => name)])
  for (const [{ document, realPath }, skill] of added) {
    for (const { line, said } of document.findings)
      draft.notice('notice.finding', { skill, line, finding: said })
    for (const name of siblingsNamedIn(document.body)) {
      if (!names.has(name) && entryAt(join(dirname(realPath), name)))
        draft.notice('notice.siblingLeft', { skill, name })
    }
  }
  for (const nested of source.candidates) {
    let outer = nested.parent
    while (outer && !added.has(outer)) outer = outer.parent
    if (outer) draft.notice('notice.nested', { path: nested.path, skill: added.get(outer) ?? '' })
  }
  for (const path of source.skipped) draft.notice('notice.linkSkipped', { path })
}

export async function planAdd(draft: Draft, input: ParsedInput<'skills.add'>): Promise<void> {
  const { ctx } = draft
  const source = await readSource(ctx, input.source)
  const chosen = input.skills
    ? [...new Set(input.skills.map((name) => pickCandidate(source, name)))]
    : source.candidates.filter(({ parent }) => !parent)
  const library = allSkills(ctx)
  const namesakes = new Namesakes(ctx, library)
  const registered = new Map(library.filter(({ kind }) => isManaged(kind)).map(({ path, id }) => [path, id]))
  const allocateId = idAllocator(ctx, library)
  const added = new Map<Candidate, string>()

  for (const [index, candidate] of chosen.entries()) {
    await ctx.job.step('skills', index, chosen.length)
    const { name, realPath: from } = candidate
    if (isInside(ctx.paths.root, from)) throw new Refusal('error.sourceHoldsLibrary', { path: from })
    const { twin, rivals } = namesakes.of(candidate)
    // `--link` asks for this very folder, whatever copies of it the library has.
    const present = registered.get(from) ?? (input.link || input.onClash === 'replace' ? undefined : twin?.id)
    const replaced =
      input.onClash === 'replace' &&
      !input.link &&
      rivals.find(({ row }) => row?.kind === 'library' && !draft.touched.has(row.uid))?.row

    if (present) draft.notice('notice.alreadyPresent', { path: from, skill: present })
    else if (rivals[0] && input.onClash === 'skip')
      draft.notice('notice.clashSkipped', { path: from, skill: rivals[0].id })
    else if (replaced && replaced.tree_hash === lazyHash(candidate)() && !replaced.missing)
      draft.notice('notice.alreadyPresent', { path: from, skill: replaced.id })
    else if (replaced) {
      await planReplace(draft, source, candidate, replaced)
      added.set(candidate, replaced.id)
    } else {
      const id = allocateId(name)
      const path = input.link ? from : join(ctx.paths.skills, id)
      const kind = input.link ? 'linked' : 'library'
      const record = newRecord(ctx, {
        id,
        kind,
        path,
        link_name: name,
        source_url: source.root,
        mutable: flag(kind === 'linked'),
      })
      if (input.link) {
        walkTree(from)
        draft.changes.push({ action: 'register', path, skill: id })
      } else {
        const copy = copyOf(draft, source, candidate)
        draft.place({ action: 'add', path, from, skill: id }, (to) => runCopy(copy, to))
      }
      draft.put('sm_skills', record)
      draft.parsed.set(record.uid, candidate)
      draft.about(record, { reread: true })
      if (rivals.length > 0) draft.notice('notice.keptBoth', { name, skill: id })
      const ownHash = lazyHash(candidate)
      namesakes.add(name, { id, holds: (_, treeHash) => ownHash() === treeHash() })
      added.set(candidate, id)
    }
  }

  reportImperfections(draft, source, added, library)
  draft.summary = message('op.add', { count: added.size, skill: draft.skills[0] ?? '' })
  if (!input.skills && added.size > 1) draft.consent('consent.addAll', { count: added.size })
}
