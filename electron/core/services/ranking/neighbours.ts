import type { Job } from '#core/foundation/base/job.ts'
import { rowsFrom, tfIdf, transpose, type Matrix } from './matrix.ts'

export interface Neighbour {
  /** Of the closest member, or -1 if none shares a term. */
  index: number
  similarity: number
}

const EXACT_LIMIT = 2000

/** The approximate search spends this many index entries on a skill, then checks this many candidates in full. */
const ENTRY_BUDGET = 6000
const CANDIDATES = 16

/** Weights have single precision, so further digits are noise that would keep identical skills from 1. */
const PRECISION = 1e6
const rounded = (cosine: number): number => Math.min(1, Math.round(cosine * PRECISION) / PRECISION)

abstract class Search {
  readonly nearest: Neighbour[]
  protected readonly skills: Matrix
  protected readonly terms: Matrix
  protected readonly members: number

  constructor(vectors: readonly Uint8Array[], members: number) {
    this.nearest = vectors.map(() => ({ index: -1, similarity: 0 }))
    this.skills = tfIdf(vectors, members)
    this.terms = transpose(this.skills, members)
    this.members = members
  }

  /** Call it for every row, in order. */
  abstract visit(row: number): void

  #offer(row: number, index: number, similarity: number): void {
    const best = this.nearest[row]
    if (!best || similarity < best.similarity || (similarity === best.similarity && index > best.index))
      return
    best.index = index
    best.similarity = similarity
  }

  protected compare(row: number, member: number, cosine: number): void {
    const similarity = rounded(cosine)
    this.#offer(row, member, similarity)
    if (row < this.members) this.#offer(member, row, similarity)
  }
}

/** Compares each skill with all the members before it, through the terms that they share. */
class ExactSearch extends Search {
  /** For each term, the end of its entries for the members visited so far. */
  readonly #ends = this.terms.starts.slice()
  readonly #sums = new Float64Array(this.members)

  visit(row: number): void {
    const { skills } = this
    const sums = this.#sums
    const { starts, columns, weights } = this.terms
    const ends = this.#ends
    for (let at = skills.starts[row] ?? 0, last = skills.starts[row + 1] ?? 0; at < last; at++) {
      const term = skills.columns[at] ?? 0
      const weight = skills.weights[at] ?? 0
      const end = ends[term] ?? 0
      for (let entry = starts[term] ?? 0; entry < end; entry++) {
        const other = columns[entry] ?? 0
        sums[other] = (sums[other] ?? 0) + weight * (weights[entry] ?? 0)
      }
      if (row < this.members) ends[term] = end + 1
    }
    for (let other = Math.min(row, this.members) - 1; other >= 0; other--)
      this.compare(row, other, sums[other] ?? 0)
    sums.fill(0)
  }
}

/** Finds candidates through a skill's rarest terms, at a fixed cost for each skill. */
class ApproximateSearch extends Search {
  /** They only choose candidates, so single precision will do, and takes half the processor's cache. */
  readonly #sums = new Float32Array(this.members)
  readonly #touched = new Int32Array(this.members + 1)
  /** For each length, how many of a row's lists have it. */
  readonly #listsOfSize = new Int32Array(this.members + 1)
  /** The best candidates so far, best first. */
  readonly #best = new Int32Array(CANDIDATES)
  readonly #bestSums = new Float64Array(CANDIDATES)
  readonly #dense = new Float32Array(this.skills.columnCount)
  readonly #twins: number[]
  /** Each visited row's candidates. Closeness is mostly mutual, and a pair needs comparing only once. */
  readonly #compared: Int32Array[] = []

