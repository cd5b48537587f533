import { CATEGORIES, type Category } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { categoryVotes } from '#core/foundation/skill-text/category.ts'
import { storeFacts } from '#core/kernel/records/skill-rows.ts'
import { CATEGORY_EXAMPLES } from './category-examples.ts'
import { VECTORS_VERSION } from './passages.ts'
import { libraryVectors, similarity, toVector, tryVectorFile, type Vector } from './vectors.ts'

/** What the votes of a skill's words count for, beside its similarity to a category. */
const WORDS_WEIGHT = 0.2
/** A skill that is like no category, and has no word of one, stays under this. */
const LEAST_SCORE = 0.22
const BATCH = 200

const UNREFINED = "SELECT uid FROM sm_skills WHERE NOT category_refined AND NOT missing AND kind != 'builtin'"

export const hasCategoriesToRefine = ({ db }: Context): boolean => db.get(UNREFINED) !== undefined

interface Meaning {
  category: Category
  examples: Vector[]
  /** The direction that the examples share. */
  centre: Vector
}

/** The examples take a second or two to embed, so their vectors are kept. */
async function vectorsOfExamples(ctx: Context, lane: number): Promise<Map<string, Vector> | undefined> {
  const stored = tryVectorFile(ctx, (file) => {
    file.exec('CREATE TABLE IF NOT EXISTS examples (key TEXT PRIMARY KEY, bytes BLOB NOT NULL)')
    return file.all<{ key: string; bytes: Uint8Array }>('SELECT key, bytes FROM examples')
  })
  const known = new Map(stored?.map(({ key, bytes }) => [key, new Int8Array(bytes)]))
  const [vectors, added] = [new Map<string, Vector>(), new Map<string, Vector>()]
  for (const text of Object.values(CATEGORY_EXAMPLES).flat()) {
    const key = `${VECTORS_VERSION}:${text}`
    let vector: Vector | undefined = known.get(key)
    if (!vector) {
      const values = await ctx.embedder.embed({ text, tokens: 64 }, lane)
      // A model that was removed meanwhile must leave no vectors behind.
      if (!values || !ctx.embedder.isAvailable) return undefined
      added.set(key, (vector = toVector(values)))
    }
    vectors.set(text, vector)
  }
  if (added.size > 0)
    tryVectorFile(ctx, (file) =>
      file.write(() => {
        for (const [key, vector] of added)
          file.run('INSERT OR REPLACE INTO examples VALUES (?, ?)', key, new Uint8Array(vector))
      }),
    )
  return vectors
}

function meaningOf(category: Category, vectors: Map<string, Vector>): Meaning {
  const examples = CATEGORY_EXAMPLES[category].flatMap((text) => vectors.get(text) ?? [])
  const sum = Float32Array.from(examples[0] ?? [], (_, at) =>
    examples.reduce((total, example) => total + (example[at] ?? 0), 0),
  )
  const length = Math.hypot(...sum)
  return { category, examples, centre: toVector(sum.map((value) => value / length)) }
}

function categoryOf(meanings: Meaning[], votes: Map<Category, number>, vector: Vector): Category {
  let best = { category: 'other' as Category, score: LEAST_SCORE }
  for (const { category, examples, centre } of meanings) {
    const nearest = Math.max(...examples.map((example) => similarity(example, vector)))
    const likeness = (nearest + similarity(centre, vector)) / 2
    const score = likeness + WORDS_WEIGHT * Math.log1p(votes.get(category) ?? 0)
    if (score > best.score) best = { category, score }
  }
  return best.category
}

/**
 * Gives each skill that was categorised by words alone, and now has vectors, a category by words and meaning.
 * Like a score, it is no operation. A category that the user chose lies in another column, and wins.
 */
export async function refineCategories(ctx: Context, lane: number): Promise<void> {
  const { db } = ctx
  const unrefined = db.all<Pick<SkillRow, 'uid'>>(UNREFINED)
  if (unrefined.length === 0) return
  const examples = await vectorsOfExamples(ctx, lane)
  if (!examples) return
  const meanings = CATEGORIES.map((category) => meaningOf(category, examples))

  const { ready } = libraryVectors(ctx)
  for (let start = 0; start < unrefined.length && ctx.embedder.isAvailable; start += BATCH) {
    db.write(() => {
      for (const { uid } of unrefined.slice(start, start + BATCH)) {
        const vectors = ready.get(uid)
        const skill = db.get<Pick<SkillRow, 'name' | 'description'>>(
          'SELECT name, description FROM sm_skills WHERE uid = ?',
          uid,
        )
        if (!vectors || !skill) continue
        const category = categoryOf(meanings, categoryVotes(skill.name, skill.description), vectors.whole)
        storeFacts(db, uid, { auto_category: category, category_refined: 1 })
      }
    })
    await ctx.job.step('ranking', start, unrefined.length)
  }
}
