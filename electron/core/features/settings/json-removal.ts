import { createScanner, findNodeAtLocation, parseTree, stripComments, type JSONPath } from 'jsonc-parser'

/** Where the comma is that comes next, past any blanks and comments. */
function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(offset)
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

const nodeAt = (text: string, path: JSONPath) => {
  const root = parseTree(text, [], { allowTrailingComma: true })
  return root && findNodeAtLocation(root, path)
}

export function hasComments(text: string, path: JSONPath): boolean {
  const node = nodeAt(text, path)
  const inside = node ? text.slice(node.offset, node.offset + node.length) : ''
  return stripComments(inside) !== inside
}

export function holdsNothing(text: string, path: JSONPath): boolean {
  const node = nodeAt(text, path)
  return node !== undefined && /^[[{]\s*[\]}]$/.test(text.slice(node.offset, node.offset + node.length))
}

/** Cuts out one value and one comma. The parser's own removal would take the comments around it too. */
export function withoutValue(text: string, path: JSONPath): string {
  const value = nodeAt(text, path)
  const node = value?.parent?.type === 'property' ? value.parent : value
  if (!node) return text
  const siblings = node.parent?.children ?? []
  const previous = siblings[siblings.indexOf(node) - 1]
  const end = node.offset + node.length
  const comma = commaAfter(text, end) ?? (previous && commaAfter(text, previous.offset + previous.length))
  const withoutComma = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to)

  const [before, after] = [withoutComma(0, node.offset), withoutComma(end, text.length)]
  const endsItsLine = /^[ \t]*\r?\n/.test(after)
  return (endsItsLine ? before.replace(/\r?\n[ \t]*$/, '') : before) + after
}
