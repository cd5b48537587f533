import { useEffect } from 'react'
import { call } from '../data/call.ts'
import { refreshAll, useQuery } from '../data/query.ts'
import { DownloadButton } from '../embeddings/DownloadButton.tsx'
import { formatNumber } from '../text/format.ts'
import { say, t } from '../text/language.ts'

/** Works on the missing vectors at full pace for as long as it is shown. The matches improve as they arrive. */
function Preparing({ ready, total }: { ready: number; total: number }) {
  useEffect(() => {
    const closing = new AbortController()
    // If it fails or is stopped, the background carries on.
    call('embeddings.fill', { pace: 'waiting' }, closing.signal).then(refreshAll, () => undefined)
    return () => closing.abort()
  }, [])
  return (
    <p className="model-note hint">
      {t('match.preparing', { ready: formatNumber(ready), total: formatNumber(total) })}
    </p>
  )
}

/** Says so if the matcher cannot go by meaning, or not yet for every skill. */
export function ModelNote() {
  const status = useQuery('embeddings.status', {}).data
  if (!status) return null
  const { state, said, skills } = status
  if (state === 'ready') return skills.ready < skills.total && <Preparing {...skills} />
  return (
    <div className="model-note row">
      <p className="hint grow" title={say(said)}>
        {state === 'absent' ? t('match.byWords', status.source) : say(said)}
      </p>
      <DownloadButton code={said.code} />
    </div>
  )
}
