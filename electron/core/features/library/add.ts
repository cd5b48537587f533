import type { CommandResult, ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import { isManaged } from '#shared/model/skill.ts'
import { isFetched } from '#shared/model/sources.ts'
import { SKILLS_WORTH_A_THREAD, type SecondThread } from '#core/foundation/base/second-thread.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRecord } from '#core/foundation/db/rows.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { isPortableName } from '#core/foundation/disk/portable.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import { describeNewId, idAllocator } from '#core/foundation/skill-text/names.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { isHeld, skillByUid, summaryOf } from '#core/kernel/skills/skills.ts'
import { requireTool } from '#core/kernel/tools/as-typed.ts'
import { allTools } from '#core/kernel/tools/catalogue.ts'
import { showArrivals } from '#core/services/risks/look.ts'
import {
  isListed,
  readOutline,
  shownPath,
  type Candidate,
  type Source,
} from '#core/features/sources/candidates.ts'
import { fetchSource, mayReuse, type Fetched } from '#core/features/sources/fetch.ts'
import { aboutAside, aboutUnlisted, aboutUnread } from '#core/features/sources/left-out.ts'
import { pluginsIn } from '#core/features/sources/marketplace.ts'
import { rememberSource } from '#core/features/sources/upstream.ts'
import { makeWhole, pickNamed, siblingsFor } from '#core/features/sources/whole.ts'
import { withdrawSkills } from '#core/features/targets/withdraw.ts'
import { namesOf, targetsAt } from '#core/features/targets/apply.ts'
import { planSwitch } from '#core/features/targets/switch.ts'
import { reportEffects } from '#core/features/targets/visibility.ts'
import { Installation } from './installation.ts'
import { lazyHash, listLibrary, Namesakes } from './namesakes.ts'

type Choices = Omit<ParsedInput<'skills.add'>, 'source'> & {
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
  const namesakes = new Namesakes(ctx, listLibrary(ctx), source)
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
    tools: source.tools ?? [],
    notices,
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
  thread?: SecondThread,
) {
  const onFound = (count: number): void => {
    if (!link && Math.min(count, skills?.length ?? count) >= SKILLS_WORTH_A_THREAD) thread?.start()
  }
  const source = await readOutline(ctx, fetched, { onFound })
  const whole = source.within.includes('') ? source : await readOutline(ctx, { ...fetched, within: [''] })
  const picked = await chosenIn(ctx, source, skills)
  const library = listLibrary(ctx)
  const namesakes = new Namesakes(ctx, library, source)
  const siblings = await siblingsFor(
    ctx,
    source,
    picked,
    link ? [] : whole.candidates,
    (each) => !namesakes.mayCompare(each),
  )
  return { source, whole, library, namesakes, siblings, chosen: [...picked, ...siblings.keys()] }
}

/** Switches these skills on in the tools, apart from those that are held. */
async function giveToTools(draft: Draft, installation: Installation, ids: Set<string>, choices: Choices) {
  const layout = installation.layout()
  const targets = targetsAt(layout, { tools: choices.tools ?? [], project: choices.project })
  const skills = [...layout.skills.values()].filter(({ id }) => ids.has(id))
  const added = [...installation.added.values()]
  const isNew = new Set(added.map(({ uid }) => uid))
  for (const { id, uid } of skills.filter(isHeld))
    if (!isNew.has(uid)) draft.notice('notice.held', { skill: id })
  const free = skills.filter((skill) => !isHeld(skill))
  if (free.length > 0) {
    await planSwitch(draft, layout, targets, free, 'on', choices)
    const [code, named] = added.length > 0 ? (['op.addTo', added] as const) : (['op.switchOn', free] as const)
    draft.summary = message(code, { ...summaryOf(code, named).params, tools: namesOf(targets) })
  }
  return layout
}

/**
 * Plans adding a source's skills, and returns their records. The `tools` get them, and those that the library has
 * already. A held one is added, but linked nowhere.
 */
export async function addFrom(draft: Draft, fetched: Fetched, choices: Choices): Promise<SkillRecord[]> {
  const { skills = fetched.named, link = false, onClash, names, tools = [] } = choices
  const { ctx } = draft
  if (link && fetched.kind !== 'folder') throw new Refusal('error.linkNeedsFolder')
  const { source, whole, library, namesakes, siblings, chosen } = await gather(
    ctx,
    fetched,
    { skills, link },
    draft.thread,
  )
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
  const registered = new Map(library.filter(({ kind }) => isManaged(kind)).map(({ path, id }) => [path, id]))
  const allocateId = idAllocator(ctx, library)
  const installation = new Installation(draft, source, whole.candidates)
  await installation.expect(
    chosen.filter((each) => !namesakes.mayCompare(each) && !isInside(ctx.paths.root, each.realPath)),
  )

  const known: string[] = []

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

    if (present) known.push(present)
    if (present) draft.notice('notice.alreadyPresent', { path, skill: present })
    else if (rivals[0] && onClash === 'skip')
      draft.notice('notice.clashSkipped', { path, skill: rivals[0].id })
    else if (replaced) await installation.replace(candidate, replaced)
    else {
      const id = allocateId(names?.get(candidate.path) ?? candidate.id ?? name)
      installation.add(candidate, id, link)
      if (rivals.length > 0 || !isPortableName(name)) draft.notices.push(describeNewId(name, id))
      namesakes.add(name, { id, holds: (_, treeHash) => ownHash() === treeHash() })
    }
  }

  const added = [...installation.added.values()]
  const heldInUse = added.filter(isHeld).flatMap(({ uid }) => skillByUid(ctx, uid) ?? [])
  installation.reportProblems(library)
  const ids = new Set([...added.map(({ id }) => id), ...known])
  const layout = tools.length > 0 ? await giveToTools(draft, installation, ids, choices) : undefined
  if (heldInUse.length > 0) withdrawSkills(draft, heldInUse, layout)
  else if (layout) reportEffects(draft, layout)
  await showArrivals(draft, installation.arrivals)
  if (added.length > 0 && !link) rememberSource(draft, source, whole.candidates)
  return added
}

export async function addSkills(ctx: Context, input: ParsedInput<'skills.add'>): Promise<ChangeResult> {
  for (const id of input.tools ?? []) requireTool(allTools(ctx), id)
  const fetched = await fetchSource(ctx, input, input.asListed === true || mayReuse(input))
  if (fetched.onlyLists) throw new Refusal('error.onlyLists', { option: fetched.onlyLists })
  const tools = input.tools ?? fetched.tools ?? []
  if (input.project !== undefined && tools.length === 0) throw new Refusal('error.projectNeedsTool')
  // Downloading comes before the lock.
  if (fetched.commit) await gather(ctx, fetched, input)
  return runOperation(ctx, input, async (draft) => {
    const added = await addFrom(draft, fetched, { ...input, tools })
    if (draft.summary.code === 'op.change') draft.summary = summaryOf('op.add', added)
    const addsAll = !input.skills && !fetched.named
    if (addsAll && added.length > 1) draft.consent('consent.addAll', { count: added.length })
    else if (isFetched(fetched.kind)) draft.consent('consent.install', { source: fetched.url })
    const plugins = addsAll && !input.plugin ? pluginsIn(fetched.root) : []
    for (const { name, elsewhere } of plugins)
      if (elsewhere) draft.notice('notice.pluginElsewhere', { plugin: name })
  })
}
