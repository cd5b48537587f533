/** Sets the bit that tells ASCII capitals from small letters. A few other bytes then match too, which only costs a check. */
const FOLD = 0x20
const FOLD_FOUR = 0x20202020
const SLOT_BITS = 16

/** Outside ASCII, three bytes are a whole character, and enough to go by. */
function slotOf(fourBytes: number): number {
  const opening = fourBytes & 0x80 ? fourBytes & 0xff_ffff : fourBytes | FOLD_FOUR
  return Math.imul(opening, 0x9e37_79b1 | 0) >>> (32 - SLOT_BITS)
}

/** The four-byte openings of a cue. One of three bytes can be followed by anything. */
function openingsOf(cue: Buffer): number[] {
  if (cue.length >= 4) return [cue.readInt32LE()]
  const opening = cue.readUIntLE(0, 3)
  return opening & 0x80 ? [opening] : Array.from({ length: 256 }, (_, next) => opening | (next << 24))
}

function startsWith(bytes: Buffer, at: number, cue: Buffer): boolean {
  for (let index = 0; index < cue.length; index++)
    if (((bytes[at + index] ?? 0) | FOLD) !== ((cue[index] ?? 0) | FOLD)) return false
  return true
}

/**
 * Finds many short strings, in any letter case, in one pass over bytes that need not be decoded. Every added file goes
 * through this, and one regular expression for the same cues takes five times as long.
 */
export class CueFinder<Owner extends { cues: string[] }> {
  readonly #occupied = new Uint8Array(1 << SLOT_BITS)
  readonly #slots = new Map<number, { cue: Buffer; owner: Owner }[]>()

  constructor(owners: Owner[]) {
    for (const owner of owners) {
      for (const cue of owner.cues.map((text) => Buffer.from(text))) {
        for (const slot of new Set(openingsOf(cue).map(slotOf))) {
          this.#occupied[slot] = 1
          const sharing = this.#slots.get(slot) ?? []
          sharing.push({ cue, owner })
          this.#slots.set(slot, sharing)
        }
      }
    }
  }

  #nextCandidate(view: DataView, from: number, last: number): number {
    const occupied = this.#occupied
    let at = from
    while (at <= last && occupied[slotOf(view.getInt32(at, true))] === 0) at++
    return at
  }

  /** Reports each cue's owner and offset, in order. */
  scan(bytes: Buffer, found: (owner: Owner, at: number) => void): void {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
    const last = bytes.length - 4
    for (let at = 0; (at = this.#nextCandidate(view, at, last)) <= last; at++) {
      for (const { cue, owner } of this.#slots.get(slotOf(view.getInt32(at, true))) ?? [])
        if (startsWith(bytes, at, cue)) found(owner, at)
    }
  }
}
