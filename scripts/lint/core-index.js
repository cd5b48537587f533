import { onImports, pathOf } from './rule.js'

/** @type {import('./rule.js').Rule} */
export const coreIndex = {
  create(context) {
    const file = pathOf(context)
    if (!/^electron\/(?:cli|mcp)\//.test(file) || file.endsWith('.test.ts')) return {}
    const message = 'Reach the core through #core/index.ts, and the library through core.call.'
    return {
      ...onImports((specifier, node) => {
        if (/^(?:#|(?:\.\.\/)+)core\//.test(specifier) && specifier !== '#core/index.ts')
          context.report({ node, message })
      }),
      'MemberExpression[property.name="context"]': (node) => context.report({ node, message }),
    }
  },
}
