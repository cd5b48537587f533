import type { Database } from '#core/foundation/db/database.ts'
import { similarity, type LibraryVectors, type Vector } from '#core/services/meaning/vectors.ts'
import { editionOf, entriesIn } from './index-file.ts'
import type { Relevance } from './relevance.ts'

/** Keeps a weak best match by words from being taken for a close one. */
const DAMPING = 2
/** About how close the right skill is, which stands in while few skills have vectors. */
const USUAL_CLOSEST = 0.45

const bySlot = new WeakMap<LibraryVectors, { edition: number | undefined; vectors: (Vector | undefined)[] }>()

function vectorsBySlot(index: Database, library: LibraryVectors): (Vector | undefined)[] {
  const [known, edition] = [bySlot.get(library), editionOf(index)]
  if (known && known.edition === edition) return known.vectors
  const vectors: (Vector | undefined)[] = []
  for (const { slot, uid } of entriesIn(index)) vectors[slot] = library.ready.get(uid)?.whole
  bySlot.set(library, { edition, vectors })
  return vectors
}

/** By slot. A card has no vector, nor has a skill that is new, so those are taken to be as close as their words are. */
export function closenessTo(
  request: Vector,
  library: LibraryVectors,
  index: Database,
  { scores }: Relevance,
): Float64Array {
  const vectors = vectorsBySlot(index, library)
  const closeness = new Float64Array(scores.length)
  let [closest, best] = [0, 0]
  for (let slot = 0; slot < scores.length; slot++) {
    const vector = vectors[slot]
    if (vector) closest = Math.max(closest, (closeness[slot] = similarity(request, vector)))
    best = Math.max(best, scores[slot] ?? 0)
  }
  const scale = Math.max(closest, USUAL_CLOSEST) / (best + DAMPING)
  return closeness.map((close, slot) => (vectors[slot] ? close : scale * (scores[slot] ?? 0)))
}
