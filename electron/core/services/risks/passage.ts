import { CLIENT_RISKS } from '#core/foundation/clients/registry.ts'
import { isScript } from './scripts.ts'

const [NEWLINE, RETURN, SPACE, BACKTICK] = [0x0a, 0x0d, 0x20, 0x60]
const CONTINUERS = Buffer.from('\\|^')
const CONTEXT_BYTES = 600
const MAX_FRONT_MATTER_BYTES = 100_000

/** A shell line goes on after `\`, `|`, cmd's `^` or PowerShell's backtick. A table row ends in `|` too. */
function continuesAfter(bytes: Buffer, newline: number): boolean {
  let last = newline - 1
  while (bytes[last] === RETURN || bytes[last] === SPACE) last--
  const byte = bytes[last] ?? 0
  if (byte === BACKTICK) return bytes[last - 1] === SPACE
  if (!CONTINUERS.includes(byte)) return false
  const start = bytes.lastIndexOf(NEWLINE, last) + 1
  return !/^\s*\|/.test(bytes.toString('latin1', start, Math.min(start + 10, newline)))
}

function startOfLine(bytes: Buffer, at: number): number {
  let newline = bytes.lastIndexOf(NEWLINE, at)
  while (newline > 0 && continuesAfter(bytes, newline)) newline = bytes.lastIndexOf(NEWLINE, newline - 1)
  return newline + 1
}

function endOfLine(bytes: Buffer, at: number): number {
  let newline = bytes.indexOf(NEWLINE, at)
  while (newline >= 0 && continuesAfter(bytes, newline)) newline = bytes.indexOf(NEWLINE, newline + 1)
  return newline < 0 ? bytes.length : newline
}

/** One line of a file, with the lines that continue it, and what surrounds it. */
export class Passage {
  readonly path: string
  readonly start: number
  readonly end: number
  /** As one line with single spaces, so that padding cannot push the parts of a command apart. */
  readonly text: string
  readonly #bytes: Buffer
  // Asked once for each match, and a line may hold a million.
  #inFrontMatter: boolean | undefined
  #runsByItself: boolean | undefined

  constructor(path: string, bytes: Buffer, at: number) {
    this.path = path
    this.#bytes = bytes
    this.start = startOfLine(bytes, at)
    this.end = endOfLine(bytes, at)
    this.text = bytes
      .toString('utf8', this.start, this.end)
      .replaceAll(/[\\^`] *\r?\n|[\t\r\n\u00a0]/g, ' ')
      .replaceAll(/ {2,}/g, ' ')
      .replace(/^ /, '')
      .replace(/ $/, '')
  }

  get before(): string {
    return this.#bytes.toString('utf8', Math.max(0, this.start - CONTEXT_BYTES), this.start)
  }

  get after(): string {
    return this.#bytes.toString('utf8', this.end, this.end + CONTEXT_BYTES)
  }

  get inScript(): boolean {
    return isScript(this.path, 0) || this.#bytes.toString('latin1', 0, 2) === '#!'
  }

  get inEntryFile(): boolean {
    return /(?:^|\/)skill\.md$/i.test(this.path)
  }

  get inFrontMatter(): boolean {
    return (this.#inFrontMatter ??= this.#isInFrontMatter())
  }

  #isInFrontMatter(): boolean {
    if (!this.inEntryFile || this.start > MAX_FRONT_MATTER_BYTES) return false
    const opening = /^\s*---/.exec(this.#bytes.toString('utf8', 0, Math.min(this.start, 100)))
    return opening !== null && !this.#bytes.subarray(opening[0].length, this.start).includes('\n---')
  }

  /** Whether some client runs it without the model deciding to. */
  get runsByItself(): boolean {
    return (this.#runsByItself ??=
      this.inEntryFile && CLIENT_RISKS.some(({ runsByItself }) => runsByItself?.test(this)))
  }
}
