import * as fc from 'fast-check'

/** The same cases on every run. */
export const SEEDED = { seed: 20_261_231, numRuns: 300 }

/** Text made of these pieces and of any characters at all. */
export const soupOf = (...pieces: string[]) =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...pieces), weight: 6 },
        fc.string({ unit: 'binary', maxLength: 3 }),
      ),
      {
        maxLength: 40,
        size: 'max',
      },
    )
    .map((parts) => parts.join(''))

const WORDS = [
  'ship',
  'Zoë',
  '部署',
  '👩‍🔬',
  "it's",
  '"so"',
  'a:b',
  'when:',
  '#1',
  '1.10',
  '<b>',
  '$&',
  '[x]',
  'C:\\n',
]

/** One line as a person writes it. */
export const sentence = fc
  .tuple(fc.constantFrom('Use', '先'), fc.array(fc.constantFrom(...WORDS), { maxLength: 6 }))
  .map(([first, rest]) => [first, ...rest].join(' '))

const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')

/** A way in which some editor saves a text that has plain line feeds. */
export const saving = fc
  .tuple(
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.constantFrom<(text: string) => Buffer>(
      (text) => Buffer.from(text),
      (text) => Buffer.from(`\uFEFF${text}`),
      utf16,
      (text) => utf16(text).swap16(),
    ),
  )
  .map(
    ([ending, encode]) =>
      (text: string) =>
        encode(text.replaceAll('\n', ending)),
  )
