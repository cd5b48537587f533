const SENTENCE_END = /(?<=[.!?]\s|[。！？\n])/
const EXCLUSION =
  /\b(?:(?:do not|don['’]t|never) (?:use|trigger|invoke)|not (?:intended |meant )?for)\b|不要用|不适用|不负责|不用于/i
const REFERRAL = /^\s*For\b.*\b(?:see|use) /

/** "Not for spreadsheets" and "For slides, see deck-builder" name the very requests that must not match. */
export function withoutExclusions(description: string): string {
  const kept = description.split(SENTENCE_END).map((sentence, index) => {
    if (index > 0 && REFERRAL.test(sentence)) return ''
    const at = sentence.search(EXCLUSION)
    return at < 0 ? sentence : sentence.slice(0, at)
  })
  return kept.join('\n')
}
