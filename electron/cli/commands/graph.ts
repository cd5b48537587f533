import { describe } from '#shared/messages.ts'
import {
  EDGE_KINDS,
  isDependency,
  otherEnd,
  type EvidencedEdge,
  type Graph,
  type ImpactReport,
  type Neighbourhood,
  type Quote,
} from '#shared/model/graph.ts'
import { points } from '#shared/score.ts'
import { reading, readTextFile, type Cli } from '../define.ts'
import { table } from '../terminal.ts'

const quoteText = ({ path, line, text }: Quote): string => `${path}:${line}  ${text}`

function evidenceText(edge: EvidencedEdge): string {
  if (edge.kind === 'competes') return `${points(edge.similarity)}% alike`
  return edge.kind === 'together' ? `in ${edge.conversations} conversations` : quoteText(edge.quote)
}

const part = (title: string, rows: string[][]): string[] =>
  rows.length === 0 ? [] : [`${title}\n${table(rows.map((row) => ['', ...row]))}`]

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
  const directed = edges.filter(({ kind }) => isDependency(kind))
  const output = Object.entries({ ...contract }).filter(([, items]) => items.length > 0)
  return [
    ...(edges.length === 0 ? [`${id} has no link to another skill.`] : []),
    ...part(
      `Depend on ${id}:`,
      edgeRows(
        directed.filter(({ to }) => to === id),
        id,
      ),
    ),
    ...part(
      `${id} depends on:`,
      edgeRows(
        directed.filter(({ from }) => from === id),
        id,
      ),
    ),
    ...part(
      'Alike, or used with it:',
      edgeRows(
        edges.filter(({ kind }) => !isDependency(kind)),
        id,
      ),
    ),
    ...part(
      'Its output:',
      output.map(([name, items]) => [name, items.join(', ')]),
    ),
  ].join('\n\n')
}

function impactText(
  { id, dependents, contractChanges, indirect, nearby }: ImpactReport,
  compared: boolean,
): string {
  return [
    ...part(
      `The output of ${id} changes:`,
      contractChanges.map((change) => [describe(change)]),
    ),
    ...(compared && contractChanges.length === 0 ? [`What ${id} says of its output stays the same.`] : []),
    ...(dependents.length === 0 ? [`No skill depends on ${id}.`] : []),
    ...part(
      `Depend on ${id}:`,
      dependents.map((each) => [each.id, each.kind, quoteText(each.quote)]),
    ),
    ...part(
      'Mention a field that goes or changes:',
      dependents.filter(({ fields }) => fields.length > 0).map((each) => [each.id, each.fields.join(', ')]),
    ),
    ...part(
      'Depend on it through others:',
      indirect.map((other) => [other]),
    ),
    ...part('Alike, or used with it:', edgeRows(nearby, id)),
  ].join('\n\n')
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
