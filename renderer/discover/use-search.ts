import { useEffect, useState } from 'react'
import type { Discovery } from '#shared/model/sources.ts'
import { call } from '../data/call.ts'
import type { Answer } from '../data/query.ts'

const PAUSE_MS = 400
const SHORTEST_QUERY = 2

/** Asks once typing pauses. A change to the library does not ask again, because the service limits its callers. */
export function useSearch(query: string) {
  const [round, setRound] = useState(0)
  const [answer, setAnswer] = useState<Answer<Discovery[]> & { query?: string; round?: number }>({})
  const idle = query.length < SHORTEST_QUERY

  useEffect(() => {
    if (idle) return undefined
    const controller = new AbortController()
    const { signal } = controller
    const settle = (arrived: Answer<Discovery[]>) =>
      !signal.aborted && setAnswer({ ...arrived, query, round })
    const ask = () =>
      void call('discover.search', { query }, signal).then(
        (data) => settle({ data }),
        (error: unknown) => settle({ error }),
      )
    const timer = setTimeout(ask, PAUSE_MS)
    return () => {
      clearTimeout(timer)
      controller.abort()
    }
  }, [query, round, idle])

  const searching = !idle && (answer.query !== query || answer.round !== round)
  return { idle, searching, data: answer.data, error: answer.error, retry: () => setRound(round + 1) }
}
