import { clientsWith } from '#core/foundation/clients/registry.ts'

/** By client, the output of a run that loads the skill `sample` and says "done". */
export const SAMPLES: Record<string, object[]> = Object.fromEntries(
  await Promise.all(
    clientsWith('output').map(async ({ id, output }) => [id, (await output()).sample] as const),
  ),
)

export const jsonLines = (records: object[]): string => records.map((each) => JSON.stringify(each)).join('\n')
