import { availableParallelism } from 'node:os'
import type { Context } from '#core/foundation/context/context.ts'
import type { Embedder } from '#core/foundation/embeddings/embedder.ts'
import { readBody } from '#core/kernel/skills/body.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { Dictionary } from '#core/services/dictionary/dictionary.ts'
import { hasCategoriesToRefine, refineCategories } from './categories.ts'
import { passagesOf } from './passages.ts'
import { canStoreVectors, libraryVectors, toVector, tryVectorFile } from './vectors.ts'

/** Each thread takes about 200 MB, and is worth starting for this many skills. */
const [MOST_THREADS, SKILLS_FOR_A_THREAD] = [4, 15]

/** Returns false once the model has stopped working, or nothing more can be stored. */
async function embedSkill(
  ctx: Context,
  dictionary: Dictionary,
  { uid, key }: { uid: string; key: string },
  lane: number,
): Promise<boolean> {
  const skill = skillByUid(ctx, uid)
  // A copy, or another process, may have stored it meanwhile.
  if (!skill || tryVectorFile(ctx, (file) => file.get('SELECT 1 FROM vectors WHERE key = ?', key)))
    return true
  const passages = passagesOf(dictionary, { ...skill, body: readBody(skill) ?? '' })
  const [summary, body = summary] = await Promise.all(passages.map((each) => ctx.embedder.embed(each, lane)))
  // A model that was removed meanwhile must leave no vectors behind.
  if (!summary || !body || !ctx.embedder.isAvailable) return false
  const whole = summary.map((value, at) => (value + (body[at] ?? 0)) / 2)
  const bytes = new Uint8Array([...toVector(summary), ...toVector(whole)])
  return (
    tryVectorFile(ctx, (file) => file.run('INSERT OR REPLACE INTO vectors VALUES (?, ?)', key, bytes)) !==
    undefined
  )
}

/** The skills being embedded just now, by key. Each search that waits starts a fill, and they must share the work. */
const underWay = new WeakMap<Embedder, Map<string, Promise<boolean>>>()

/** A skill that comes back with its old content has its vectors, and still needs its category refined. */
export const hasVectorsToFill = (ctx: Context): boolean =>
  ctx.embedder.isAvailable &&
  (libraryVectors(ctx).pending.length > 0 || hasCategoriesToRefine(ctx)) &&
  canStoreVectors(ctx)

/**
 * Gives every skill its vectors, if there is a model. Each is stored at once, so a kill loses next to nothing.
 * `waiting` uses several cores. `background` uses one, and leaves the first lane free for searches.
 */
export async function fillVectors(ctx: Context, pace: 'waiting' | 'background'): Promise<void> {
  if (!hasVectorsToFill(ctx)) return
  const { pending, keys } = libraryVectors(ctx)

  // The two paces start from opposite ends, so that they do not repeat each other's work.
  const queue = pace === 'waiting' ? [...pending] : pending.toReversed()
  const dictionary = new Dictionary(ctx.programs)
  const shared = underWay.get(ctx.embedder) ?? new Map<string, Promise<boolean>>()
  underWay.set(ctx.embedder, shared)
  const work = async (lane: number): Promise<void> => {
    for (let skill; (skill = queue.pop());) {
      ctx.job.throwIfCancelled()
      ctx.job.report('embedding', pending.length - queue.length - 1, pending.length)
      const { key } = skill
      if (!shared.has(key))
        shared.set(
          key,
          embedSkill(ctx, dictionary, skill, lane).finally(() => shared.delete(key)),
        )
      if (!(await shared.get(key))) return
    }
  }
  const threads = Math.min(
    MOST_THREADS,
    availableParallelism(),
    Math.ceil(queue.length / SKILLS_FOR_A_THREAD),
  )
  await Promise.all(pace === 'waiting' ? Array.from({ length: threads }, (_, lane) => work(lane)) : [work(1)])
  ctx.job.throwIfCancelled()
  if (!ctx.embedder.isAvailable) return
  await refineCategories(ctx, pace === 'waiting' ? 0 : 1)

  // Some old vectors stay, because an undo brings their content back.
  tryVectorFile(ctx, (file) =>
    file.run(
      'DELETE FROM vectors WHERE (SELECT count(*) FROM vectors) > ? AND key NOT IN (SELECT value FROM json_each(?))',
      2 * keys.size + 100,
      JSON.stringify([...keys]),
    ),
  )
}
