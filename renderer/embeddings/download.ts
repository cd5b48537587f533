import { create } from 'zustand'
import { showToast } from '../components/toasts.ts'
import { call, explain, isCancelled } from '../data/call.ts'
import { refreshAll } from '../data/query.ts'
import { t } from '../text/language.ts'

export const useIsDownloading = create<boolean>(() => false)

/** Downloads or repairs the search model, and says so only if that fails. */
export async function downloadModel(): Promise<void> {
  if (useIsDownloading.getState()) return
  useIsDownloading.setState(true)
  try {
    await call('embeddings.download', {})
  } catch (error) {
    if (!isCancelled(error))
      showToast({ text: t('embeddings.failed'), details: [explain(error)], failed: true })
  }
  await refreshAll()
  useIsDownloading.setState(false)
}