  constructor(vectors: readonly Uint8Array[], members: number) {
    super(vectors, members)
    // An identical copy is always a candidate, even if it has no rare term to be found by.
    const firsts = new Map<string, number>()
    this.#twins = vectors.map((vector, row) => {
      const key = Buffer.from(vector.buffer, vector.byteOffset, vector.length).toString('latin1')
      if (row < members && !firsts.has(key)) firsts.set(key, row)
      return firsts.get(key) ?? row
    })
  }

  /** The longest list of skills that can be walked in full, if all of this row's shorter lists are too. */
  #affordableSize(row: number): number {
    const { skills, members } = this
    const { starts } = this.terms
    const lists = this.#listsOfSize.fill(0)
    for (let at = skills.starts[row] ?? 0, last = skills.starts[row + 1] ?? 0; at < last; at++) {
      const term = skills.columns[at] ?? 0
      const size = (starts[term + 1] ?? 0) - (starts[term] ?? 0)
      lists[size] = (lists[size] ?? 0) + 1
    }
    for (let size = 1, spent = 0; size < members; size++)
      if ((spent += size * (lists[size] ?? 0)) > ENTRY_BUDGET) return size
    return members
  }

  /** Adds up the row's rarest terms in `#sums`. Returns how many skills it put in `#touched`. */
  #gather(row: number): number {
    const { skills } = this
    const sums = this.#sums
    const { starts, columns, weights } = this.terms
    const touched = this.#touched
    const longest = this.#affordableSize(row)
    let count = 0
    let budget = 2 * ENTRY_BUDGET
    for (let at = skills.starts[row] ?? 0, last = skills.starts[row + 1] ?? 0; at < last; at++) {
      const term = skills.columns[at] ?? 0
      const weight = skills.weights[at] ?? 0
      const start = starts[term] ?? 0
      const size = (starts[term + 1] ?? 0) - start
      if (size > longest) continue
      const end = start + Math.min(size, budget)
      budget -= end - start
      for (let entry = start; entry < end; entry++) {
        const other = columns[entry] ?? 0
        const sum = sums[other] ?? 0
        // Without a branch, which the processor would guess wrong half the time.
        touched[count] = other
        count += Number(sum === 0)
        sums[other] = sum + weight * (weights[entry] ?? 0)
      }
    }
    return count
  }

  #candidates(row: number): Int32Array {
    const sums = this.#sums
    const touched = this.#touched
    const best = this.#best
    const bestSums = this.#bestSums.fill(0)
    let kept = 0
    let least = 0
    for (let at = this.#gather(row) - 1; at >= 0; at--) {
      const other = touched[at] ?? 0
      const sum = sums[other] ?? 0
      sums[other] = 0
      if (sum <= least || other === row) continue
      let place = Math.min(kept++, CANDIDATES - 1)
      for (; place > 0 && (bestSums[place - 1] ?? 0) < sum; place--) {
        best[place] = best[place - 1] ?? 0
        bestSums[place] = bestSums[place - 1] ?? 0
      }
      best[place] = other
      bestSums[place] = sum
      least = bestSums[CANDIDATES - 1] ?? 0
    }
    return best.slice(0, Math.min(kept, CANDIDATES))
  }

  visit(row: number): void {
    const { starts, columns, weights } = this.skills
    const dense = this.#dense
    const twin = this.#twins[row] ?? row
    const [start, end] = [starts[row] ?? 0, starts[row + 1] ?? 0]
    for (let at = start; at < end; at++) dense[columns[at] ?? 0] = weights[at] ?? 0
    const candidates = twin === row ? this.#candidates(row) : Int32Array.of(twin)
    this.#compared[row] = candidates
    for (const other of candidates) {
      if (this.#compared[other]?.includes(row)) continue
      let cosine = 0
      for (let at = starts[other] ?? 0, last = starts[other + 1] ?? 0; at < last; at++) {
        cosine += (weights[at] ?? 0) * (dense[columns[at] ?? 0] ?? 0)
      }
      this.compare(row, other, cosine)
    }
    for (let at = start; at < end; at++) dense[columns[at] ?? 0] = 0
  }
}

/**
 * The closest other member to each vector, by TF-IDF cosine. The first `members` vectors are the members;
 * the rest are measured against them and affect nothing. Of equally close members, the first wins.
 */
export async function nearestNeighbours(
  vectors: readonly Uint8Array[],
  members: number,
  job: Job,
  exact = members <= EXACT_LIMIT,
): Promise<Neighbour[]> {
  const search = exact ? new ExactSearch(vectors, members) : new ApproximateSearch(vectors, members)
  for (let row = 0; row < vectors.length; row++) {
    search.visit(row)
    if (row % 16 === 0) await job.step('ranking', row, vectors.length)
  }
  return search.nearest
}

/** For each vector after the first `members`, its closest member. The members are not compared with each other. */
export async function nearestToOutsiders(
  vectors: readonly Uint8Array[],
  members: number,
  job: Job,
): Promise<Neighbour[]> {
  const skills = tfIdf(vectors, members)
  const outsiders = vectors.length - members
  const { starts, columns, weights } = transpose(rowsFrom(skills, members), outsiders)
  const nearest = Array.from({ length: outsiders }, () => ({ index: -1, similarity: 0 }))
  const sums = new Float64Array(outsiders)
  for (let index = 0; index < members; index++) {
    for (let at = skills.starts[index] ?? 0, last = skills.starts[index + 1] ?? 0; at < last; at++) {
      const term = skills.columns[at] ?? 0
      for (let entry = starts[term] ?? 0, end = starts[term + 1] ?? 0; entry < end; entry++) {
        const outsider = columns[entry] ?? 0
        sums[outsider] = (sums[outsider] ?? 0) + (skills.weights[at] ?? 0) * (weights[entry] ?? 0)
      }
    }
    nearest.forEach((best, outsider) => {
      const similarity = rounded(sums[outsider] ?? 0)
      if (similarity > best.similarity) Object.assign(best, { index, similarity })
    })
    sums.fill(0)
    if (index % 256 === 0) await job.step('ranking', index, members)
  }
  return nearest
}
