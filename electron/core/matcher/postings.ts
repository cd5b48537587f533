// A posting is two 32-bit numbers: a term's hash, then a skill's slot with the term's count in each field.
// Terms share rows by the low bits of their hash, since most occur once and a row each would be slow to write.

export const BUCKETS = 1 << 14
export const bucketOf = (term: number): number => term & (BUCKETS - 1)

export interface Counts {
  name: number
  description: number
  body: number
}

export const pack = (slot: number, { name, description, body }: Counts): number =>
  (slot << 11) | (Math.min(name, 1) << 10) | (Math.min(description, 7) << 7) | Math.min(body, 127)

export const slotOf = (posting: number): number => posting >>> 11
export const inName = (posting: number): number => (posting >>> 10) & 1
export const inDescription = (posting: number): number => (posting >>> 7) & 7
export const inBody = (posting: number): number => posting & 127
