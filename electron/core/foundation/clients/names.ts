import tools from '#resources/tools.json' with { type: 'json' }
import type { Client } from './common/client.ts'
import { CLIENTS } from './registry.ts'

export const clientName = ({ id }: Client): string => tools.find((tool) => tool.id === id)?.name ?? id

/** For a message: the names of the clients of which `isMeant` holds. */
export const clientNames = (isMeant: (client: Client) => unknown): string =>
  CLIENTS.filter(isMeant).map(clientName).join(', ')

export const clientsThatAskToRead = (): string => clientNames(({ readPermission }) => readPermission)

export const clientWithAliasTrial = (): string => clientNames(({ trial }) => trial?.by === 'alias')

/** How a model's name begins when a client's login runs it. */
export const loginModelPrefixes = (): string => CLIENTS.flatMap(({ model }) => model?.prefix ?? []).join(', ')
