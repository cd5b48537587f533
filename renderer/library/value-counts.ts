/** Follows which values the items of a long list have. After a change it reads only the stretch that differs. */
export class ValueCounts<Item> {
  readonly #valuesOf: (item: Item) => string[]
  readonly #counts = new Map<string, number>()
  #items: Item[] = []

  constructor(valuesOf: (item: Item) => string[]) {
    this.#valuesOf = valuesOf
  }

  #count(items: Item[], step: number): void {
    for (const item of items)
      for (const value of this.#valuesOf(item)) this.#counts.set(value, (this.#counts.get(value) ?? 0) + step)
  }

  /** Each value once, in order. An item that has changed must be a new object. */
  among(items: Item[]): string[] {
    const before = this.#items
    const shorter = Math.min(before.length, items.length)
    let [start, end] = [0, 0]
    while (start < shorter && before[start] === items[start]) start++
    while (start + end < shorter && before.at(-1 - end) === items.at(-1 - end)) end++
    this.#count(before.slice(start, before.length - end), -1)
    this.#count(items.slice(start, items.length - end), 1)
    this.#items = items
    return [...this.#counts].flatMap(([value, count]) => (count > 0 ? value : [])).sort()
  }
}
