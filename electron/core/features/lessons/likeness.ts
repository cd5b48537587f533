import { hasUnspaced, normalise, Tokeniser } from '#core/services/matcher/tokens.ts'

/** Two texts with at least this likeness describe the same problem. */
export const ALIKE = 0.5

/** Synonyms in descriptions of faults. The pattern's matches are replaced by the word. */
const SYNONYMS = [
  ['timeout', /\btim(?:e|es|ed|ing)[ -]?outs?\b|\bh[au]ng(?:s|ing)?\b|\bstall(?:s|ed)?\b/gi],
  ['missing', /\bnot (?:set|found|installed|defined)\b|\b(?:unset|absent|undefined|lacks?)\b/gi],
  ['stale', /\bout[ -]of[ -]date\b|\b(?:outdated|old)\b/gi],
  ['delete', /\b(?:remov|wip|eras)(?:e|es|ed|ing)\b/gi],
  ['database', /\bdb\b/gi],
  ['environment', /\benv\b/gi],
  ['variable', /\bvars?\b/gi],
  ['config', /\bconfiguration\b/gi],
  ['directory', /\b(?:dir|folder)s?\b/gi],
  ['production', /\bprod\b/gi],
  ['deploy', /\bdeployments?\b/gi],
  ['缺少', /缺失|没有?(?:设置|配置|安装)|未(?:设置|配置|安装)|找不到/g],
  ['超时', /卡住|卡死/g],
  ['删除', /删掉|清除|清掉|清理/g],
  ['库', /数据库/g],
  ['不足', /不够|满了/g],
  ['目录', /文件夹/g],
] as const

/** Words that are common to all problems, and so do not tell them apart. */
const FILLER =
  /\b(?:fail(?:s|ed|ing|ures?)?|errors?|br(?:eaks?|oken?)|crash(?:es|ed)?|problems?|issues?|wrong|always|never|forg[eo]t|remember|avoid|still|first|unless|instead|otherwise|g[eo]ts?|ma[kd]es?|caus(?:e|es|ed)|us(?:e|es|ed|ing)|needs?|r[ua]n(?:s|ning)?|c[ao]mes?|keeps?|every|today|since|got|ha[sd])\b|失败|报错|出错|错误|问题|导致|因为|所以|否则|不然|忘记|忘了|记得|必须|一定|需要|不要|应该|总是|出现|结果|时候|之前|之后|没有|直接|使用|[又会要再先时后前没]/gi

/** Chinese goes by characters, which survive rewording (锁表, 表被锁住). Two of them make about one word. */
const WEIGHTS = { word: 1, character: 0.5 }

export type Terms = Map<number | string, number>

/** One `tokeniser` for many texts stems each word once. */
export function termsWith(tokeniser: Tokeniser, text: string): Terms {
  const plain = SYNONYMS.reduce(
    (left, [word, others]) => left.replaceAll(others, word),
    normalise(text.replaceAll('[hidden]', '')),
  ).replaceAll(FILLER, ' ')
  // The matcher skips numbers, but a status code or a port is often the whole difference.
  const terms: Terms = new Map(plain.match(/\b\d{3,5}\b/g)?.map((number) => [number, WEIGHTS.word]))
  tokeniser.read(plain, (term, kind, start) => {
    if (kind === 'character') terms.set(term, WEIGHTS.character)
    else if (kind === 'word' && !hasUnspaced(plain.charAt(start))) terms.set(term, WEIGHTS.word)
  })
  return terms
}

export const termsIn = (text: string): Terms => termsWith(new Tokeniser(), text)

const massOf = (terms: Terms): number => terms.values().reduce((sum, weight) => sum + weight, 0)

/** A text's terms in their order, and what they weigh together. */
export interface Weighed {
  terms: Terms
  keys: (number | string)[]
  mass: number
}

export const weighed = (terms: Terms): Weighed => ({ terms, keys: [...terms.keys()], mass: massOf(terms) })

function openAlike(a: Weighed, b: Weighed, count: number): boolean {
  for (let at = 0; at < count; at++) if (a.keys[at] !== b.keys[at]) return false
  return true
}

/** `shared` is the weight of the `count` terms that both have. */
function likenessOf(a: Weighed, b: Weighed, shared: number, count: number): number {
  if (shared === 0) return 0
  const cosine = shared / Math.sqrt(a.mass * b.mass)
  const eachSaysMore = Math.min(a.mass, b.mass) - shared >= WEIGHTS.word
  // Two words, or the same opening and nothing else, are often only the subject: "npm install" fails in many ways.
  return eachSaysMore && (shared <= 2 * WEIGHTS.word || openAlike(a, b, count)) ? cosine / 2 : cosine
}

export function likenessOfWeighed(a: Weighed, b: Weighed): number {
  let [shared, count] = [0, 0]
  for (const term of a.keys) {
    const weight = b.terms.get(term)
    if (weight === undefined) continue
    shared += weight
    count++
  }
  return likenessOf(a, b, shared, count)
}

/** From 0 to 1. */
export const likeness = (a: Terms, b: Terms): number => likenessOfWeighed(weighed(a), weighed(b))

function listIn<Key, Value>(lists: Map<Key, Value[]>, key: Key): Value[] {
  let list = lists.get(key)
  if (!list) lists.set(key, (list = []))
  return list
}

interface Indexed<Item> {
  item: Item
  text: Weighed
  place: number
  /** What it has in common with the text that is being compared. */
  shared: number
  count: number
}

/** Compares a text with many at once, and looks only at those that have a term of it. */
export class LikenessIndex<Item extends { terms: Terms }> {
  readonly #entries: Indexed<Item>[]
  readonly #having = new Map<number | string, Indexed<Item>[]>()

  constructor(items: Item[]) {
    this.#entries = items.map((item, place) => ({
      item,
      text: weighed(item.terms),
      place,
      shared: 0,
      count: 0,
    }))
    for (const entry of this.#entries.toReversed())
      for (const term of entry.text.keys) listIn(this.#having, term).push(entry)
  }

  /** Visits those that are alike to `terms`, in their order, from the place `from` on. */
  eachAlike(terms: Terms, from: number, visit: (item: Item, score: number) => void): void {
    const [own, met] = [weighed(terms), [] as Indexed<Item>[]]
    for (const [term, weight] of terms)
      for (const entry of this.#having.get(term) ?? []) {
        if (entry.place < from) break
        if (entry.count++ === 0) met.push(entry)
        entry.shared += weight
      }
    const scoreOf = ({ text, shared, count }: Indexed<Item>): number => likenessOf(own, text, shared, count)
    const places = met.filter((entry) => scoreOf(entry) >= ALIKE).map(({ place }) => place)
    for (const place of new Int32Array(places).sort()) {
      const entry = this.#entries[place]
      if (entry) visit(entry.item, scoreOf(entry))
    }
    for (const entry of met) entry.shared = entry.count = 0
  }
}

/** Each pair of items that are alike, the most alike first. */
export function* alikePairs<Item extends { terms: Terms }>(
  items: Item[],
): Generator<[Item, Item], undefined> {
  const index = new LikenessIndex(items)
  // There may be millions of pairs, but few scores. Each list holds its pairs end to end.
  const byScore = new Map<number, Item[]>()
  for (const [place, a] of items.entries())
    index.eachAlike(a.terms, place + 1, (b, score) => listIn(byScore, score).push(a, b))
  for (const [, ends] of [...byScore].sort(([a], [b]) => b - a))
    for (let at = 0; at < ends.length; at += 2) yield [ends[at] as Item, ends[at + 1] as Item]
}
