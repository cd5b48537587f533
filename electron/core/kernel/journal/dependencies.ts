import type { Context } from '#core/foundation/context/context.ts'
import type { DependencyRules, Edit, Footprint } from './footprint.ts'
import type { OperationRow } from './journal.ts'

/** Finds the later operations that depend on an operation. Add the operations in effect, newest first. */
export class Dependencies {
  readonly #ctx: Context
  readonly #rules: DependencyRules
  /** By fact, the operations added so far. */
  readonly #writers = new Map<string, OperationRow[]>()
  readonly #readers = new Map<string, OperationRow[]>()
  /** By path. */
  readonly #edits = new Map<string, { operation: OperationRow; edit: Edit }[]>()
  #mergesLeft: number

  /** After `maxMerges` trial merges, the remaining edits are assumed to merge. */
  constructor(ctx: Context, rules: DependencyRules, maxMerges = Infinity) {
    this.#ctx = ctx
    this.#rules = rules
    this.#mergesLeft = maxMerges
  }

  add(operation: OperationRow, { writes, needs, edits }: Footprint): void {
    for (const fact of writes) append(this.#writers, fact, operation)
    for (const fact of needs) append(this.#readers, fact, operation)
    for (const edit of edits) append(this.#edits, edit.path, { operation, edit })
  }

  /** The operations after `id` that depend on it directly: those that overwrote it, then those that used it. */
  dependentsOf(id: number, { writes, writesPartOf, undoNeeds, edits }: Footprint): OperationRow[] {
    const writers = new Set(edits.flatMap((edit) => this.#overwritersOf(id, edit)))
    const readers = new Set<OperationRow>()
    for (const facts of [writes, writesPartOf, undoNeeds]) {
      for (const fact of facts) {
        // Whatever comes after the next write depends on that write instead.
        const writer = this.#writers.get(fact)?.findLast((each) => each.id > id)
        if (writer) writers.add(writer)
        for (const reader of (facts !== undoNeeds && this.#readers.get(fact)) || [])
          if (reader.id > id && reader.id <= (writer?.id ?? Infinity)) readers.add(reader)
      }
    }
    return [writers, readers].flatMap((operations) => [...operations].sort((a, b) => b.id - a.id))
  }

  /** The later edits before which `edit` could be taken out of the file, and after which it cannot. */
  #overwritersOf(id: number, edit: Edit): OperationRow[] {
    const later = this.#edits.get(edit.path)?.filter(({ operation }) => operation.id > id) ?? []
    if (!later[0] || this.#canRevert(edit, later[0].edit.after.hash)) return []
    return later
      .toReversed()
      .filter(({ edit: { before, after } }) => {
        return !this.#canRevert(edit, after.hash) && this.#canRevert(edit, before.hash)
      })
      .map(({ operation }) => operation)
  }

  #canRevert({ path, before, after }: Edit, hash: string): boolean {
    const { snapshots } = this.#ctx
    if (hash === after.hash || this.#mergesLeft-- <= 0) return true
    if (hash === before.hash || ![before.hash, after.hash, hash].every((each) => snapshots.has(each)))
      return false
    const versions = {
      before: snapshots.get(before.hash),
      after: snapshots.get(after.hash),
      now: snapshots.get(hash),
    }
    return this.#rules.revertText(path, versions) !== undefined
  }
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key)
  if (list) list.push(item)
  else lists.set(key, [item])
}
