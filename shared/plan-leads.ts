import { message, type Message } from './messages.ts'
import type { ToolEffect } from './model/plan.ts'
import { DAY_MS } from './score.ts'

const MOST_NAMED = 5

const firstNames = (ids: string[]): string =>
  ids.slice(0, MOST_NAMED).join(', ') + (ids.length > MOST_NAMED ? ', …' : '')

function howLongAgo(time: number, now: number): Message {
  const midnight = (moment: number): number => new Date(moment).setHours(0, 0, 0, 0)
  const count = Math.round((midnight(now) - midnight(time)) / DAY_MS)
  return count > 0 ? message('lead.daysAgo', { count }) : message('lead.today')
}

/** Each skill once, with the names of the tools that it concerns. */
function withTools<Skill extends { id: string }>(
  effects: ToolEffect[],
  skillsOf: (effect: ToolEffect) => Skill[],
): (Skill & { tools: string })[] {
  const byId = new Map<string, { skill: Skill; names: Set<string> }>()
  for (const effect of effects) {
    for (const skill of skillsOf(effect)) {
      const names = byId.get(skill.id)?.names ?? new Set()
      byId.set(skill.id, { skill, names: names.add(effect.toolName) })
    }
  }
  return [...byId.values()].map(({ skill, names }) => ({ ...skill, tools: [...names].join(', ') }))
}

const byTools = (skills: { id: string; tools: string }[]) =>
  [...Map.groupBy(skills, ({ tools }) => tools)].map(([tools, group]) => ({
    tools,
    count: group.length,
    skills: firstNames(group.map(({ id }) => id)),
  }))

/** What a person should read first in a plan: the used skills that it takes away, and then what else comes and goes. */
export function leadsOf(effects: ToolEffect[], now = Date.now()): { warnings: Message[]; others: Message[] } {
  const removed = withTools(effects, (effect) => effect.removed)
  const used = removed
    .flatMap(({ lastUsed, ...skill }) => (lastUsed === null ? [] : { ...skill, lastUsed }))
    .sort((a, b) => b.lastUsed - a.lastUsed)
  const named = used.length > MOST_NAMED + 1 ? MOST_NAMED : used.length
  const added = withTools(effects, (effect) => effect.added.map((id) => ({ id })))
  const rest = used.slice(named)
  const toolsOfRest = [...new Set(rest.flatMap(({ tools }) => tools.split(', ')))].join(', ')
  return {
    warnings: [
      ...used
        .slice(0, named)
        .map(({ id, tools, lastUsed }) =>
          message('lead.removesUsed', { skill: id, tools, when: howLongAgo(lastUsed, now) }),
        ),
      ...byTools(rest.map(({ id }) => ({ id, tools: toolsOfRest }))).map((group) =>
        message('lead.removesMoreUsed', group),
      ),
    ],
    others: [
      ...byTools(added).map((group) =>
        message(group.count > MOST_NAMED ? 'lead.addsMany' : 'lead.adds', group),
      ),
      ...byTools(removed.filter(({ lastUsed }) => lastUsed === null)).map((group) =>
        message('lead.removesUnused', group),
      ),
    ],
  }
}
