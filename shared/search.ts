/** What a search looks at. A word counts for more in a title than in the text. */
export interface SearchFields {
  titles: string[]
  text: string
}

/** Case, full-width letters and the marks that join a name's words make no difference. */
const plain = (text: string) => text.normalize('NFKC').toLowerCase().replaceAll(/[-_]/g, ' ')

/** Letters of scripts that put spaces between words. In Chinese a word can start anywhere. */
const SPACED = /[0-9a-z\u00c0-\u024f\u0370-\u052f]/
const joins = (text: string, at: number) => SPACED.test(text.charAt(at - 1)) && SPACED.test(text.charAt(at))

const POINTS = {
  title: { word: 12, start: 8, inside: 2 },
  text: { word: 6, start: 4, inside: 1 },
  wholeTitle: 100,
  phrase: 3,
}

const WORDS_IN_A_SENTENCE = 3

/** Points for the best place where `term` stands: as a word, at the start of one, or inside one. */
function pointsIn(text: string, term: string, points: typeof POINTS.text): number {
  let best = 0
  for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + 1)) {
    if (joins(text, at)) best ||= points.inside
    else if (joins(text, at + term.length)) best = points.start
    else return points.word
    // One letter is in nearly every word, and looking on would tell nothing.
    if (term.length === 1) break
  }
  return best
}

/** The titles stand one on a line, so that a whole title is found with one look. */
interface Prepared {
  titles: string
  text: string
}

function pointsFor({ titles, text }: Prepared, term: string): number {
  const inTitle = pointsIn(titles, term, POINTS.title)
  return inTitle > POINTS.text.word ? inTitle : Math.max(inTitle, pointsIn(text, term, POINTS.text))
}

/** Chinese is typed without spaces, so its words may stand apart or in another order in the text. */
function chineseWords(term: string): string[] {
  if (!/\p{Script=Han}/u.test(term)) return []
  const segments = [...new Intl.Segmenter('zh', { granularity: 'word' }).segment(term)]
  const words = segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment)
  return words.length > 1 ? words : []
}

/** Gives 0 to an item that lacks any of the terms. */
function scorer(terms: string[], titlesOnly: boolean): (item: Prepared) => number {
  const wanted = terms.map((term) => ({ term, words: chineseWords(term) }))
  const phrase = terms.join(' ')
  const wholeTitle = `\n${phrase}\n`
  return (item) => {
    if (titlesOnly && !terms.every((term) => item.titles.includes(term))) return 0
    let score = 0
    for (const { term, words } of wanted) {
      const points =
        pointsFor(item, term) ||
        (words.length > 0 ? Math.min(...words.map((word) => pointsFor(item, word))) / 2 : 0)
      if (points === 0) return 0
      score += points
    }
    if (item.titles.includes(wholeTitle)) return score + POINTS.wholeTitle
    const together = terms.length > 1 && (item.titles.includes(phrase) || item.text.includes(phrase))
    return together ? score + POINTS.phrase : score
  }
}

/**
 * Makes a search for one kind of item. It returns the items that hold every typed word, best match first, and equal
 * matches in the order given. An item's text is prepared once, so pass the same objects at each keystroke.
 * With `surely`, a sentence's words must be in the titles, since any text may hold them by chance.
 */
export function searchBy<Base extends object>(fieldsOf: (item: Base) => SearchFields) {
  const known = new WeakMap<Base, Prepared>()
  const prepare = (item: Base): Prepared => {
    const { titles, text } = fieldsOf(item)
    const prepared = { titles: plain(`\n${titles.join('\n')}\n`), text: plain(text) }
    known.set(item, prepared)
    return prepared
  }
  const find = <Item extends Base>(items: Item[], search: string, surely = false): Item[] => {
    const terms = search
      .split(/\s+/)
      .map((term) => plain(term).trim())
      .filter(Boolean)
    if (terms.length === 0) return items
    const scoreOf = scorer(terms, surely && terms.length >= WORDS_IN_A_SENTENCE)
    // There are few different scores, so this is quicker than sorting the items.
    const byScore = Map.groupBy(items, (item) => scoreOf(known.get(item) ?? prepare(item)))
    byScore.delete(0)
    return [...byScore].sort(([a], [b]) => b - a).flatMap(([, matches]) => matches)
  }
  return Object.assign(find, {
    /** Does ahead of time the work that would slow the first keystroke. */
    prepare(items: Base[]): void {
      for (const item of items) if (!known.has(item)) prepare(item)
    },
  })
}

export const searchSkills = searchBy<{ id: string; name: string; description: string; tags?: string[] }>(
  ({ id, name, description, tags = [] }) => ({
    titles: id === name ? [id] : [id, name],
    text: [...tags, description].join('\n'),
  }),
)
