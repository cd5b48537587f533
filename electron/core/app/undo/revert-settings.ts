// A client rewrites its own settings as it runs, so our change to them is taken back by key and not by line.
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { applyEdits, modify, type JSONPath } from 'jsonc-parser'
import { clientIds } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import type { UndoRules } from '#core/kernel/operations/reversal.ts'
import { connectionOf } from '#core/features/connections/connect.ts'
import { withoutValue } from '#core/features/settings/json-removal.ts'
import { isTable, SettingsText } from '#core/features/settings/settings-text.ts'
import { localSettingsOf } from '#core/features/trials/local-settings.ts'
import { revertLines } from './revert-text.ts'

const without = (items: unknown[], others: unknown[]): unknown[] =>
  items.filter((item) => !others.some((other) => isDeepStrictEqual(item, other)))

/** `now` without the change from `before` to `after`. A value that has been changed again stays as it is now. */
function reverted(before: unknown, after: unknown, now: unknown): unknown {
  if (isDeepStrictEqual(before, after)) return now
  // A client may add fields to a server of ours, which mean nothing without its command.
  if (isDeepStrictEqual(now, after) || (before === undefined && isTable(after) && 'command' in after))
    return before
  const unlessNew = (value: object): unknown =>
    before === undefined && Object.keys(value).length === 0 ? undefined : value
  if (Array.isArray(after) && Array.isArray(now)) {
    const had: unknown[] = Array.isArray(before) ? before : []
    return unlessNew([...without(now, without(after, had)), ...without(without(had, after), now)])
  }
  if (!isTable(after) || !isTable(now)) return now
  const had = isTable(before) ? before : {}
  const entries = Object.keys({ ...now, ...had }).map((key) => [
    key,
    reverted(had[key], after[key], now[key]),
  ])
  return unlessNew(Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as object)
}

/** Edits only the values that differ, so that comments and layout stay. */
function withData(text: string, path: JSONPath, now: unknown, wanted: unknown): string {
  if (isDeepStrictEqual(now, wanted)) return text
  if (wanted === undefined) return withoutValue(text, path)
  if (!isTable(now) || !isTable(wanted))
    return applyEdits(
      text,
      modify(text, path, wanted, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
    )
  const keys = Object.keys({ ...now, ...wanted })
  return keys.reduce((edited, key) => withData(edited, [...path, key], now[key], wanted[key]), text)
}

const isClientSettings = (ctx: Context, path: string): boolean =>
  localSettingsOf(dirname(dirname(path))) === path ||
  clientIds('connection').some((tool) =>
    connectionOf(ctx, tool)?.settings.some(({ file }) => realPath(file) === path),
  )

export const revertSettings =
  (ctx: Context): UndoRules['revertSettings'] =>
  (path, versions) => {
    if (!isClientSettings(ctx, path)) return undefined
    const [before, after, now] = [versions.before, versions.after, versions.now].map((bytes) => {
      const text = bytes ? editableText(bytes) : ''
      return text === null ? undefined : withLineFeeds(text)
    })
    if (before === undefined || after === undefined || now === undefined) return undefined
    // Parsed tables have no prototype, and would never equal the ones made here. Their clones do.
    const dataOf = (text: string): unknown => structuredClone(new SettingsText(path, text).data)
    const wanted = reverted(dataOf(before), dataOf(after), dataOf(now))
    const text = path.endsWith('.toml')
      ? revertLines(before, after, now)
      : withData(now, [], dataOf(now), wanted)
    return text !== undefined && isDeepStrictEqual(dataOf(text), wanted)
      ? encodeLike(versions.now, text)
      : undefined
  }
