import { posix } from 'node:path'
import layers from '../../electron/core/layers.json' with { type: 'json' }
import { onImports, pathOf } from './rule.js'

const CORE = 'electron/core/'

/** Every folder of the core, lowest first. The index, in the core's own folder, is above them all. */
const ORDER = [
  ...Object.entries(layers).flatMap(([layer, folders]) => folders.map((folder) => posix.join(layer, folder))),
  '.',
]

/**
 * `clients/*` in the list stands for every folder there that it does not name.
 * @param {string} folder
 */
const placeOf = (folder) => ORDER.indexOf(ORDER.includes(folder) ? folder : `${posix.dirname(folder)}/*`)

/** @type {import('./rule.js').Rule} */
export const layerOrder = {
  create(context) {
    const file = pathOf(context)
    if (!file.startsWith(CORE) || file.endsWith('.test.ts')) return {}
    const own = posix.dirname(file.slice(CORE.length))
    if (placeOf(own) < 0)
      return {
        Program: (node) => context.report({ node, message: `Give ${own} its place in ${CORE}layers.json.` }),
      }

    return onImports((specifier, node) => {
      const target = specifier.startsWith('.')
        ? posix.join(own, specifier)
        : /^#core\/(.+)/.exec(specifier)?.[1]
      const folder = posix.dirname(target ?? '..')
      if (target && placeOf(folder) > placeOf(own))
        context.report({
          node,
          message: `${own} may not import ${folder}, which comes after it in ${CORE}layers.json.`,
        })
    })
  },
}
