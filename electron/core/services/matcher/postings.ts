// A posting is two 32-bit numbers: a term, then a skill's slot packed with the term's count in each field.
// Terms share rows by their low bits, since most occur once and a row for each would be slow to write.

export const BUCKETS = 1 << 14
export const bucketOf = (term: number): number => term & (BUCKETS - 1)

interface Counts {
  name: number
  description: number
  body: number
}

// From the top bit down: slot, name, description, body. These are masks and not functions because a hook's search
// is over before the JIT compiler starts, and calls would take most of its time.
export const SLOT_SHIFT = 11
export const NAME_BIT = 1 << 10
export const DESCRIPTION_UNIT = 1 << 7
export const DESCRIPTION_BITS = NAME_BIT - DESCRIPTION_UNIT
export const SUMMARY_BITS = NAME_BIT | DESCRIPTION_BITS
export const BODY_BITS = DESCRIPTION_UNIT - 1

export const pack = (slot: number, { name, description, body }: Counts): number =>
  (slot << SLOT_SHIFT) |
  (name > 0 ? NAME_BIT : 0) |
  Math.min(description * DESCRIPTION_UNIT, DESCRIPTION_BITS) |
  Math.min(body, BODY_BITS)

/**
 * No skill has this slot. Its postings are the everyday vocabulary, with how common a word is in place of the
 * body count, so a search learns that from rows it reads anyway.
 */
export const VOCABULARY_SLOT = 0
export const [COMMON, VERY_COMMON] = [1, 2]

/** What the index knows of a skill or a card besides its postings: five numbers a slot, at these offsets. */
export const PROFILE = { nameWords: 0, descriptionWords: 1, bodyWords: 2, nameHash: 3, isCard: 4, size: 5 }
