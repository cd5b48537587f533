import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { clientIds, clientsWith } from './registry.ts'

/** The client that a command names, which must have this capability. */
export function requireClient<Capability extends 'connection' | 'tests'>(capability: Capability, id: string) {
  const client = clientsWith(capability).find((each) => each.id === id)
  if (client) return client
  throw new Refusal('error.badInput', {
    field: capability === 'tests' ? 'agent' : 'tool',
    cause: message('cause.oneOf', { choices: clientIds(capability).join(', ') }),
  })
}
