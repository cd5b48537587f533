// Comparing the vectors of 10,000 skills in full would take half a minute. The signs of their numbers tell nearly as
// much, and 32 of them are compared at once.
import type { Job } from '#core/foundation/base/job.ts'
import type { Vector } from './vectors.ts'

/** At a similarity of 0.7 a quarter of the signs differ, and for unrelated texts nearly half. */
const MOST_DIFFERING = { ofFirst96: 34, ofAll: 120 }
const MOST_NEIGHBOURS = 8

function countBits(bits: number): number {
  const twos = bits - ((bits >>> 1) & 0x55555555)
  const fours = (twos & 0x33333333) + ((twos >>> 2) & 0x33333333)
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24
}

function signsOf(vectors: Vector[], words: number): Int32Array {
  const signs = new Int32Array(vectors.length * words)
  for (const [row, vector] of vectors.entries())
    for (let at = 0; at < vector.length; at++) {
      const word = row * words + (at >> 5)
      signs[word] = ((signs[word] ?? 0) << 1) | ((vector[at] ?? 0) >>> 31)
    }
  return signs
}

/** The few rows before this one whose signs differ least from its own. */
function nearestBefore(signs: Int32Array, words: number, row: number): number[] {
  const own = row * words
  const [first, second, third] = [signs[own] ?? 0, signs[own + 1] ?? 0, signs[own + 2] ?? 0]
  const nearest: { other: number; differing: number }[] = []
  let limit = MOST_DIFFERING.ofAll
  for (let other = row - 1, at = own - words; other >= 0; other--, at -= words) {
    let differing =
      countBits(first ^ (signs[at] ?? 0)) +
      countBits(second ^ (signs[at + 1] ?? 0)) +
      countBits(third ^ (signs[at + 2] ?? 0))
    if (differing * MOST_DIFFERING.ofAll > limit * MOST_DIFFERING.ofFirst96) continue
    for (let word = 3; word < words; word++)
      differing += countBits((signs[own + word] ?? 0) ^ (signs[at + word] ?? 0))
    if (differing >= limit) continue
    nearest.push({ other, differing })
    if (nearest.length < MOST_NEIGHBOURS) continue
    nearest.sort((a, b) => a.differing - b.differing).splice(MOST_NEIGHBOURS)
    limit = nearest.at(-1)?.differing ?? limit
  }
  return nearest.map(({ other }) => other)
}

/** The pairs of positions whose vectors may have a similarity of 0.7 or more, at most eight for each vector. */
export async function alikePairs(vectors: Vector[], job: Job): Promise<[number, number][]> {
  const words = (vectors[0]?.length ?? 0) / 32
  const signs = signsOf(vectors, words)
  const pairs: [number, number][] = []
  for (let row = 1; row < vectors.length; row++) {
    for (const other of nearestBefore(signs, words, row)) pairs.push([other, row])
    if (row % 64 === 0) await job.step('ranking', row, vectors.length)
  }
  return pairs
}
