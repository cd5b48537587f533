import { describe } from '#shared/messages.ts'
import {
  EDGE_KINDS,
  otherEnd,
  type EvidencedEdge,
  type Graph,
  type ImpactReport,
  type Neighbourhood,
  type Quote,
  edgesAround,
} from '#shared/model/graph.ts'
import { points } from '#shared/score.ts'
import { reading, readTextFile, type Cli } from '../define.ts'
import { table, paragraphs } from '../terminal.ts'

const quoteText = ({ path, line, text }: Quote): string => `${path}:${line}  ${text}`

function evidenceText(edge: EvidencedEdge): string {
  if (edge.kind === 'competes') return `${points(edge.similarity)}% alike`
  return edge.kind === 'together' ? `in ${edge.conversations} conversations` : quoteText(edge.quote)
}

const part = (title: string, rows: string[][]) =>
  rows.length > 0 && `${title}\n${table(rows.map((row) => ['', ...row]))}`

const edgeRows = (edges: EvidencedEdge[], id: string): string[][] =>
  edges.map((edge) => [otherEnd(edge, id), edge.kind, evidenceText(edge)])

function graphText({ edges }: Graph): string {
  if (edges.length === 0) return 'No skill names, calls or competes with another.'
  const counts = EDGE_KINDS.map((kind) => `${edges.filter((edge) => edge.kind === kind).length} ${kind}`)
  return [
    table([['SKILL', 'KIND', 'OTHER'], ...edges.map(({ from, kind, to }) => [from, kind, to])]),
    `Edges: ${counts.join(', ')}. For the evidence, run: skills-manager graph ID`,
  ].join('\n\n')
}

function neighbourhoodText({ id, edges, contract }: Neighbourhood): string {
  const { incoming, outgoing, nearby } = edgesAround(id, edges)
  const output = Object.entries({ ...contract }).flatMap(([name, items]) =>
    items.length > 0 ? [[name, items.join(', ')]] : [],
  )
  return paragraphs(
    edges.length === 0 && `${id} has no link to another skill.`,
    part(`Depend on ${id}:`, edgeRows(incoming, id)),
    part(`${id} depends on:`, edgeRows(outgoing, id)),
    part('Alike, or used with it:', edgeRows(nearby, id)),
    part('Its output:', output),
  )
}

function impactText(report: ImpactReport, compared: boolean): string {
  const { id, dependents, nearby } = report
  const changes = report.contractChanges.map((change) => [describe(change)])
  const direct = dependents.map((each) => [each.id, each.kind, quoteText(each.quote)])
  const indirect = report.indirect.map((other) => [other])
  const mentions = dependents
    .filter(({ fields }) => fields.length > 0)
    .map((each) => [each.id, each.fields.join(', ')])
  return paragraphs(
    part(`The output of ${id} changes:`, changes) || (compared && `The output format of ${id} is unchanged.`),
    part(`Depend on ${id}:`, direct) || `No skill depends on ${id}.`,
    part('Mention a field that goes or changes:', mentions),
    part('Depend on it through others:', indirect),
    part('Alike, or used with it:', edgeRows(nearby, id)),
  )
}

export function declareGraph({ program, session }: Cli): void {
  reading(
    program,
    'graph [id]',
    'show which skills name, call or compete with each other',
    'graph fetch-prices',
  ).action(async (id) => {
    if (id === undefined) session.show(await session.look('graph.get', {}), graphText)
    else session.show(await session.look('graph.skill', { id }), neighbourhoodText)
  })
  reading(
    program,
    'impact <id>',
    'show what changing or removing a skill would touch',
    'impact fetch-prices --file draft.md',
  )
    .option('--file <file>', 'a new SKILL.md, to compare its output with; - reads the standard input')
    .action(async (id, { file }) => {
      const text = file === undefined ? undefined : readTextFile(file)
      session.show(await session.look('graph.impact', { id, text }), (report) =>
        impactText(report, text !== undefined),
      )
    })
}
