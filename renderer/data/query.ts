import { useState, useSyncExternalStore } from 'react'
import type { CommandInput, CommandName, CommandResult } from '#shared/commands/index.ts'
import { rankedFrom, withAllParts, type Listing, type Ranked } from '#shared/model/listing.ts'
import { listen, request } from './bridge.ts'
import { call, callForJson } from './call.ts'

export interface Answer<Data> {
  data?: Data
  error?: unknown
}

const IDLE_QUERIES_KEPT = 30

/** One command's latest answer, shared by everything that shows it. */
class Query {
  readonly #name: CommandName
  readonly #input: unknown
  readonly #listeners = new Set<() => void>()
  #answer: Answer<unknown> = {}
  #digest: string | undefined
  #stale = true
  /** The id of the latest call, by which the core knows what the answer was made from. */
  callId = ''
  #loading: Promise<void> | undefined
  #leaving = new AbortController()

  constructor(name: CommandName, input: unknown) {
    this.#name = name
    this.#input = input
  }

  get idle(): boolean {
    return this.#listeners.size === 0
  }

  get isLoading(): boolean {
    return this.#loading !== undefined
  }

  read = () => this.#answer

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener)
    void this.catchUp()
    return () => {
      this.#listeners.delete(listener)
      // The core would go on with the work of a screen that has been left. React may subscribe again at once.
      if (this.idle && this.#loading) setTimeout(() => this.idle && this.#leaving.abort())
    }
  }

  /** The old answer stays on screen until the new one arrives. */
  refresh(): Promise<void> | undefined {
    this.#stale = true
    // Drafts go by a skill's path, which adopting changes. One begun on an old answer would vanish with it.
    if (this.idle && this.#name === 'skills.show') {
      this.#answer = {}
      this.#digest = undefined
    }
    return this.catchUp()
  }

  catchUp(): Promise<void> | undefined {
    if (this.#stale && !this.idle) this.#loading ??= this.#loadWhileStale()
    return this.#loading
  }

  async #loadWhileStale(): Promise<void> {
    while (this.#stale && !this.idle) {
      this.#stale = false
      const { signal } = (this.#leaving = new AbortController())
      try {
        // The list of skills is long, so only its changed rows are fetched again.
        const isList = this.#name === 'skills.listing'
        const last = isList ? (this.#answer.data as Ranked | undefined) : undefined
        const input = last?.version ? { since: last.version } : this.#input
        this.callId = crypto.randomUUID()
        const reply = await callForJson(this.#name, input, { id: this.callId, known: this.#digest, signal })
        if (!reply) continue
        const data: unknown = JSON.parse(reply.json)
        const listing =
          isList && (await withAllParts(data as Listing, (part) => call('skills.listing', part)))
        this.#answer = { data: listing ? rankedFrom(listing, last) : data }
        this.#digest = reply.digest
      } catch (error) {
        if (signal.aborted) {
          this.#stale = true
          continue
        }
        this.#answer = { data: this.#answer.data, error }
        this.#digest = undefined
      }
      for (const listener of this.#listeners) listener()
    }
    this.#loading = undefined
  }
}

const queries = new Map<string, Query>()

function queryFor(name: CommandName, input: unknown): Query {
  const key = JSON.stringify([name, input])
  let query = queries.get(key)
  if (!query) {
    const idle = [...queries].filter(([, other]) => other.idle)
    for (const [oldKey] of idle.slice(0, -IDLE_QUERIES_KEPT)) queries.delete(oldKey)
    query = new Query(name, input)
    queries.set(key, query)
  }
  return query
}

/** Fetches again those of the `chosen` that the core calls out of date. It forgets any answer that is not named. */
async function refreshOutdated(chosen: Query[]): Promise<void> {
  const ids = new Map([...queries.values()].flatMap((query) => (query.idle ? [] : [[query, query.callId]])))
  // These are fetched if they are shown again.
  for (const query of chosen) if (query.idle) void query.refresh()
  const outdated = new Set(await request('outdated', [...ids.values()]))
  await Promise.all(
    // A call made since then already has the change.
    chosen.map(async (query) =>
      outdated.has(query.callId) && query.callId === ids.get(query) ? query.refresh() : query.catchUp(),
    ),
  )
}

/** Resolves once every answer on screen is current. Only those that the core calls out of date are fetched. */
export async function refreshAll(): Promise<void> {
  // The core can judge an answer only once it is made, so a slow one would always be worked out twice.
  const underWay = [...queries.values()].filter((query) => query.isLoading && !query.idle)
  await Promise.all([
    refreshOutdated([...queries.values()].filter((query) => !underWay.includes(query))),
    underWay.length > 0 &&
      Promise.all(underWay.map(async (query) => query.catchUp())).then(() => refreshOutdated(underWay)),
  ])
}

/** For an answer that can change while the library does not. */
export const refresh = <Name extends CommandName>(name: Name, input: CommandInput<Name>) =>
  queryFor(name, input).refresh()

/** Asks before anything shows the answer. The core answers in the order of asking. */
export function preload<Name extends CommandName>(name: Name, input: CommandInput<Name>): void {
  const unsubscribe = queryFor(name, input).subscribe(() => unsubscribe())
}

listen((event) => {
  if (event.kind === 'changed') void refreshAll()
})

/** A command's answer, kept current whichever process changes the library. */
export function useQuery<Name extends CommandName>(name: Name, input: CommandInput<Name>) {
  const query = queryFor(name, input)
  return useSyncExternalStore(query.subscribe, query.read) as Answer<
    Name extends 'skills.listing' ? Ranked : CommandResult<Name>
  >
}

/** For an input that a person varies: the last answer stays on screen until the one now asked for arrives. */
export function useSteadyQuery<Name extends CommandName>(name: Name, input: CommandInput<Name>) {
  const answer = useQuery(name, input)
  const [shown, setShown] = useState(answer)
  const arrived = answer.data !== undefined || answer.error !== undefined
  if (arrived && shown !== answer) setShown(answer)
  return arrived ? answer : shown
}
