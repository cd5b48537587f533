import {
  isPair,
  parseDocument,
  visit,
  type Document,
  type DocumentOptions,
  type ParseOptions,
  type SchemaOptions,
} from 'yaml'

/** A line's indentation, list marks and key, up to its value. */
const STRUCTURE = /^[ \u00a0-]*(?:\w[\w-]*:[ \u00a0]*)?/gm

/**
 * For the YAML files that we define. Text copied from a web page has no-break spaces where YAML needs plain ones.
 * Every character keeps its offset.
 */
export function parseYamlFile(
  text: string,
  options: ParseOptions & DocumentOptions & SchemaOptions = {},
): Document.Parsed {
  const plain = text
    .replaceAll(/\r(?!\n)/g, '\n')
    .replaceAll(STRUCTURE, (start) => start.replaceAll('\u00a0', ' '))
  return parseDocument(plain, { logLevel: 'error', ...options })
}

/** Makes the values under the keys that `isText` picks the text that was typed: `1.10` is not `1.1`, nor `007` `7`. */
export function keepAsTyped(document: Document, isText: (keys: string[]) => boolean): void {
  visit(document, {
    Scalar(role, node, ancestors) {
      const keys = ancestors.filter(isPair).map(({ key }) => String(key))
      if (role !== 'key' && node.value !== null && isText(keys)) node.value = node.source
    },
  })
}
