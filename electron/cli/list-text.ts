import { byUse, type UseSection } from '#shared/model/listing.ts'
import type { SkillSummary } from '#shared/model/skill.ts'
import { points } from '#shared/score.ts'
import { stateOf, variantMark } from './skill-text.ts'
import { lines, localTime, paragraphs, table, wrap } from './terminal.ts'

const HEADINGS: Record<UseSection, string> = {
  inUse: 'In use',
  notUsed: 'Not used yet',
  notMeasured: 'Use unknown',
}
const STATES: Record<string, string> = {
  approved: '',
  mutable: 'unprotected',
  changed: 'changed outside',
  found: 'not adopted',
  builtin: 'built in',
  missing: 'folder missing',
}
/** More would push the best ones off the top of the screen. */
const SHOWN_ON_TERMINAL = { alone: 10, belowInUse: 3 }
const INDENT = '    '

interface Section {
  heading: string | null
  skills: SkillSummary[]
  isInUse: boolean
}

function sectionsOf(skills: SkillSummary[], searched: boolean): Section[] {
  if (searched) return [{ heading: null, skills, isInUse: false }]
  const sections = byUse(skills)
  return sections.map(({ section, skills: members }) => ({
    heading: sections.length > 1 ? `${HEADINGS[section]} (${members.length})` : null,
    skills: members,
    isInUse: section === 'inUse',
  }))
}

const dayOf = (time: number): string => localTime(time).slice(0, 10)

function entryFor(skill: SkillSummary, columns: number): string {
  const { id, signals, lastUsed, tools, description } = skill
  const uses = signals.usage.raw ?? 0
  const facts = [
    `score ${points(skill.score)}`,
    uses > 0 && `${uses} ${uses === 1 ? 'use' : 'uses'}`,
    lastUsed !== null && `last ${dayOf(lastUsed)}`,
    skill.pinned && 'pinned',
    STATES[stateOf(skill)] ?? stateOf(skill),
    variantMark(skill),
    tools.join(', '),
  ]
  const about = facts.filter(Boolean).join(' · ')
  const room = columns - INDENT.length
  return lines(id, ...[...wrap(description, room, 2), ...wrap(about, room, 3)].map((line) => INDENT + line))
}

function forTerminal(sections: Section[], columns: number, all: boolean): string {
  const most = sections[0]?.isInUse ? SHOWN_ON_TERMINAL.belowInUse : SHOWN_ON_TERMINAL.alone
  return paragraphs(
    ...sections.flatMap(({ heading, skills, isInUse }) => {
      const shown = all || isInUse ? skills : skills.slice(0, most)
      const more = skills.length - shown.length
      return [
        heading && `${heading}\n${'─'.repeat(heading.length)}`,
        lines(...shown.map((skill) => entryFor(skill, columns))),
        more > 0 && `… and ${more} more. Add --all to see them.`,
      ]
    }),
  )
}

/** One line for each skill, for `grep` and the like. */
function forPipe(sections: Section[], given: SkillSummary[]): string {
  const places = new Map(given.map((skill, index) => [skill, index + 1]))
  const rows = sections
    .flatMap(({ skills }) => skills)
    .map((skill) => [
      places.get(skill) ?? '',
      skill.id,
      skill.signals.usage.raw ?? 'not measured',
      skill.lastUsed === null ? '-' : dayOf(skill.lastUsed),
      points(skill.score),
      stateOf(skill),
      `${skill.variantOf ? `[${variantMark(skill)}] ` : ''}${skill.description.slice(0, 160)}`,
    ])
  const [head, ...body] = table([
    ['#', 'SKILL', 'USES', 'LAST USED', 'SCORE', 'STATE', 'DESCRIPTION'],
    ...rows,
  ]).split('\n')
  return lines(
    head,
    ...sections.flatMap(({ heading, skills }) => [
      heading && `${heading}:`,
      body.splice(0, skills.length).join('\n'),
    ]),
  )
}

/** The results of a search keep their order. Otherwise the skills in use stand apart from the rest. */
export function listText(
  skills: SkillSummary[],
  { searched, all }: { searched: boolean; all: boolean },
): string {
  if (skills.length === 0) return 'No skills. Add some with: skills-manager add SOURCE'
  const sections = sectionsOf(skills, searched)
  const { isTTY, columns } = process.stdout
  return isTTY ? forTerminal(sections, columns || 80, all) : forPipe(sections, skills)
}
