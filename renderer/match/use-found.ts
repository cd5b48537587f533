import { useEffect, useEffectEvent, useState } from 'react'
import type { Match } from '#shared/model/agents.ts'
import { useAfterPause } from '../components/use-after-pause.ts'
import { call } from '../data/call.ts'
import type { Answer } from '../data/query.ts'

/** Loads the search model ahead of the first search. If that fails, the search says why. */
export const prepareSearch = (): void => void call('skills.prepareSearch', {}).catch(() => undefined)

const NOTHING: Answer<Match[]> = { data: [] }

/**
 * What words and meaning find for a text, once typing has paused. The answer is not kept current, since its rows
 * would then move while one chooses among them. It is asked for again when `scope` names other filters.
 */
export function useFound(search: string, scope = '', among?: () => string[] | undefined): Answer<Match[]> {
  const typed = search.trim()
  const text = useAfterPause(typed)
  const [last, setLast] = useState<Answer<Match[]> & { text: string; scope: string }>()
  const ask = useEffectEvent(() => call('skills.search', { text, among: among?.() }))
  useEffect(() => {
    if (!text) return undefined
    let isWanted = true
    ask().then(
      (data) => isWanted && setLast({ text, scope, data }),
      (error: unknown) => isWanted && setLast({ text, scope, error }),
    )
    return () => void (isWanted = false)
  }, [text, scope])
  if (!typed) return NOTHING
  return last?.text === typed && last.scope === scope ? last : {}
}
