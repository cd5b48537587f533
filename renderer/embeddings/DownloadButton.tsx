import type { Message } from '#shared/messages.ts'
import { Button } from '../components/Button.tsx'
import { dismissFailures } from '../components/toasts.ts'
import { t } from '../text/language.ts'
import { downloadModel, useIsDownloading } from './download.ts'

function download(): Promise<void> {
  // They would say that the last try failed, even once this one has worked.
  dismissFailures()
  return downloadModel()
}

/** The remedy for what was said about the search model, if a download is one. */
export function DownloadButton({ code }: Pick<Message, 'code'>) {
  const isDownloading = useIsDownloading()
  if (code !== 'embeddings.absent' && code !== 'embeddings.damaged' && code !== 'embeddings.crashed')
    return null
  return (
    <Button disabled={isDownloading} onClick={download}>
      {t(code === 'embeddings.absent' ? 'embeddings.download' : 'embeddings.repair')}
    </Button>
  )
}
