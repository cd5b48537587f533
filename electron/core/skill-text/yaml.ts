import {
  parseDocument,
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
