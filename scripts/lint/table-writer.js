import tables from '../../electron/core/tables.json' with { type: 'json' }
import { pathOf } from './rule.js'

const CORE = 'electron/core/'
const SQL_WRITE = /\b(?:INTO|UPDATE(?: OR \w+)?|DELETE FROM)\s+(sm_\w+)/g

/** @type {Record<string, string | undefined>} */
const WRITERS = tables.writers

/** @type {import('./rule.js').Rule} */
export const tableWriter = {
  create(context) {
    const file = pathOf(context)
    /** @param {string} module A file, or a folder with a slash at its end. */
    const isIn = (module) => file.startsWith(CORE + module)
    if (!file.startsWith('electron/') || file.endsWith('.test.ts') || Object.keys(tables.exempt).some(isIn))
      return {}

    /** @type {(table: unknown, node: import('./rule.js').Node) => void} */
    const check = (table, node) => {
      if (typeof table !== 'string' || !table.startsWith('sm_')) return
      const writer = WRITERS[table]
      if (!writer) context.report({ node, message: `Give ${table} its writer in ${CORE}tables.json.` })
      else if (!isIn(writer)) context.report({ node, message: `Only ${writer} writes ${table}.` })
    }
    /** @type {(text: unknown, node: import('./rule.js').Node) => void} */
    const checkSql = (text, node) => {
      if (typeof text === 'string') for (const [, table] of text.matchAll(SQL_WRITE)) check(table, node)
    }
    return {
      Literal: (node) => checkSql(node.value, node),
      TemplateElement: (node) => checkSql(/** @type {{ raw: string }} */ (node.value).raw, node),
      CallExpression(node) {
        if (['put', 'update', 'delete'].includes(node.callee?.property?.name ?? ''))
          check(node.arguments?.[0]?.value, node)
      },
      // A row change that is applied directly.
      Property(node) {
        if (node.key?.name === 'table') check(/** @type {{ value?: unknown }} */ (node.value).value, node)
      },
    }
  },
}
