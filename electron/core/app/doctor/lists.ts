import { basename } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { summariseList } from '#core/features/targets/list-summary.ts'
import { shownTargets } from '#core/features/targets/status.ts'
import { ToolLists } from '#core/features/targets/tool-lists.ts'

/** Skills that a tool cannot load, or has no room for. A list that is too long everywhere is named once. */
export function listFaults({ ctx }: Layout): Message[] {
  // A layout of its own, because showing targets adds empty ones.
  const lists = new ToolLists(new Layout(ctx))
  const full = new Map<string, Message>()
  const unloadable: Message[] = []
  for (const { tool, project } of shownTargets(lists.layout)) {
    if (!findClient(tool.id)?.skillRules) continue
    const { list, cost } = summariseList(lists, tool, project)
    for (const each of list.unloadable)
      unloadable.push(message('doctor.unloadable', { tool: tool.name, ...each }))
    const state = (['dropped', 'crowded'] as const).find((each) => list.skills[each].length > 0)
    if (!state || full.has(tool.id)) continue
    const name = project ? `${tool.name} (${basename(project)})` : tool.name
    full.set(
      tool.id,
      message(`doctor.${state}`, { tool: name, count: list.skills[state].length, total: cost.skills }),
    )
  }
  return [...full.values(), ...unloadable]
}
