// Edits of a client's own switches, each on record so that `eject` can take it back.
import { isDeepStrictEqual } from 'node:util'
import type { SettingEdit } from '#core/foundation/clients/common/listing.ts'
import { realPath, targetAt } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { forgetSettled, markSettled, SWITCH_KEY } from '#core/kernel/records/settled-rows.ts'
import { SettingsFile } from './settings-file.ts'
import { valueAt } from './settings-text.ts'

/** Follows `SWITCH_KEY`, as JSON. `before` is the user's own value of a property. `isNewFile` says that we made the file. */
type Written = SettingEdit & { before?: unknown; isNewFile?: boolean }

const placeOf = ({ file, kind, path, value }: SettingEdit): string =>
  JSON.stringify([file, path, kind === 'item' && value])

/** Our edits as the draft leaves them so far, by their place. */
function recordsOf(draft: Draft): Map<string, Written & { key: string }> {
  const stored = draft.ctx.db.all<{ key: string }>(
    'SELECT key FROM sm_settled WHERE key GLOB ?',
    `${SWITCH_KEY}*`,
  )
  const keys = new Set(stored.map(({ key }) => key))
  for (const { table, kind, key } of draft.rows) {
    if (table !== 'sm_settled' || !String(key.key).startsWith(SWITCH_KEY)) continue
    if (kind === 'delete') keys.delete(String(key.key))
    else keys.add(String(key.key))
  }
  const records = keys
    .values()
    .map((key) => ({ ...(JSON.parse(key.slice(SWITCH_KEY.length)) as Written), key }))
  return new Map(records.map((record) => [placeOf(record), record]))
}

/** Gives what the file holds now in an edit's place: the property's value, or the item if it is in the list. */
function currentValues(file: SettingsFile): (edit: SettingEdit) => unknown {
  const { text, bytes } = file
  let data: unknown
  const lists = new Map<unknown, Set<string>>()
  return ({ kind, path, value }) => {
    if (path.length === 0) return bytes ? text : undefined
    const found = valueAt((data ??= file.data), path)
    if (kind === 'property' || !Array.isArray(found)) return kind === 'property' ? found : undefined
    if (!lists.has(found)) lists.set(found, new Set(found.map((item) => JSON.stringify(item))))
    return lists.get(found)?.has(JSON.stringify(value)) ? value : undefined
  }
}

const outcomeOf = ({ value, removesItem }: SettingEdit): unknown => (removesItem ? undefined : value)

function save(
  file: SettingsFile,
  edits: SettingEdit[],
  current: (edit: SettingEdit) => unknown,
  isNewFile: boolean,
): void {
  const whole = edits.find(({ path }) => path.length === 0)
  if (whole) return file.saveWhole(whole.value as string | undefined)
  const parentOf = ({ kind, path }: SettingEdit): string[] => (kind === 'item' ? path : path.slice(0, -1))
  for (const group of Map.groupBy(edits, (edit) => JSON.stringify(parentOf(edit))).values())
    if (group[0]) file.change(parentOf(group[0]), group)
  const shown = (valueOf: (edit: SettingEdit) => unknown) =>
    edits.map((edit) => ({ ...edit, value: valueOf(edit) })).filter(({ value }) => value !== undefined)
  const content = isNewFile && /^[\s{}]*$/.test(file.text) ? null : file.edited
  if (edits.length > 0) file.saveChange(content, shown(current), shown(outcomeOf))
}

export function writeSwitches(draft: Draft, edits: SettingEdit[]): void {
  if (edits.length === 0) return
  const records = recordsOf(draft)
  const distinct = new Map(edits.map((edit) => [placeOf(edit), edit])).values()
  for (const [path, wanted] of Map.groupBy(distinct, ({ file }) => file)) {
    const file = new SettingsFile(draft, path)
    const current = currentValues(file)
    const isNewFile = !file.bytes || records.values().some((each) => each.file === path && each.isNewFile)
    const needed = wanted.filter((edit) => !isDeepStrictEqual(current(edit), outcomeOf(edit)))
    for (const edit of needed) {
      const earlier = records.get(placeOf(edit))
      if (earlier) forgetSettled(draft, { key: earlier.key })
      const before =
        earlier && isDeepStrictEqual(earlier.value, current(edit)) ? earlier.before : current(edit)
      if (outcomeOf(edit) !== undefined && !isDeepStrictEqual(before, edit.value))
        markSettled(draft, SWITCH_KEY + JSON.stringify({ ...edit, before, isNewFile }))
    }
    save(file, needed, current, isNewFile)
  }
}

export const ownSwitches = (draft: Draft): SettingEdit[] => [...recordsOf(draft).values()]

/** Says whether the file has nothing yet in an edit's place. */
export function isUnset(draft: Draft, path: string): (edit: SettingEdit) => boolean {
  const current = currentValues(new SettingsFile(draft, path))
  return (edit) => current(edit) === undefined
}

/** Leaves our edit in the file, as the user's own. */
export function disownSwitch(draft: Draft, edit: SettingEdit): void {
  const record = recordsOf(draft).get(placeOf(edit))
  if (record) forgetSettled(draft, { key: record.key })
}

/** The files in which we have set a switch. */
export const switchedFiles = (draft: Draft): Set<string> =>
  new Set(ownSwitches(draft).map(({ file }) => file))

/** Takes back our edits, or those in the places of `only`. One that somebody has changed since stays. */
export function withdrawSwitches(draft: Draft, only?: SettingEdit[]): void {
  const places = only && new Set(only.map(placeOf))
  const chosen = recordsOf(draft)
    .values()
    .filter((record) => places?.has(placeOf(record)) ?? true)
  for (const [path, records] of Map.groupBy(chosen, ({ file }) => file)) {
    for (const { key } of records) forgetSettled(draft, { key })
    // An undo may be about to bring the file back.
    if (!targetAt(path) && !draft.read(realPath(path))) continue
    const file = new SettingsFile(draft, path)
    const current = currentValues(file)
    const reversals = records
      .filter((record) => isDeepStrictEqual(current(record), record.value))
      .map((record): SettingEdit =>
        record.kind === 'item' ? { ...record, removesItem: true } : { ...record, value: record.before },
      )
    save(
      file,
      reversals,
      current,
      records.some(({ isNewFile }) => isNewFile),
    )
  }
}
