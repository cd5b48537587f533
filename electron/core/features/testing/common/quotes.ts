import { isPair, visit, type Document } from 'yaml'
import { Refusal } from '#shared/errors.ts'

/** Refuses a case file whose unquoted text YAML takes for a mapping, or cuts short under a key that `isText` picks. */
export function requireQuotes(
  path: string,
  text: string,
  document: Document,
  isText: (keys: string[]) => boolean,
): void {
  const [error] = document.errors
  if (error?.code === 'BLOCK_AS_IMPLICIT_KEY' && error.message.startsWith('Nested'))
    throw new Refusal('trigger.needsQuotes', { path, line: error.linePos?.[0].line ?? 1 })
  if (error) return
  visit(document, {
    Scalar(_, { type, range }, ancestors) {
      // YAML would cut `fix bug #12` short. With a space after the sign, a comment is meant.
      const end = range?.[1] ?? 0
      if (type !== 'PLAIN' || !/^ #\S/.test(text.slice(end, end + 3))) return
      if (isText(ancestors.filter(isPair).map(({ key }) => String(key))))
        throw new Refusal('trigger.needsQuotes', { path, line: text.slice(0, end).split('\n').length })
    },
  })
}
