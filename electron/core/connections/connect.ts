import { dirname } from 'node:path'
import { message } from '#shared/messages.ts'
import type { ConnectableTool } from '#shared/model/agents.ts'
import type { Context } from '../context.ts'
import { realPath } from '../disk/locate.ts'
import { decodeText } from '../disk/text.ts'
import { diffOfBytes } from '../history/diff.ts'
import type { Draft } from '../operations/draft.ts'
import { refreshUsage } from '../scan/usage.ts'
import type { ConnectionRow } from '../storage/rows.ts'
import { hashOf } from '../storage/snapshots.ts'
import { runningTool } from '../tools/catalogue.ts'
import { launcherPath } from './launcher.ts'
import { SettingsFile, type FileRecord } from './settings-file.ts'
import { SettingsText, type Entry } from './settings-text.ts'
import { WIRINGS, type Wiring } from './wiring.ts'

interface Connected {
  launcher: string
  settings: FileRecord[]
  /** `hash` is that of the text we wrote. */
  subagent: { file: string; hash: string } | null
}

export function connectionOf(ctx: Context, tool: string): Connected | undefined {
  const row = ctx.db.get<ConnectionRow>('SELECT * FROM sm_connections WHERE tool = ?', tool)
  return row && (JSON.parse(row.files) as Connected)
}

/** The file without our entries: its very bytes from before if nobody has changed it since, else picked out. */
function withoutOurs(ctx: Context, file: SettingsFile, record: FileRecord | undefined): Uint8Array | null {
  if (!file.bytes || !record) return file.bytes
  const original = record.without === null ? null : ctx.snapshots.get(record.without)
  if (hashOf(file.bytes) === record.left) return original
  const { data } = new SettingsText(record.file, original && decodeText(original))
  for (const entry of record.entries) file.remove(entry, data)
  return file.edited
}

function connectFile(
  draft: Draft,
  path: string,
  wanted: Entry[],
  record: FileRecord | undefined,
  isOutdated: boolean,
): FileRecord {
  const { snapshots } = draft.ctx
  const file = new SettingsFile(draft, path)
  // Codex trusts a hook by its position, so entries that are in place are not touched.
  if (record && !isOutdated && wanted.every((entry) => file.find(entry) !== undefined)) return record

  const without = withoutOurs(draft.ctx, file, record)
  file.text = without ? decodeText(without) : ''
  const entries = wanted.filter((entry) => file.find(entry) === undefined)
  for (const entry of entries) file.add(entry)
  file.save(file.edited, entries, 'added')
  return {
    file: path,
    without: without && snapshots.put(Buffer.from(without)),
    left: hashOf(file.edited),
    entries,
  }
}

function connectSubagent(
  draft: Draft,
  { file, text }: Wiring['subagent'],
  before: Connected['subagent'] | undefined,
): Connected['subagent'] {
  const path = realPath(file)
  const existing = draft.read(path)
  if (existing && hashOf(existing) !== before?.hash) {
    if (!before) draft.notice('notice.foreignKept', { path })
    return before ?? null
  }
  if (hashOf(existing ?? '') !== hashOf(text))
    draft.diffs.push(diffOfBytes(path, existing, Buffer.from(text)))
  draft.write(path, text)
  return { file, hash: hashOf(text) }
}

/** Registers our hooks, MCP server, subagent and permissions, or whichever of them is missing. */
export function connect(draft: Draft, tool: ConnectableTool): void {
  const { ctx } = draft
  const wiring = WIRINGS[tool](ctx)
  const before = connectionOf(ctx, tool)
  const launcher = launcherPath(ctx)
  const stepsBefore = draft.steps.length
  const settings = Object.entries(wiring.settings).map(([file, entries]) =>
    connectFile(
      draft,
      file,
      entries,
      before?.settings.find((record) => record.file === file),
      before?.launcher !== launcher,
    ),
  )
  // A variable such as CLAUDE_CONFIG_DIR may give one tool several homes, each connected in its turn.
  const elsewhere = before?.settings.filter((record) => !(record.file in wiring.settings)) ?? []
  const connected: Connected = {
    launcher,
    settings: [...settings, ...elsewhere],
    subagent: connectSubagent(draft, wiring.subagent, before?.subagent),
  }

  draft.subjects.add(`connection:${tool}`)
  draft.put('sm_connections', { tool, files: JSON.stringify(connected) })
  if (draft.steps.length === stepsBefore) return
  draft.consent('consent.connect', { tool: runningTool(ctx, tool).name })
  if (tool === 'codex') draft.notice('notice.codexTrust')
}

export async function planConnect(draft: Draft, { tool }: { tool: ConnectableTool }): Promise<void> {
  draft.summary = message('op.connect', { tool: runningTool(draft.ctx, tool).name })
  // The first conversation is told the best skills by real use, and its hooks find no backlog to read.
  await refreshUsage(draft.ctx)
  connect(draft, tool)
}

export function disconnect(draft: Draft, tool: string): void {
  const connected = connectionOf(draft.ctx, tool)
  if (!connected) return
  for (const record of connected.settings) {
    const file = new SettingsFile(draft, record.file)
    if (file.bytes) file.save(withoutOurs(draft.ctx, file, record), record.entries, 'removed')
  }
  const path = connected.subagent && realPath(connected.subagent.file)
  const subagent = path && draft.read(path)
  if (path && subagent) {
    if (hashOf(subagent) === connected.subagent?.hash) draft.write(path, null)
    else draft.trash(path, undefined, { record: null })
    draft.removeEmptyFolder(dirname(path))
  }
  draft.subjects.add(`connection:${tool}`)
  draft.delete('sm_connections', { tool })
}

export function planDisconnect(draft: Draft, { tool }: { tool: ConnectableTool }): void {
  const { name } = runningTool(draft.ctx, tool)
  draft.summary = message('op.disconnect', { tool: name })
  disconnect(draft, tool)
}
