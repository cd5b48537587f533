import { basename } from 'node:path'
import { fold } from '#shared/fold.ts'
import { EDGE_KINDS, type DependencyKind } from '#shared/model/graph.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { originOf } from '#core/kernel/skills/origin.ts'
import type { Mention } from './mentions.ts'

export const NODE_COLUMNS = [
  'uid',
  'id',
  'name',
  'link_name',
  'kind',
  'missing',
  'path',
  'project',
  'origin',
  'siblings',
  'entry_file',
  'entry_hash',
] as const

/** As much of a skill as the graph needs. */
export type Node = Pick<SkillRow, (typeof NODE_COLUMNS)[number]>

export interface Reference {
  from: Node
  to: Node
  kind: DependencyKind
  /** In SKILL.md; `null` if only another of its files points into the skill's folder. */
  line: number | null
  column: number
}

/** Two characters, such as 测试, are a word far more often than a name. */
const MIN_UNMARKED_CHINESE = 4
const MAX_CHINESE = 24

export const namesOf = ({ id, name, link_name }: Node): string[] => [
  ...new Set([id, name, link_name].map(fold)),
]

function sourcePathOf(skill: Node): string[] {
  const origin = originOf(skill)
  return (origin ? `${origin.url}/${origin.path}` : skill.path).split(/[/\\]/)
}

/** Of several skills with one name, a mention means those whose source is nearest to that of the skill it is in. */
function nearest(from: Node, namesakes: Node[]): Node[] {
  if (namesakes.length < 2) return namesakes
  const home = sourcePathOf(from)
  const shared = namesakes.map((skill) => {
    const parting = sourcePathOf(skill).findIndex((part, index) => part !== home[index])
    return parting < 0 ? home.length : parting
  })
  const most = Math.max(...shared)
  return namesakes.filter((_, index) => shared[index] === most)
}

/** Tells which skills a text's mentions mean. */
export class Names {
  readonly #skills = new Map<string, Node[]>()

  constructor(skills: Node[]) {
    for (const skill of skills) {
      for (const name of namesOf(skill)) {
        const namesakes = this.#skills.get(name)
        if (namesakes) namesakes.push(skill)
        else this.#skills.set(name, [skill])
      }
    }
  }

  #nameIn([text, , , certainty]: Mention): string | undefined {
    if (certainty === 'sure' || certainty === 'beside') return this.#skills.has(text) ? text : undefined
    for (let length = Math.min(text.length, MAX_CHINESE); length > 1; length--) {
      const name = certainty === 'ending' ? text.slice(-length) : text.slice(0, length)
      if (!this.#skills.has(name)) continue
      const standsAlone =
        certainty === 'ending' && /(?:^|用|见|考|行|载|过|给|赖)$/.test(text.slice(0, -length))
      return length >= MIN_UNMARKED_CHINESE || standsAlone ? name : undefined
    }
    return undefined
  }

  /** One reference to each skill: the firmest, and of those the first. */
  resolve(from: Node, mentions: Mention[]): Reference[] {
    const own = namesOf(from)
    const known = mentions.flatMap((mention) => {
      const name = this.#nameIn(mention)
      const [, kind, line, certainty, column] = mention
      return name === undefined || own.includes(name) ? [] : [{ name, kind, line, certainty, column }]
    })
    const sureLines = new Set(known.filter(({ certainty }) => certainty !== 'beside').map(({ line }) => line))
    const inEntry = known
      .filter(({ line }) => sureLines.has(line))
      .sort((a, b) => EDGE_KINDS.indexOf(a.kind) - EDGE_KINDS.indexOf(b.kind))
    const inFiles = parseList(from.siblings)
      .map((name) => ({ name: fold(name), kind: 'calls' as const, line: null, column: 0 }))
      .filter(({ name }) => !own.includes(name) && name !== fold(basename(from.path)))

    const references = new Map<Node, Reference>()
    for (const { name, kind, line, column } of [...inEntry, ...inFiles]) {
      // Two projects' skills never meet.
      const reachable = (this.#skills.get(name) ?? []).filter(
        ({ project }) => project === null || from.project === null || project === from.project,
      )
      for (const to of nearest(from, reachable))
        if (!references.has(to)) references.set(to, { from, to, kind, line, column })
    }
    return [...references.values()]
  }
}
