// Finds where a text refers to a skill by a name, and writes another name there.
import { fold } from '#shared/fold.ts'
import { findMentions } from '#core/services/graph/mentions.ts'

export interface NameChange {
  /** Folded. */
  from: string[]
  to: string
}

interface Spot {
  before: string
  after: string
  /** How many folders deep in its skill the file lies. */
  depth: number
}

const IN_ADDRESS = /:\/\/[^\s)>\]"'`]*$/
const SKILLS_FOLDER = /(?:\.[\w-]+|opencode|~)[/\\]skills[/\\]$/
const OUR_COMMAND = /\b(?:skills-manager|skillsmgr) (?:run|ready|show) '?$/
const CALL = /(?:^|[\s`*("“，：])[/$]$|\bSkill\(\W*(?:skill\W+)?$|\bskill["']?\s*[:=]\s*["']$|\bskills\/$/
const CALLED_A_SKILL = /^[`*"'”」』》】\]]*\s?(?:skill\b|技能)/i

/** A path into the skill's folder. Scripts climb from their own folder or from the skill's. */
function isPath({ before, after, depth }: Spot): boolean {
  const ups = (/(?:\.\.[/\\])+$/.exec(before)?.[0].length ?? 0) / '../'.length
  if (ups === depth + 1) return /^(?:[/\\)"'`]|$)/.test(after)
  return (ups === 1 && /^\/(?:SKILL\.md|scripts\/|references\/)/.test(after)) || SKILLS_FOLDER.test(before)
}

/** A skill is often named after its program, which keeps its name. */
const isProgram = ({ before, after }: Spot): boolean =>
  /\b(?:npx|uvx|install|add)(?: -[\w-]+)* $/.test(before) || (before.endsWith('`') && /^ [^`]*`/.test(after))

function patternOf(names: string[]): RegExp {
  const escaped = names
    .toSorted((a, b) => b.length - a.length)
    .map((name) => name.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&'))
  return new RegExp(`(?<![\\p{sc=Latin}\\d_-])(?:${escaped.join('|')})(?![\\p{sc=Latin}\\d_]|-\\w)`, 'giu')
}

/** The name in a list of dependencies, and not in the list's key or a comment. */
const isListItem = ({ before, after }: Spot): boolean =>
  /[:：[,，、/-]\s*["']?$|^\s*["']?$/.test(before) &&
  !/(?:^|\s)#/.test(before) &&
  !/^["']?\s*[:：]/.test(after)

/**
 * `text` with the new name in paths, and in Markdown also in declared dependencies, commands and sure mentions.
 * In a skill's own files, where its name is mostly its subject, only paths and calls change. `doubtful` are the
 * lines that still may mean the skill.
 */
export function withReferencesRenamed(
  text: string,
  path: string,
  { from, to }: NameChange,
  isOwn: boolean,
): { text: string; doubtful: number[] } {
  const pattern = patternOf(from)
  if (text.search(pattern) < 0) return { text, doubtful: [] }
  const isMarkdown = /\.md$/i.test(path)
  const mentions = Map.groupBy(isMarkdown ? findMentions(text) : [], ([, , line]) => line)
  const depth = path.split('/').length - 1
  const doubtful = new Set<number>()

  const isReference = (spot: Spot, name: string, line: number): boolean => {
    const { before, after } = spot
    if (IN_ADDRESS.test(before)) return false
    if (isPath(spot) || OUR_COMMAND.test(before)) return true
    const here = (mentions.get(line) ?? []).filter(([found, kind, , certainty, column]) => {
      if (certainty === 'ending') return found.endsWith(name) && /^ ?(?:技能|skill)/i.test(after)
      if (certainty === 'starting') return found.startsWith(name) && /调用 ?$/.test(before)
      return found === name && (kind === 'declared' ? isListItem(spot) : column === before.length)
    })
    const isSure = here.some(([, , , certainty]) => certainty !== 'beside')
    if (isOwn) return (CALL.test(before) && here.length > 0) || (isSure && CALLED_A_SKILL.test(after))
    // The skill is known to refer to this one, so an everyday word needs less proof than in the graph.
    const isMarked = /(?:`|\*\*)$/.test(before) && /^(?:`|\*\*)/.test(after)
    const isPointedTo = isMarkdown && /\bsee $/i.test(before) && /^(?:[.,;)](?!\w)|$)/.test(after)
    if ((isSure && !isProgram(spot)) || (isMarked && here.length > 0) || isPointedTo) return true
    if (isMarked || here.length > 0 || /\.\.\W+$|\bskills\W+$/.test(before) || name.includes('-'))
      doubtful.add(line)
    return false
  }
  const lines = text.split('\n').map((line, index) =>
    line.replaceAll(pattern, (name, column: number) => {
      const spot = { before: line.slice(0, column), after: line.slice(column + name.length), depth }
      return isReference(spot, fold(name), index + 1) ? to : name
    }),
  )
  return { text: lines.join('\n'), doubtful: [...doubtful] }
}
