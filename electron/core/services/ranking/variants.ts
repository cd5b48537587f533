// A copy that was edited is a variant of its original. The two are not rivals, so neither lowers the other's uniqueness.
import type { VariantOf } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import type { SkillLines } from './differing-lines.ts'
import { lookalikes } from './lookalikes.ts'

type Row = Pick<
  SkillRow,
  'uid' | 'id' | 'kind' | 'path' | 'name' | 'link_name' | 'description' | 'added_at'
> & {
  state: string
}

export interface Variant extends VariantOf {
  uid: string
}

type Verdict = Omit<VariantOf, 'id'> | null

const RELATED = `
  WITH live AS MATERIALIZED (
    SELECT uid, name, link_name, description FROM sm_skills WHERE NOT missing AND kind <> 'builtin')
  SELECT uid FROM live
  WHERE name IN (SELECT name FROM live GROUP BY name HAVING count(*) > 1)
    OR link_name IN (SELECT link_name FROM live GROUP BY link_name HAVING count(*) > 1)
    OR description IN (SELECT description FROM live WHERE description <> '' GROUP BY description HAVING count(*) > 1)`

/** A found skill has no tree hash, but one with a namesake has it in the stamp of its sighting. */
const ROWS = `
  WITH stamps AS (SELECT real_path, max(stamp) AS stamp FROM sm_sightings WHERE stamp <> '' GROUP BY real_path)
  SELECT uid, id, kind, path, name, link_name, description, added_at,
    entry_hash || tree_hash || coalesce(stamp, '') AS state
  FROM sm_skills LEFT JOIN stamps ON real_path = path
  WHERE uid IN (SELECT value FROM json_each(?)) AND NOT missing AND kind <> 'builtin'`

const RELATED_KEY = 'variant_candidates'

/** The skills that share a name or a description, and `others`. Finding them reads every description, so it is remembered. */
function relatedRows({ db }: Context, texts: string, others: string[]): Row[] {
  const [basis, remembered] = readMeta(db, RELATED_KEY)?.split(' ') ?? []
  const uids =
    (basis === texts && remembered) || JSON.stringify(db.all<Pick<Row, 'uid'>>(RELATED).map(({ uid }) => uid))
  if (basis !== texts) writeMeta(db, RELATED_KEY, `${texts} ${uids}`)
  const all = [...(JSON.parse(uids) as string[]), ...others]
  return all.length === 0 ? [] : db.all(ROWS, JSON.stringify(all))
}

/** By pair of skills as they were, how they differ; `null` if they are unrelated. */
const VERDICTS_KEY = 'variant_differences'
/** Hundreds of skills from one template may share a description. */
const MOST_COMPARED = 4

/** A plugin's skill is what people copy. Otherwise the original is the one that has the plain name, or came first. */
const seniorityOf = ({ kind, id, name, link_name }: Row): number =>
  4 * Number(kind === 'plugin') + 2 * Number(id === link_name) + Number(link_name === name)

const originalsFirst = (a: Row, b: Row): number =>
  seniorityOf(b) - seniorityOf(a) ||
  a.added_at - b.added_at ||
  a.id.length - b.id.length ||
  (a.id < b.id ? -1 : 1)

async function compare(original: Row, copy: Row, read: Map<Row, SkillLines>): Promise<Verdict> {
  const { areVersions, differenceOf, linesIn } = await import('./differing-lines.ts')
  const linesOf = (row: Row): SkillLines => read.get(row) ?? linesIn(row.path)
  try {
    const [before, after] = [linesOf(original), linesOf(copy)]
    // Namesakes come up one after another, and the text of all skills would not fit in memory.
    if (read.size > 100) read.clear()
    read.set(original, before).set(copy, after)
    const shareName = original.name === copy.name || original.link_name === copy.link_name
    return areVersions(before, after, shareName) ? differenceOf(before, after) : null
  } catch {
    // The scan reports a folder that cannot be read.
    return null
  }
}

/** By uid, the original of each skill that has one. `texts` changes whenever any skill's text does. Hold the lock. */
export async function findVariants(ctx: Context, texts: string): Promise<Map<string, Variant>> {
  const stored = readMeta(ctx.db, VERDICTS_KEY) ?? '[]'
  const before = new Map(JSON.parse(stored) as [string, Verdict][])
  const verdicts = new Map<string, Verdict>()
  const originals = new Map<string, Row[]>()
  const variants = new Map<string, Variant>()
  const read = new Map<Row, SkillLines>()

  const pairs = Map.groupBy(
    lookalikes(ctx).flatMap((pair) => pair.map((uid) => ({ uid, key: `\0\0${pair.join()}` }))),
    ({ uid }) => uid,
  )
  const rows = relatedRows(ctx, texts, [...pairs.keys()]).sort(originalsFirst)
  for (const [index, row] of rows.entries()) {
    const paired = pairs.get(row.uid)?.map(({ key }) => key) ?? []
    const keys = [
      ...new Set([row.name, row.link_name, row.description && `\0${row.description}`, ...paired]),
    ].filter(Boolean)
    for (const original of new Set(keys.flatMap((key) => originals.get(key) ?? []))) {
      const pair = hashOf([original.uid, original.state, row.uid, row.state].join()).slice(0, 20)
      const known = before.get(pair)
      const verdict = known === undefined ? await compare(original, row, read) : known
      verdicts.set(pair, verdict)
      if (verdict && verdict.lines < (variants.get(row.uid)?.lines ?? Infinity))
        variants.set(row.uid, { uid: original.uid, id: original.id, ...verdict })
    }
    if (!variants.has(row.uid))
      for (const key of keys) originals.set(key, [...(originals.get(key) ?? []), row].slice(0, MOST_COMPARED))
    await ctx.job.step('ranking', index, rows.length)
  }
  const current = JSON.stringify([...verdicts])
  if (current !== stored) writeMeta(ctx.db, VERDICTS_KEY, current)
  return variants
}
