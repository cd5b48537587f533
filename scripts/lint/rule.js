import { relative } from 'node:path'
import { fileURLToPath } from 'node:url'

/**
 * The little of the linter's interface that the rules use.
 * @typedef {{ type: string, value?: unknown, name?: string, source?: Node | null, object?: Node, property?: Node, callee?: Node, arguments?: Node[], key?: Node, shorthand?: boolean }} Node
 * @typedef {{ filename: string, report: (problem: { node: Node, message: string }) => void }} RuleContext
 * @typedef {{ create: (context: RuleContext) => Partial<Record<string, (node: Node) => void>> }} Rule
 */

const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** @param {RuleContext} context */
export const pathOf = ({ filename }) => relative(ROOT, filename).replaceAll('\\', '/')

/**
 * Visitors for every kind of import.
 * @param {(specifier: string, node: Node) => void} visit
 */
export function onImports(visit) {
  /** @param {Node} node */
  const check = ({ source }) => {
    if (typeof source?.value === 'string') visit(source.value, source)
  }
  return {
    ImportDeclaration: check,
    ImportExpression: check,
    ExportNamedDeclaration: check,
    ExportAllDeclaration: check,
  }
}
