import { useState } from 'react'
import { Checkbox } from '../components/fields.tsx'
import { attempt } from '../components/toasts.ts'
import { call } from '../data/call.ts'
import { refreshAll, useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { useIsDownloading } from './download.ts'

/** The download as a step of first run or of a plan. The choice is remembered at once. */
export function DownloadStep() {
  const status = useQuery('embeddings.status', {}).data
  const isDownloading = useIsDownloading()
  // What the checkbox shows while the choice is being stored.
  const [chosen, setChosen] = useState<boolean | null>(null)
  if (!status?.step || isDownloading) return null

  const choose = async (wanted: boolean) => {
    setChosen(wanted)
    await attempt(() => call('embeddings.choose', { wanted }).then(refreshAll))
    setChosen(null)
  }
  return (
    <Checkbox
      label={t('embeddings.offer')}
      hint={t('embeddings.offerHint', status.source)}
      checked={chosen ?? status.step === 'wanted'}
      onChange={(wanted) => void choose(wanted)}
    />
  )
}
