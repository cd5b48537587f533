import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { CONNECTABLE_TOOLS, type ConnectableTool, type Connection } from '#shared/model/agents.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { codexFolder } from '#core/foundation/disk/paths.ts'
import { readText } from '#core/foundation/disk/text.ts'
import { allTools, requireTool } from '#core/kernel/tools/catalogue.ts'
import { connectionOf } from './connect.ts'
import { launcherPath } from './launcher.ts'
import { SettingsText, valueAt } from './settings-text.ts'
import { WIRINGS } from './wiring.ts'

const settingsAt = (file: string): SettingsText =>
  new SettingsText(file, existsSync(file) ? readText(file) : null)

function faultsOf(ctx: Context, tool: ConnectableTool): Message[] {
  const { settings, subagent } = WIRINGS[tool](ctx)
  const faults = [launcherPath(ctx), subagent.file]
    .filter((path) => !existsSync(path))
    .map((path) => message('doctor.connectionPart', { path }))
  for (const [path, entries] of Object.entries(settings)) {
    try {
      const file = settingsAt(path)
      if (!entries.every((entry) => file.hasWorking(entry, launcherPath(ctx))))
        faults.push(message('doctor.connectionPart', { path }))
      if (valueAt(file.data, ['disableAllHooks']) === true)
        faults.push(message('doctor.hooksDisabled', { path }))
      if (entries.some((entry) => valueAt(file.find(entry), ['enabled']) === false))
        faults.push(message('doctor.serverDisabled', { path }))
    } catch (error) {
      faults.push(toFailure(error).said)
    }
  }
  return faults
}

/** Codex notes its trust in `config.toml`, by the hook's file, event and position. */
function codexTrustsHooks(ctx: Context): boolean {
  const file = join(codexFolder(ctx), 'hooks.json')
  const hooks = settingsAt(file)
  const state = valueAt(settingsAt(join(codexFolder(ctx), 'config.toml')).data, ['hooks', 'state'])
  return (WIRINGS.codex(ctx).settings[file] ?? []).every((entry) => {
    const ours = JSON.stringify(hooks.find(entry))
    const position = (valueAt(hooks.data, entry.path) as unknown[]).findIndex(
      (item) => JSON.stringify(item) === ours,
    )
    const event = entry.path[1]?.replaceAll(/\B[A-Z]/g, '_$&').toLowerCase()
    return [file, realPath(file)].some((path) => {
      const noted = valueAt(state, [`${path}:${event}:${position}:0`])
      return valueAt(noted, ['trusted_hash']) !== undefined && valueAt(noted, ['enabled']) !== false
    })
  })
}

function stateOf(ctx: Context, tool: ConnectableTool): Pick<Connection, 'state' | 'notes'> {
  if (!connectionOf(ctx, tool)) return { state: 'off', notes: [] }
  const notes = faultsOf(ctx, tool)
  if (notes.length > 0) return { state: 'broken', notes }
  if (tool === 'codex' && !codexTrustsHooks(ctx))
    return { state: 'untrusted', notes: [message('notice.codexTrust')] }
  return { state: 'connected', notes: [] }
}

export function listConnections(ctx: Context): Connection[] {
  const tools = allTools(ctx)
  return CONNECTABLE_TOOLS.map((tool) => {
    const { name, installed } = requireTool(tools, tool)
    return { tool, toolName: name, installed, ...stateOf(ctx, tool) }
  })
}
