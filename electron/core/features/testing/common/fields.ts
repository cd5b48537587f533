import { message, type Message } from '#shared/messages.ts'
import { isNear } from '#core/kernel/manifests/format.ts'

const squeezed = (name: string): string => name.toLowerCase().replaceAll(/[\s_-]/g, '')

/** The known field that differs only in spelling, or by one typing mistake. */
export const misspelt = (field: string, known: string[]): string | undefined =>
  known.find((each) => isNear(squeezed(field), squeezed(each)))

const wordsOf = (name: string): string[] =>
  name.split(/[\s_.-]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase().replace(/s$/, ''))

/** Failing a misspelling, the known field that shares the most words with it. */
export function nearestField(field: string, known: string[]): string | undefined {
  const words = wordsOf(field).filter((word) => word !== 'max')
  const shared = (each: string): number => wordsOf(each).filter((word) => words.includes(word)).length
  return misspelt(field, known) ?? known.filter(shared).sort((a, b) => shared(b) - shared(a))[0]
}

export function unknownField(file: string, field: string, fields: string[], checks: string[]): Message {
  const meant = nearestField(field, [...fields, ...checks.map((each) => `checks.${each}`)])
  return meant
    ? message('behavior.unknownFieldNear', { file, field, meant })
    : message('behavior.unknownField', { file, field, known: fields.join(', ') })
}
