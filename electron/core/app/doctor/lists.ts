import { basename } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { summariseList } from '#core/features/targets/list-summary.ts'
import { shownTargets } from '#core/features/targets/status.ts'
import { ToolLists } from '#core/features/targets/tool-lists.ts'

/** Skills that a tool cannot load, has no room for, or does not describe. A list that is too long everywhere is named once. */
export function listFaults({ ctx }: Layout): Message[] {
  // A layout of its own, because showing targets adds empty ones.
  const lists = new ToolLists(new Layout(ctx))
  const full = new Map<string, Message>()
  const unloadable: Message[] = []
  for (const { tool, project } of shownTargets(lists.layout)) {
    if (!findClient(tool.id)?.skillRules) continue
    const { list, cost } = summariseList(lists, tool, project)
    for (const each of list.unloadable)
      unloadable.push(
        // A lock's fault stands alone, and has a command of its own.
        each.fault.code.startsWith('pin.')
          ? each.fault
          : message('doctor.unloadable', { tool: tool.name, ...each }),
      )
    const describes =
      findClient(tool.id)?.listing?.rules(ctx, project ? [project] : [], lists.read, undefined).describes ??
      true
    const state = (['dropped', 'crowded'] as const).find((each) => list.skills[each].length > 0)
    if (full.has(tool.id)) continue
    if (!state && !describes && cost.skills > 0)
      full.set(tool.id, message('doctor.namesOnly', { tool: tool.name }))
    if (!state) continue
    const name = project ? `${tool.name} (${basename(project)})` : tool.name
    full.set(
      tool.id,
      message(`doctor.${state}`, { tool: name, count: list.skills[state].length, total: cost.skills }),
    )
  }
  return [...full.values(), ...unloadable]
}
