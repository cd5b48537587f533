export const LARGEST_PIECE = 65_536
const SMALLEST_PIECE = 4096
/** A cut comes where the top 14 bits of the rolling hash are zero: about every 16 KB. */
const CUT_SHIFT = 18

/** A fixed pseudo-random number for each byte value. Other numbers would cut elsewhere, and share nothing with stored pieces. */
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => {
  let mixed = Math.imul(byte + 1, 0x9e3779b1)
  mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b)
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35)
  return mixed ^ (mixed >>> 16)
})

/**
 * Cuts bytes at places that their content chooses (a gear hash), so that two versions of a file have the same
 * pieces except around what was changed, inserted or appended.
 */
export function cutIntoPieces(bytes: Buffer): Buffer[] {
  const pieces: Buffer[] = []
  for (let start = 0, end; start < bytes.length; start = end) {
    const limit = Math.min(start + LARGEST_PIECE, bytes.length)
    end = Math.min(start + SMALLEST_PIECE, limit)
    for (let rolling = 0; end < limit;) {
      rolling = ((rolling << 1) + (GEAR[bytes[end++] ?? 0] ?? 0)) | 0
      if (rolling >>> CUT_SHIFT === 0) break
    }
    pieces.push(bytes.subarray(start, end))
  }
  return pieces
}
