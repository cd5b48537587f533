import type { Message } from '#shared/messages.ts'
import { Button } from '../components/Button.tsx'
import { t } from '../text/language.ts'
import { downloadModel, useIsDownloading } from './download.ts'

/** The remedy for what was said about the search model, if a download is one. */
export function DownloadButton({ code }: Pick<Message, 'code'>) {
  const isDownloading = useIsDownloading()
  if (code !== 'embeddings.absent' && code !== 'embeddings.damaged' && code !== 'embeddings.crashed')
    return null
  return (
    <Button disabled={isDownloading} onClick={downloadModel}>
      {t(code === 'embeddings.absent' ? 'embeddings.download' : 'embeddings.repair')}
    </Button>
  )
}
