import { COUNT_BITS, MAX_COUNT } from '#core/kernel/reading/terms.ts'

/** A sparse matrix. Row `r` has the entries from `starts[r]` up to `starts[r + 1]`. */
export interface Matrix {
  starts: Int32Array
  columns: Int32Array
  weights: Float32Array
  columnCount: number
}

const TERM_FREQUENCY = Float64Array.from({ length: MAX_COUNT + 1 }, (_, count) => 1 + Math.log(count))

/** Numbers hashed terms from 0, in the order that they are met. */
class Vocabulary {
  size = 0
  /** Pairs of a term and its number plus one. */
  #slots = new Int32Array(1 << 16)

  #find(term: number): number {
    const slots = this.#slots
    const mask = slots.length - 1
    let slot = (term << 1) & mask
    while (slots[slot + 1] !== 0 && slots[slot] !== term) slot = (slot + 2) & mask
    return slot
  }

  #grow(): void {
    const old = this.#slots
    this.#slots = new Int32Array(old.length * 4)
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue
      const slot = this.#find(old[from] ?? 0)
      this.#slots[slot] = old[from] ?? 0
      this.#slots[slot + 1] = old[from + 1] ?? 0
    }
  }

  numberOf(term: number): number {
    const slot = this.#find(term)
    const known = this.#slots[slot + 1] ?? 0
    if (known > 0) return known - 1
    this.#slots[slot] = term
    this.#slots[slot + 1] = ++this.size
    if (this.size * 4 > this.#slots.length) this.#grow()
    return this.size - 1
  }
}

function concatenate(vectors: readonly Uint8Array[]): { starts: Int32Array; entries: Int32Array } {
  const starts = new Int32Array(vectors.length + 1)
  const bytes = new Uint8Array(vectors.reduce((total, { length }) => total + length, 0))
  let offset = 0
  for (const [row, vector] of vectors.entries()) {
    bytes.set(vector, offset)
    offset += vector.length
    starts[row + 1] = offset / Int32Array.BYTES_PER_ELEMENT
  }
  return { starts, entries: new Int32Array(bytes.buffer) }
}

function numberTerms(entries: Int32Array, weights: Float32Array): number {
  const vocabulary = new Vocabulary()
  for (let at = 0; at < entries.length; at++) {
    const entry = entries[at] ?? 0
    weights[at] = TERM_FREQUENCY[entry & MAX_COUNT] ?? 0
    entries[at] = vocabulary.numberOf(entry >>> COUNT_BITS)
  }
  return vocabulary.size
}

/** How many of the first `rows` rows have each column. */
function columnSizes({ starts, columns, columnCount }: Matrix, rows: number): Int32Array {
  const sizes = new Int32Array(columnCount)
  const end = starts[rows] ?? 0
  for (let at = 0; at < end; at++) {
    const column = columns[at] ?? 0
    sizes[column] = (sizes[column] ?? 0) + 1
  }
  return sizes
}

function weighRow(
  { starts, columns, weights }: Matrix,
  row: number,
  sizes: Int32Array,
  idf: Float64Array,
): void {
  const [start, end] = [starts[row] ?? 0, starts[row + 1] ?? 0]
  let squares = 0
  for (let at = start; at < end; at++) {
    const weight = (weights[at] ?? 0) * (idf[sizes[columns[at] ?? 0] ?? 0] ?? 0)
    weights[at] = weight
    squares += weight * weight
  }
  const scale = 1 / Math.sqrt(squares)
  for (let at = start; at < end; at++) weights[at] = (weights[at] ?? 0) * scale
}

/** A row of unit length for each vector. Only the first `members` vectors decide how rare a term is. */
export function tfIdf(vectors: readonly Uint8Array[], members: number): Matrix {
  const { starts, entries } = concatenate(vectors)
  const weights = new Float32Array(entries.length)
  const matrix = { starts, columns: entries, weights, columnCount: numberTerms(entries, weights) }
  const sizes = columnSizes(matrix, members)
  // Smoothed, so that a term which every skill has still weighs something.
  const idf = Float64Array.from(
    { length: members + 1 },
    (_, size) => 1 + Math.log((1 + members) / (1 + size)),
  )
  for (let row = 0; row < vectors.length; row++) weighRow(matrix, row, sizes, idf)
  return matrix
}

export function rowsFrom({ starts, columns, weights, columnCount }: Matrix, first: number): Matrix {
  const offset = starts[first] ?? 0
  return {
    starts: starts.subarray(first).map((start) => start - offset),
    columns: columns.subarray(offset),
    weights: weights.subarray(offset),
    columnCount,
  }
}

/** The first `rows` rows, turned so that each term lists the skills that have it, in order. */
export function transpose(matrix: Matrix, rows: number): Matrix {
  const sizes = columnSizes(matrix, rows)
  const starts = new Int32Array(matrix.columnCount + 1)
  for (let column = 0; column < sizes.length; column++) {
    starts[column + 1] = (starts[column] ?? 0) + (sizes[column] ?? 0)
  }
  const next = starts.slice()
  const columns = new Int32Array(matrix.starts[rows] ?? 0)
  const weights = new Float32Array(columns.length)
  for (let row = 0, at = 0; row < rows; row++) {
    for (const end = matrix.starts[row + 1] ?? 0; at < end; at++) {
      const column = matrix.columns[at] ?? 0
      const to = next[column] ?? 0
      next[column] = to + 1
      columns[to] = row
      weights[to] = matrix.weights[at] ?? 0
    }
  }
  return { starts, columns, weights, columnCount: rows }
}
