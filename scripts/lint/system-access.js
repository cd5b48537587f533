import { onImports, pathOf } from './rule.js'

const CORE = 'electron/core/'

/** @type {import('./rule.js').Rule} */
export const systemAccess = {
  create(context) {
    const file = pathOf(context)
    if (!file.startsWith(CORE) || file.endsWith('.test.ts')) return {}
    return {
      ...onImports((specifier, node) => {
        const startsPrograms = /^(?:(?:node:)?child_process|cross-spawn)$/.test(specifier)
        if (startsPrograms && !file.startsWith(`${CORE}foundation/processes/`))
          context.report({ node, message: 'Start programs through foundation/processes.' })
      }),
      MemberExpression(node) {
        const readsPlatform = node.object?.name === 'process' && node.property?.name === 'platform'
        if (readsPlatform && !file.startsWith(`${CORE}foundation/base/`))
          context.report({ node, message: 'Use WINDOWS, MAC or LINUX from foundation/base/platform.ts.' })
      },
    }
  },
}
