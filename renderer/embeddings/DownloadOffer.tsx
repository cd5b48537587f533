import './embeddings.css'
import { Button } from '../components/Button.tsx'
import { call } from '../data/call.ts'
import { refreshAll, useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { useIsDownloading } from './download.ts'
import { DownloadButton } from './DownloadButton.tsx'

const decline = () => call('embeddings.choose', { wanted: false }).then(refreshAll)

/** For somebody who searches, and has neither taken nor declined the model. */
export function DownloadOffer() {
  const status = useQuery('embeddings.status', {}).data
  const isDownloading = useIsDownloading()
  if (status?.state !== 'absent' || status.step !== 'wanted' || isDownloading) return null
  return (
    <div className="download-offer row">
      <p className="hint grow">{t('match.byWords', status.source)}</p>
      <DownloadButton code={status.said.code} />
      <Button look="quiet" onClick={decline}>
        {t('embeddings.decline')}
      </Button>
    </div>
  )
}
