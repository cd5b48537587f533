import * as fc from 'fast-check'
import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import ReactMarkdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { expect, test, vi } from 'vitest'
import { plain } from '#core/features/testing/report.ts'
import { SEEDED, soupOf } from '#support/arbitraries.ts'
import { junitXml } from './junit.ts'
import { print, printJson, table } from './terminal.ts'

const hostile = soupOf(
  '<script>',
  '</testcase>',
  '<img src=x>',
  ']]>',
  '"',
  '&lt;',
  '![a](b)',
  '[a]: b',
  '`',
  '|',
  '\\',
  '\n',
  '\r',
  '# ',
  '- ',
  '1. ',
  '---',
  '*',
  '\u001b[2J',
  '\u009b',
  '\u202e',
  '\0',
  'word',
)
const CONTROL = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/u

test('in a Markdown report, any text is one paragraph or one cell, with no element of its own', async () => {
  const tagsOf = (text: string) => {
    const markdown = `${text}\n\n| a |\n| - |\n| ${text} |`
    const html = renderToStaticMarkup(
      createElement(ReactMarkdown, { remarkPlugins: [remarkGfm], skipHtml: true }, markdown),
    )
    return [html.match(/<\w+/g), html.split('&lt;').length - 1]
  }
  const [usual] = tagsOf('word')
  await fc.assert(
    fc.property(hostile, (start) => {
      const text = `${start} end`
      expect(tagsOf(plain(text))).toEqual([usual, 2 * (text.split('<').length - 1)])
      expect(plain(text)).not.toMatch(CONTROL)
    }),
    { ...SEEDED, numRuns: 150 },
  )
})

test('in JUnit, any text leaves the elements and attributes as they are', async () => {
  const xmlOf = (text: string) =>
    junitXml(
      text,
      [
        {
          layer: 'behavior',
          verdict: 'fail',
          facts: [text],
          outcomes: [{ name: text, verdict: 'fail', details: [text], seconds: 1 }],
        },
      ],
      [],
    )
  const skeletonOf = (xml: string) => xml.replaceAll(/"[^"<]*"/g, '""').match(/<[^>]*>|["<>]/g)
  await fc.assert(
    fc.property(hostile, (text) => {
      expect(skeletonOf(xmlOf(text))).toEqual(skeletonOf(xmlOf('word')))
      expect(xmlOf(text)).not.toMatch(/&(?!#\d+;)|(?![\t\n\r])\p{Cc}/u)
    }),
    SEEDED,
  )
})

test('a terminal gets no control character, a row stays a line, and JSON loses nothing', async () => {
  const written = (write: () => unknown) => {
    const spy = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
    write()
    const text = spy.mock.calls.join('')
    spy.mockRestore()
    return text
  }
  await fc.assert(
    fc.property(hostile, (text) => {
      const [row, json] = [written(() => print(table([[text, text]]))), written(() => printJson(text))]
      expect(row + json).not.toMatch(CONTROL)
      expect([row.split('\n').length, JSON.parse(json)]).toEqual([2, text])
    }),
    SEEDED,
  )
})
