import type { OutlineLine } from '#shared/markdown.ts'
import { SKILL_RULES } from '#core/foundation/clients/skill-rules.ts'
import { fault, type Fault } from './rules.ts'

/**
 * A sign is replaced only if there are that many arguments, and nobody gives a hundred. Newer clients spare some, such as
 * `$0.02`, but a skill is read by older ones too.
 */
const SIGN = /(?<!\\)\$\d{1,2}(?!\w)/g
const AMOUNT =
  /^(?:[.,]\d|\+|\s?[-–]\s?\$\d\d|\s?\/\s?(?:mo|yr|year|day|h|user|seat|[月年天次])|\s(?:per|a|each|million|billion)\b)/
const ABOUT_MONEY =
  /\b(?:costs?|prices?d?|pricing|pays?|paid|fees?|budget|spend|charges?|USD|dollars?)\b|价|费|美元|预算/i
/** Languages that have numbered variables of their own. */
const OWN_VARIABLES =
  /\b[gm]?awk\b|\{\s*print|\bperl\b|\.replace(?:All)?\(|\brewrite\b|\b(?:WHERE|VALUES|AND|SET|LIMIT)\b|\blocal \w+=|\(\)\s*\{/

/** Prices and code such as awk's `$1` in SKILL.md, where a client puts the skill's arguments. */
export function argumentFaults(lines: OutlineLine[]): Fault[] {
  const headEnd = lines[0]?.literal
    ? lines.findIndex(({ text }, at) => at > 0 && text.trimEnd() === '---')
    : -1
  const signs = lines.flatMap(({ text, literal }, index) =>
    index > headEnd && text.includes('$')
      ? Array.from(text.matchAll(SIGN), ({ 0: sign, index: start }) => ({
          sign,
          start,
          text,
          literal,
          index,
        }))
      : [],
  )
  if (signs.length === 0) return []

  const isAmount = ({ sign, start, text }: (typeof signs)[number]): boolean =>
    sign.length > 2 || AMOUNT.test(text.slice(start + sign.length, start + 20))
  const isDeclared = lines.some(({ text }, index) =>
    index < headEnd ? /^(?:argument-hint|arguments)\s*:/.test(text) : text.includes('$ARGUMENTS'),
  )
  const isPlainlyOther = (each: (typeof signs)[number]): boolean => {
    const near = each.text.slice(Math.max(0, each.start - 200), each.start + 50)
    return isAmount(each) || OWN_VARIABLES.test(near) || (!isDeclared && ABOUT_MONEY.test(near))
  }
  // "Fix issue $0" shows that the skill takes arguments, though it does not say so.
  const takesArguments = isDeclared || signs.some((each) => !each.literal && !isPlainlyOther(each))
  const mistaken = signs.filter((each) => isPlainlyOther(each) || !takesArguments)
  const byLine = new Map(mistaken.toReversed().map(({ index, sign }) => [index + 1, sign]))
  return SKILL_RULES.filter(({ replacesArguments }) => replacesArguments).flatMap(({ client }) =>
    [...byLine].map(([line, sign]) => fault('argument-sign', line, 'lint.argumentSign', { client, sign })),
  )
}
