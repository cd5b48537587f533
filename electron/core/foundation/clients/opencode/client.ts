import type { Client } from '../common/client.ts'
import { NO_DESCRIPTION } from '../common/listing.ts'

export const openCode: Client = {
  id: 'opencode',
  shellVariables: { other: ['OPENCODE'] },
  skillRules: { skipsWith: [...NO_DESCRIPTION, 'finding.noName', 'finding.notYaml'] },
  output: async () => (await import('./headless-output.ts')).output,
}
