import { basename, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Entry } from '#core/foundation/clients/common/wiring.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { decodeText, editableText, hasUtf8Mark } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { SettingsText } from './settings-text.ts'

const PRIVATE = 0o600

/** What connecting did to one file. Hashes are keys in the snapshots. */
export interface FileRecord {
  file: string
  /** The file without our entries; `null` if there was none. */
  without: string | null
  /** The file as we left it. */
  left: string
  entries: Entry[]
}

/** A tool's settings file, opened for an operation to change. It may be a link into someone's dotfiles. */
export class SettingsFile extends SettingsText {
  readonly path: string
  readonly bytes: Uint8Array | null
  readonly #draft: Draft

  constructor(draft: Draft, file: string) {
    const path = realPath(file)
    const bytes = draft.read(path)
    const text = bytes && editableText(bytes)
    if (bytes && text === null) throw new Refusal('error.notText', { path })
    super(file, text)
    this.path = path
    this.bytes = bytes
    this.#draft = draft
  }

  get isEdited(): boolean {
    return this.text !== (this.bytes ? editableText(this.bytes) : '')
  }

  get edited(): Buffer {
    return Buffer.from((this.bytes && hasUtf8Mark(this.bytes) ? '\uFEFF' : '') + this.text)
  }

  /** The plan shows our `entries` alone, because the rest of such a file may hold keys. */
  save(content: Uint8Array | null, entries: Entry[], as: 'added' | 'removed'): void {
    const draft = this.#draft
    if (this.bytes && content && Buffer.compare(this.bytes, content) === 0) return
    if (this.bytes) {
      const backup = join(
        draft.ctx.paths.backups,
        `${hashOf(this.bytes).slice(0, 12)}-${basename(this.path).replace(/^\./, '')}`,
      )
      draft.write(backup, this.bytes, undefined, PRIVATE)
    }
    draft.write(this.path, content, undefined, this.bytes ? undefined : PRIVATE)
    const shown = entries
      .map(
        ({ kind, path, value }) =>
          `${path.join('.')}${kind === 'item' ? '[]' : ''}: ${JSON.stringify(value, null, 2)}\n`,
      )
      .join('')
    draft.diffs.push({
      path: this.path,
      status: this.bytes ? 'changed' : 'added',
      before: as === 'removed' ? shown : '',
      after: as === 'added' ? shown : '',
    })
  }
}

/** `null` too if the snapshots have lost it. */
export const originalOf = ({ snapshots }: Context, record: FileRecord | null | undefined): Buffer | null =>
  record?.without && snapshots.has(record.without) ? snapshots.get(record.without) : null

/** The file without our entries: its very bytes from before if nobody has changed it since, else picked out. */
export function withoutOurs(
  ctx: Context,
  file: SettingsFile,
  record: FileRecord | undefined,
  wanted: Entry[],
): Uint8Array | null {
  if (!file.bytes) return null
  const original = originalOf(ctx, record)
  if (hashOf(file.bytes) === record?.left && (original || !record.without)) return original
  const { data } = new SettingsText(file.path, original && decodeText(original))
  for (const entry of record?.entries ?? []) file.remove(entry, data)
  // Settings that came from another machine, or outlived their library, have entries that no record knows.
  file.removeLaunchers(wanted)
  return file.isEdited ? file.edited : file.bytes
}
