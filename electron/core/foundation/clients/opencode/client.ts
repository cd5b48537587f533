import type { Client } from '../common/client.ts'

export const openCode: Client = {
  id: 'opencode',
  shellVariables: { other: ['OPENCODE'] },
  output: async () => (await import('./headless-output.ts')).output,
}
