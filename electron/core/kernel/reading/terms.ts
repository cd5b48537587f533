import { crc32 } from 'node:zlib'
import type { Context } from '#core/foundation/context/context.ts'

// A vector is one 32-bit entry for each distinct term: its hash in the high bits, and its count in the low ones.
export const COUNT_BITS = 6
export const MAX_COUNT = (1 << COUNT_BITS) - 1

const MAX_CHARACTERS = 500_000
const FNV_BASIS = 0x811c9dc5 | 0
const FNV_PRIME = 0x01000193

const UNKNOWN = 0
const SEPARATOR = 1
const UNSPACED = 2

/** For each UTF-16 code unit, its class or else the letter it counts as. Filled in as they are met. */
const folded = new Uint16Array(0x10000)

/** Enough for nearly every skill. Allocating it afresh for each would cost as much as the counting. */
const scratch = { hashes: new Int32Array(1 << 16), positions: new Int32Array(1 << 15) }

function fold(code: number): number {
  const character = String.fromCharCode(code)
  if (!/[\p{L}\p{N}\p{Mc}\p{Mn}]/u.test(character) || /\p{Variation_Selector}/u.test(character))
    return SEPARATOR
  if (/[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u.test(character))
    return UNSPACED
  const fullWidth = code > 0xff00 && code < 0xff5f
  return (fullWidth ? character.normalize('NFKC') : character).toLowerCase().charCodeAt(0)
}

const extend = (hash: number, code: number): number => Math.imul(hash ^ code, FNV_PRIME)

/** Writes the hash of each word, and of each pair of neighbouring CJK characters. Returns how many. */
function hashTokens(text: string, hashes: Int32Array): number {
  let count = 0
  let word = FNV_BASIS
  let run = 0
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index)
    let letter = folded[code] ?? UNKNOWN
    if (letter === UNKNOWN) letter = folded[code] = fold(code)
    if (letter > UNSPACED) {
      word = extend(word, letter)
      run = 0
      continue
    }
    if (word !== FNV_BASIS) hashes[count++] = word
    word = FNV_BASIS
    if (letter === SEPARATOR) run = 0
    else if (++run === 1) hashes[count++] = extend(FNV_BASIS, code)
    else {
      // A character counts alone only until a second one makes it part of a pair.
      if (run === 2) count--
      hashes[count++] = extend(extend(FNV_BASIS, text.charCodeAt(index - 1)), code)
    }
  }
  if (word !== FNV_BASIS) hashes[count++] = word
  return count
}

/** Turns the first `count` hashes into entries, in place. Returns how many are distinct. */
function countTerms(hashes: Int32Array, count: number): number {
  const mask = -1 >>> Math.clz32(2 * count + 1)
  const positions =
    mask < scratch.positions.length ? scratch.positions.fill(0, 0, mask + 1) : new Int32Array(mask + 1)
  let distinct = 0
  for (let index = 0; index < count; index++) {
    const hash = hashes[index] ?? 0
    const term = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> COUNT_BITS
    for (let slot = term & mask; ; slot = (slot + 1) & mask) {
      const position = (positions[slot] ?? 0) - 1
      if (position < 0) {
        hashes[distinct++] = (term << COUNT_BITS) | 1
        positions[slot] = distinct
        break
      }
      const entry = hashes[position] ?? 0
      if (entry >>> COUNT_BITS !== term) continue
      if ((entry & MAX_COUNT) < MAX_COUNT) hashes[position] = entry + 1
      break
    }
  }
  return distinct
}

export function termsOf(skill: { name: string; description: string; body: string }): Uint8Array {
  const text = [skill.name, skill.description, skill.body.slice(0, MAX_CHARACTERS)].join('\n')
  const hashes = text.length <= scratch.hashes.length ? scratch.hashes : new Int32Array(text.length)
  const distinct = countTerms(hashes, hashTokens(text, hashes))
  return new Uint8Array(hashes.buffer.slice(0, distinct * Int32Array.BYTES_PER_ELEMENT))
}

/** Terms outlive a removed skill, so that undo can bring it back whole. */
export function storeTerms(ctx: Context, uid: string, terms: Uint8Array): void {
  ctx.db.run(
    `INSERT INTO sm_terms (skill_uid, checksum, terms) VALUES (?, ?, ?)
     ON CONFLICT (skill_uid) DO UPDATE SET checksum = excluded.checksum, terms = excluded.terms
     WHERE terms <> excluded.terms`,
    uid,
    crc32(terms),
    terms,
  )
}
