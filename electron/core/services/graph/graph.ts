import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { EDGE_KINDS, type Graph, type ImpactReport, type Neighbourhood } from '#shared/model/graph.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { contractOf, hasContract } from './contract.ts'
import { filesOf, impactOf } from './impact.ts'
import type { Node, Reference } from './names.ts'
import { nearbyEdges } from './nearby.ts'
import { entryTextOf, quoteOf, References } from './references.ts'

const readings = new WeakMap<Context['db'], Promise<unknown>>()

/** One reading at a time, or each skill that is opened during a large library's first reading would start another. */
function readInTurn(ctx: Context): Promise<References> {
  const read = () => new References(ctx).catchUp()
  const reading = readings.get(ctx.db)?.then(read) ?? read()
  readings.set(
    ctx.db,
    Promise.allSettled([reading]).then(() => null),
  )
  return reading
}

const edgeOf = ({ from, to, kind }: Reference) => ({ from: from.id, to: to.id, kind })

export async function getGraph(ctx: Context): Promise<Graph> {
  const references = await readInTurn(ctx)
  const { sources } = references
  const edges: Graph['edges'] = []
  for (const [done, skill] of sources.entries()) {
    edges.push(...references.from(skill).map(edgeOf))
    await ctx.job.step('skills', done, sources.length)
  }
  const nearby = nearbyEdges(ctx).map(({ from, to, kind }) => ({ from, to, kind }))
  return { skills: references.skills.length, edges: [...edges, ...nearby] }
}

export async function getNeighbourhood(ctx: Context, { id }: { id: string }): Promise<Neighbourhood> {
  const skill = requireSkill(ctx, id)
  const references = await readInTurn(ctx)
  const quoted = [...references.to(skill), ...(skill.missing ? [] : references.from(skill))]
    .sort((a, b) => EDGE_KINDS.indexOf(a.kind) - EDGE_KINDS.indexOf(b.kind))
    .map((reference) => ({ ...edgeOf(reference), quote: quoteOf(reference) }))
  const contract = contractOf(entryTextOf(skill), filesOf(skill))
  return {
    id: skill.id,
    edges: [...quoted, ...nearbyEdges(ctx, skill)],
    contract: hasContract(contract)
      ? { formats: contract.formats, fields: [...contract.fields.keys()], files: [...contract.files.keys()] }
      : null,
  }
}

/** The skills that depend on it, directly or not. Mere mentions do not count, or "see also" would reach half the library. */
function allDependents(references: References, skill: Node): string[] {
  const reached = new Map([[skill.uid, skill]])
  for (const target of reached.values())
    for (const { from, kind } of references.to(target)) if (kind !== 'names') reached.set(from.uid, from)
  return [...reached.values()].slice(1).map(({ id }) => id)
}

export async function getImpact(
  ctx: Context,
  { id, text }: ParsedInput<'graph.impact'>,
): Promise<ImpactReport> {
  const skill = requireSkill(ctx, id)
  if (text?.trim() === '') throw new Refusal('error.emptyEntry')
  const references = await readInTurn(ctx)
  const before = entryTextOf(skill)
  const impact = impactOf(ctx, skill, { before, after: text ?? before }, references)
  const direct = new Set(impact.dependents.map((dependent) => dependent.id))
  return {
    id: skill.id,
    ...impact,
    indirect: allDependents(references, skill).filter((other) => !direct.has(other)),
    nearby: nearbyEdges(ctx, skill),
  }
}
