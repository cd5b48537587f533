import { json } from 'node:stream/consumers'

const CHUNK = 4000
const OVERLAP = 300
const SUMMARY_SENTENCES = 3
/** What a figure alone scores. */
const WORTH_A_POINT = 0.75
const LONGEST_SENTENCE = 600

const OPEN =
  /[?？]["”’)）]*$|\b(?:todo|tbd|tbc|unresolved|undecided|unclear|unknown|open (?:issue|question)|still (?:open|needs?|waiting)|not (?:yet|been (?:decided|confirmed))|(?:yet|remains?) to be|to be (?:decided|confirmed|determined)|blocked (?:on|by))\b|待定|待确认|待解决|待办|有待|尚未|仍未|还没有?|未解决|未确定|不确定|不清楚|仍需/i
const NONE_OPEN = /\b(?:no|nothing(?: is)?) (?:open|unresolved|unclear)\b|没有待|无待/i
const OPEN_HEADING = /^(?:open (?:issues|questions)|unresolved|to ?dos?|待解决|待确认|待办|遗留问题|未决)/i
const WEIGHTY =
  /\b(?:decided|decision|agreed|approved|must|will|deadline|conclusion|caused?|because|results?|recommends?|risks?)\b|决定|同意|批准|必须|截止|结论|原因|导致|结果|建议|风险|负责/i
const COMMON = new Set(
  'the and for that this with was were are has have had not but from they their our you your its will would been about into than then there which who all can 我们 他们 大家 这个 一个 以及 已经 进行'.split(
    ' ',
  ),
)
const SENTENCE_END =
  /(?<=[。！？][”’」）]?)(?![”’」）。！？])|(?<=[.!?]["”’)]?)(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|No|vs|e\.g|i\.e|[A-Z])\.) (?=[^a-z])/
const CUT = new RegExp(`.{1,${LONGEST_SENTENCE}}(?:$|(?<=[ ，；、]))|.{1,${LONGEST_SENTENCE}}`, 'gu')
const BULLET = /^(?:[-*+•>]\s+(?:\[[ x]\]\s+)?|\d{1,3}(?:[.)]\s+|、))/i
const segmenter = new Intl.Segmenter('zh', { granularity: 'word' })

const termsOf = (text) =>
  new Set(
    Array.from(segmenter.segment(text.toLowerCase()), ({ segment }) => segment).filter(
      (word) => /^(?:\p{sc=Han}{2}|[\p{L}\p{N}]{3})/u.test(word) && !COMMON.has(word),
    ),
  )

/** Headings, list items and paragraphs, with wrapped lines joined again and code left out. */
function blocksOf(text) {
  const blocks = []
  let [offset, inCode, current] = [0, false, null]
  for (const raw of text.split('\n')) {
    const [start, line] = [offset, raw.replaceAll(/\s+/g, ' ').trim()]
    offset += raw.length + 1
    if (/^(?:```|~~~)/.test(line)) inCode = !inCode
    if (inCode || /^(?:```|~~~)/.test(line) || !/[\p{L}\p{N}]/u.test(line)) current = null
    else if (/^#{1,6} /.test(line) || (!current && line.length < 30 && /[:：]$/.test(line))) {
      blocks.push({ start, text: line.replace(/^#+ /, ''), isHeading: true })
      current = null
    } else if (current && !BULLET.test(line) && !line.startsWith('|')) {
      current.text += (/^\p{sc=Han}/u.test(line) ? '' : ' ') + line
    } else
      blocks.push((current = { start, text: line.replace(BULLET, ''), isUnticked: /^. \[ \]/.test(line) }))
  }
  return blocks
}

function sentencesOf(text) {
  let isUnderOpenHeading = false
  return blocksOf(text).flatMap((block) => {
    if (block.isHeading) isUnderOpenHeading = OPEN_HEADING.test(block.text)
    if (block.isHeading) return []
    let end = block.start
    return block.text
      .split(SENTENCE_END)
      .flatMap((sentence) => sentence.trim().match(CUT) ?? [])
      .map((sentence) => {
        const start = end
        end += sentence.length
        const saysNone = NONE_OPEN.test(sentence) || /^(?:none|无|暂无)[.。]?$/i.test(sentence)
        const isOpen = !saysNone && (isUnderOpenHeading || block.isUnticked || OPEN.test(sentence))
        return { text: sentence.trim(), start, end, isOpen, terms: termsOf(sentence) }
      })
  })
}

/** The same words make the same point, whatever their case, spacing and closing mark. */
function distinct(sentences) {
  const seen = new Set()
  return sentences.filter(({ text }) => {
    const key = text
      .normalize('NFKC')
      .toLowerCase()
      .replaceAll(/\s|[.!。]$/g, '')
    return !seen.has(key) && seen.add(key)
  })
}

const best = (points, count) => points.toSorted((a, b) => b.score - a.score).slice(0, count)
const inOrder = (points) => points.toSorted((a, b) => a.start - b.start).map(({ text }) => text)

/** A sentence counts for more if it decides something, gives a figure, or shares the chunk's subject. */
function distilChunk(sentences, most) {
  const counts = new Map()
  for (const { terms } of sentences) for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1)
  const points = sentences
    .filter(({ isOpen }) => !isOpen)
    .map((sentence) => {
      const { text, terms } = sentence
      const shared = [...terms].filter((term) => counts.get(term) > 1).length / (terms.size + 2)
      const score =
        shared + (WEIGHTY.test(text) ? 1.5 : 0) + (/\d/.test(text) ? 0.75 : 0) - (terms.size < 3 ? 1 : 0)
      return { ...sentence, score }
    })
  return { points: best(points, most), issues: sentences.filter(({ isOpen }) => isOpen) }
}

function distil({ text, max_points: most = 10 }) {
  const sentences = sentencesOf(text)
  const chunks = []
  for (let from = 0; from === 0 || from + OVERLAP < text.length; from += CHUNK - OVERLAP) {
    // A sentence that a chunk's edge cuts through is taken whole.
    const within = sentences.filter(({ start, end }) => start < from + CHUNK && end > from)
    chunks.push(distilChunk(distinct(within), Math.max(most, SUMMARY_SENTENCES)))
  }
  const points = distinct(chunks.flatMap((chunk) => chunk.points))
  const issues = distinct(chunks.flatMap((chunk) => chunk.issues))
  const weighty = points.filter(({ score }) => score >= WORTH_A_POINT)
  const kept = weighty.length > 0 ? weighty : points
  const gist = kept.length > 0 ? best(kept, SUMMARY_SENTENCES) : issues.slice(0, SUMMARY_SENTENCES)
  return {
    summary: inOrder(gist)
      .join(' ')
      .replaceAll(/(?<=[。！？]) /g, ''),
    key_points: inOrder(best(kept, most)),
    open_issues: inOrder(issues),
    chunks: chunks.length,
  }
}

const output = distil(await json(process.stdin))
console.log(
  JSON.stringify(output.summary ? output : { msg: 'It holds no sentences, only headings, code or symbols.' }),
)
if (!output.summary) process.exitCode = 1
