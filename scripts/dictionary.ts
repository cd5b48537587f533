// Makes the Chinese-English dictionary that the build ships: CC-CEDICT, with our own senses over it.
// It has a line for each word, in the order of their bytes: the word, `+` if the senses are ours, then the
// senses, all separated by tabs.
import { readFileSync } from 'node:fs'

type Entry = [traditional: string, simplified: string, pinyin: string, senses: string | string[]]

const MOST_SENSES = 3
const MOST_WORDS_IN_A_SENSE = 3
const NOT_A_SENSE = /^(?:surname |(?:old )?variant of |used in |see |classifier |abbr\. |also )|[^ -~]/

function sensesOf(entries: Entry[]): string[] {
  // The pinyin of a name has a capital.
  const common = entries.filter(([, , pinyin]) => pinyin === pinyin.toLowerCase())
  const given = (common.length > 0 ? common : entries).flatMap(([, , , senses]) => senses)
  const ofComputing = given.filter((sense) => sense.includes('(computing)'))
  const senses = (ofComputing.length > 0 ? ofComputing : given)
    .flatMap((sense) => sense.replaceAll(/\([^)]*\)/g, '').split(';'))
    .map((sense) =>
      sense
        .trim()
        .replace(/^(?:to be|to|an?) /, '')
        .replaceAll(/ s(?:th|b)\b/g, ''),
    )
    .filter((sense) => sense && !NOT_A_SENSE.test(sense) && sense.split(' ').length <= MOST_WORDS_IN_A_SENSE)
  return [...new Set(senses)].slice(0, MOST_SENSES)
}

export function dictionaryText(): string {
  const source = readFileSync(new URL('../data/all.js', import.meta.resolve('cc-cedict')), 'utf8')
  const { all } = JSON.parse(source.slice(source.indexOf('{'), source.lastIndexOf('}') + 1)) as {
    all: Entry[]
  }
  const entries = new Map<string, Entry[]>()
  for (const entry of all) entries.set(entry[1], [...(entries.get(entry[1]) ?? []), entry])

  // A single character has too many senses to go by, unless we name one.
  const words = new Map<string, string[]>()
  for (const [word, same] of entries) {
    const senses = /^[\u3400-\u9fff]{2,6}$/.test(word) ? sensesOf(same) : []
    if (senses.length > 0) words.set(word, ['', ...senses])
  }

  const ours = readFileSync(new URL('../resources/work-senses.txt', import.meta.url), 'utf8')
  for (const [, chinese = '', english = ''] of ours.matchAll(/^([^#\n]+) =(.*)$/gm))
    for (const word of chinese.split(' ')) words.set(word, ['+', ...english.trim().split(', ')])

  for (const [traditional, simplified] of all) {
    const senses = words.get(simplified)
    if (senses && !words.has(traditional)) words.set(traditional, senses)
  }
  return [...words]
    .map(([word, senses]) => `${[word, ...senses].join('\t')}\n`)
    .sort()
    .join('')
}
