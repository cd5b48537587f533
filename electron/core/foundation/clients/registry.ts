import * as all from './all.ts'
import type { Client } from './common/client.ts'

export const CLIENTS: readonly Client[] = Object.values(all)

/** A client that has this capability. */
export type ClientWith<Capability extends keyof Client> = Client & Required<Pick<Client, Capability>>

/** `undefined` for the many tools of which we know only the folders. */
export const findClient = (id: string | null | undefined): Client | undefined =>
  CLIENTS.find((client) => client.id === id)

export const clientsWith = <Capability extends keyof Client>(capability: Capability) =>
  CLIENTS.filter((client): client is ClientWith<Capability> => client[capability] !== undefined)

export const clientIds = (capability: keyof Client): string[] => clientsWith(capability).map(({ id }) => id)

export const CLIENT_RISKS = clientsWith('risks').map(({ risks }) => risks)
