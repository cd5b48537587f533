import { showToast } from '../../components/toasts.ts'
import { keepDraft, useDrafts } from '../../data/drafts.ts'
import { t } from '../../text/language.ts'

/** Offers Undo instead of asking first. */
export function discardDraft(key: string): void {
  const draft = useDrafts.getState()[key]
  if (!draft) return
  keepDraft(key, null)
  showToast({
    text: t('draft.discarded'),
    action: { label: t('common.undo'), run: () => keepDraft(key, draft) },
  })
}
