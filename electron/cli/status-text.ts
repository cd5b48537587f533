import { describeForTerminal } from '#shared/messages.ts'
import type { ListState, TargetStatus } from '#shared/model/targets.ts'
import { listingCostText, targetName } from './plan-text.ts'
import { table } from './terminal.ts'

const MOST_NAMED = 4

const STATES: [ListState, string][] = [
  ['crowded', 'no room for description'],
  ['dropped', 'no room at all'],
  ['typed-only', 'only when typed'],
  ['off', 'off in its own settings'],
]

function listText({ list: { skills, characters, bundled } }: TargetStatus): string {
  const bare = skills['name-only'].length + skills.crowded.length
  const own = bundled > 0 ? `, ${bundled} of them for its own skills and commands` : ''
  return `${skills.described.length} with a description, ${bare} by name only; ${characters} characters${own}`
}

function measuredText({ list: { measured } }: TargetStatus): string {
  if (!measured) return ''
  const { at, skills, described, characters } = measured
  const day = new Date(at).toLocaleDateString('sv')
  return `${day}: ${skills} skills with its own, ${described} with a description; ${characters} characters`
}

/** A project's block leaves out what its tool's global block has said. */
export function targetText(target: TargetStatus, all: boolean): string {
  const { toolName, project, dir, cost, list } = target
  const some = (names: string[]): string =>
    all || names.length <= MOST_NAMED + 1
      ? names.join(', ')
      : `${names.slice(0, MOST_NAMED).join(', ')} and ${names.length - MOST_NAMED} more`
  const isWhole = all || project === null
  const others = target.alsoSees.filter((other) => isWhole || other.dir.startsWith(project))
  const facts = [
    ['presets', target.presets.join(', ') + (target.outdated ? ' (changed since applied: apply again)' : '')],
    ['shared presets', target.sharedPresets.join(', ')],
    ['switched on', some(target.on)],
    ['switched off', some(target.off)],
    ...[...Map.groupBy(target.entries, ({ state }) => state)].map(([state, entries]) => [
      `${state === 'pinned-behind' ? 'pinned, behind the library' : state} (${entries.length})`,
      some(entries.map(({ name }) => name)),
    ]),
    ...target.worktreesLacking.map(({ path, skills }) => ['worktree lacks', `${path}: ${some(skills)}`]),
    ['also read by', target.alsoReadBy.join(', ')],
    ...others.map(({ dir: other, skills, inPackage }) => [
      inPackage ? 'in a package' : 'also sees',
      `${skills.length} through ${other}${all || skills.length <= MOST_NAMED ? `: ${some(skills)}` : ''}`,
    ]),
    ['context', listingCostText(cost) + (list.hasNoLimit ? '; no limit' : '')],
    [
      'the model gets',
      isWhole && (cost.budgetCharacters !== null || list.hasNoLimit) ? listText(target) : '',
    ],
    ['measured', measuredText(target)],
    ...(isWhole ? STATES : []).map(([state, label]) => [
      `${label} (${list.skills[state].length})`,
      some(list.skills[state]),
    ]),
    ...list.unloadable.map(({ path, fault }) => ['cannot load', `${path}: ${describeForTerminal(fault)}`]),
  ]
  const rows = facts.flatMap(([label, value]) => (value ? [[`  ${label}`, value]] : []))
  return `${targetName(toolName, project)}: ${dir} (${target.mode})\n${table(rows)}`
}
