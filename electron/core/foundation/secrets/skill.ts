import { join } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Context, LightContext } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { isFolder, isReadable, targetAt } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { walkTree, type TreeEntry } from '#core/foundation/trees/tree.ts'
import { packedIn, piecesOf, searchableText } from './contents.ts'
import { findSecrets, recognisedIn, replaceSecrets } from './detect.ts'
import { clearedHashes, clearedIn, isAmong } from './false-alarms.ts'
import { isCredentialFile, syntaxOf } from './files.ts'
import { heldSecrets, spellingsOf } from './held.ts'
import { HIDDEN } from './hide.ts'
import { ignoredIn } from './ignored.ts'
import { mapStrings } from './map-strings.ts'
import type { Match } from './match.ts'
import { isDistinctive, isExample } from './placeholders.ts'

/** Why a file stays here. */
export interface Alarm {
  /** `null` if it is the file as a whole: a key store, say, or an archive with a secret in it. */
  at: { line: number; column: number } | null
  /** Of the value, or else of the file. */
  hash: string
  /** Enough for a person to recognise the value, and too little to use it. */
  hint: string
}

/** What a search goes by besides the files: the secrets that this process holds, and the hashes of false alarms. */
export interface Grounds {
  held: string[]
  cleared: Set<string>
}

const LARGEST_SETTINGS_BYTES = 500_000
const SHORTEST_KNOWN = 8
/** A search for each of more values than this would be slow, and their own files are held back anyway. */
const MOST_KNOWN = 500

const hintOf = (value: string): string =>
  `${clip(value, Math.min(6, Math.floor(value.length / 4))).replaceAll(/\p{C}/gu, ' ')}…`

export const causeOfAlarm = ({ at }: Alarm): Message =>
  at ? message('secrets.atLine', { line: at.line }) : message('secrets.wholeFile')

/** What must not leave one skill's folder. */
export class SkillSecrets {
  readonly isIgnored: (path: string) => boolean
  /** A search has passed over something only because a person has cleared it. */
  hasFalseAlarm = false
  readonly #held: string[]
  readonly #folder: string
  readonly #isCleared: ReturnType<typeof clearedIn>
  /** By path and content. A file is searched for values first, and for alarms after that. */
  readonly #recognised = new Map<string, Match[]>()
  #files: TreeEntry[] | undefined
  #known: string[] | undefined
  #alarming: string[] | undefined

  constructor(ctx: (LightContext & Pick<Context, 'keys'>) | Grounds, folder: string) {
    const { held, cleared } =
      'held' in ctx ? ctx : { held: heldSecrets(ctx.env, ctx.keys), cleared: clearedHashes(ctx) }
    this.#held = held
    this.#folder = folder
    this.#isCleared = (value) => isAmong(cleared, value) && (this.hasFalseAlarm = true)
    this.isIgnored = ignoredIn(folder)
  }

  get files(): TreeEntry[] {
    return (this.#files ??= isFolder(this.#folder) ? walkTree(this.#folder) : [])
  }

  #search(path: string, bytes: Uint8Array, known: string[] = []): { text: string; matches: Match[] } {
    const key = hashOf(bytes) + path
    if (this.#recognised.get(key)?.length === 0 && known.length === 0) return { text: '', matches: [] }
    const text = searchableText(bytes)
    const recognised = this.#recognised.get(key) ?? recognisedIn(text, path)
    this.#recognised.set(key, recognised)
    return { text, matches: findSecrets(text, { known, isCleared: this.#isCleared }, recognised) }
  }

  #valuesIn(path: string, shortest: number): string[] {
    const isWorthReading = syntaxOf(path) !== 'prose' || isCredentialFile(path) || /\.md$/i.test(path)
    const file = join(this.#folder, path)
    const bytes = isWorthReading && isReadable(file) && bytesIfAny(file, LARGEST_SETTINGS_BYTES)
    return (bytes ? this.#search(path, bytes).matches : [])
      .filter(({ value, sure }) => sure && value.length >= shortest && !isExample(value))
      .flatMap(({ value }) => spellingsOf(value))
  }

  /** The secrets that some file of the skill has beside a name. */
  values(shortest: number): string[] {
    return [...new Set(this.files.flatMap(({ path }) => this.#valuesIn(path, shortest)))].slice(0, MOST_KNOWN)
  }

  /** Those that are long enough to be recognised where they stand alone. */
  get known(): string[] {
    return (this.#known ??= this.values(SHORTEST_KNOWN))
  }

  get #alarmingValues(): string[] {
    return (this.#alarming ??= [...this.#held, ...this.known.filter(isDistinctive)])
  }

  #alarmsInText(path: string, bytes: Uint8Array): Alarm[] {
    const { text, matches } = this.#search(path, bytes, this.#alarmingValues)
    let [line, lineStart, lineEnd] = [1, 0, text.indexOf('\n')]
    return matches
      .filter(({ sure }) => sure)
      .map(({ start, value }) => {
        for (; lineEnd >= 0 && lineEnd < start; lineEnd = text.indexOf('\n', lineStart))
          [line, lineStart] = [line + 1, lineEnd + 1]
        return { at: { line, column: start - lineStart + 1 }, hash: hashOf(value), hint: hintOf(value) }
      })
  }

  /** As `holdsSecret`, for a text that describes the skill and so may repeat a secret from its files. */
  showIn(text: string): boolean {
    return findSecrets(text, { known: this.#alarmingValues, isCleared: this.#isCleared }).some(
      ({ sure }) => sure,
    )
  }

  /** Every reason why this file must stay here. `path` is within the skill. */
  alarmsIn(path: string, bytes: Uint8Array): Alarm[] {
    const packed = packedIn(path, bytes)
    const isSecretAsAWhole =
      (isCredentialFile(path) && bytes.length > 0) ||
      this.showIn(path) ||
      packed.some(([name, inner]) => isCredentialFile(name) || this.#alarmsInText(name, inner).length > 0)
    if (!isSecretAsAWhole) return packed.length > 0 ? [] : this.#alarmsInText(path, bytes)
    return this.#isCleared(bytes) ? [] : [{ at: null, hash: hashOf(bytes), hint: '' }]
  }

  /** The same for a file as it is on disk, whatever its size. */
  alarmsInFile(path: string): Alarm[] {
    const file = join(this.#folder, path)
    const stats = targetAt(file)
    if (!stats?.isFile() || !isReadable(file)) return []
    return Array.from(piecesOf(file, stats.size), (piece) => this.alarmsIn(path, piece)).flat()
  }

  /** A copy of a text, or of a result with texts in it, that can be handed on. `path` is the file that a text is from. */
  hide<Value>(value: Value, path?: string): Value {
    return mapStrings(value, (text) => {
      // A password that is a plain word must not spoil an id or a state that happens to be the same word.
      const known = /\s/.test(text) ? this.known : this.known.filter(isDistinctive)
      const matches = findSecrets(text, {
        path,
        known: [...this.#held, ...known],
        isCleared: this.#isCleared,
      })
      return replaceSecrets(text, matches, () => HIDDEN)
    })
  }
}

/** For a short text that is about to leave this machine, such as a search. */
export function holdsSecret(ctx: Context, text: string): boolean {
  const known = heldSecrets(ctx.env, ctx.keys)
  return findSecrets(text, { known, isCleared: clearedIn(ctx) }).some(({ sure }) => sure)
}
