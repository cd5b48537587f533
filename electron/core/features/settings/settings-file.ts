import { basename, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Entry } from '#core/foundation/clients/common/wiring.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { decodeText, editableText, hasUtf8Mark } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { SettingsText } from './settings-text.ts'

const PRIVATE = 0o600

const describeEntry = ({ kind, path, value }: Entry): string =>
  `${path.join('.')}${kind === 'item' ? '[]' : ''}: ${JSON.stringify(value, null, 2)}\n`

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

  get edited(): Buffer {
    return Buffer.from((this.bytes && hasUtf8Mark(this.bytes) ? '\uFEFF' : '') + this.text)
  }

  save(content: Uint8Array | null, entries: Entry[], as: 'added' | 'removed'): void {
    this.saveChange(content, as === 'removed' ? entries : [], as === 'added' ? entries : [])
  }

  /** For a file that holds nothing of the user's. Without a text, it is removed. */
  saveWhole(text: string | undefined): void {
    this.#draft.write(this.path, text ?? null)
  }

  /** The plan shows these entries alone, because the rest of such a file may hold keys. */
  saveChange(content: Uint8Array | null, removed: Entry[], added: Entry[]): void {
    const draft = this.#draft
    if (this.bytes && content && Buffer.compare(this.bytes, content) === 0) return
    if (this.bytes) {
      const name = `${hashOf(this.bytes).slice(0, 12)}-${basename(this.path).replace(/^\./, '')}`
      draft.write(join(draft.ctx.paths.backups, name), this.bytes, undefined, PRIVATE)
    }
    draft.write(this.path, content, undefined, this.bytes ? undefined : PRIVATE)
    draft.diffs.push({
      path: this.path,
      status: this.bytes ? 'changed' : 'added',
      before: removed.map(describeEntry).join(''),
      after: added.map(describeEntry).join(''),
    })
  }

  /** The file as it was before we added to it. `null` if there was none, or the snapshots have lost it. */
  originalOf(record: FileRecord | null | undefined): Buffer | null {
    const { snapshots } = this.#draft.ctx
    return record?.without && snapshots.has(record.without) ? snapshots.get(record.without) : null
  }

  /** The file without our entries. If nobody has changed it since we did, these are exactly its earlier bytes. */
  withoutOurs(record: FileRecord | null | undefined, launchers: Entry[]): Uint8Array | null {
    if (!this.bytes) return null
    const original = this.originalOf(record)
    if (hashOf(this.bytes) === record?.left && (original || !record.without)) return original
    const { data } = new SettingsText(this.path, original && decodeText(original))
    for (const entry of record?.entries ?? []) this.remove(entry, data)
    // Settings that came from another machine, or outlived their library, have entries that are not on record.
    this.removeLaunchers(launchers)
    return this.text === editableText(this.bytes) ? this.bytes : this.edited
  }

  /** Takes out our earlier entries, adds those of `wanted` that the user does not have, and saves the file. */
  replaceOurs(record: FileRecord | null | undefined, wanted: Entry[]): Omit<FileRecord, 'file'> {
    const before = this.withoutOurs(record, wanted)
    this.text = before ? decodeText(before) : ''
    const entries = wanted.filter((entry) => this.find(entry) === undefined)
    for (const entry of entries) this.add(entry)
    this.save(this.edited, entries, 'added')
    const without = before && this.#draft.ctx.snapshots.put(Buffer.from(before))
    return { without, left: hashOf(this.edited), entries }
  }
}
