import { countOverlaps } from '#shared/conflict-markers.ts'
import type { Plan } from '#shared/model/plan.ts'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { Diffs } from '../../components/Diff.tsx'
import { Notice } from '../../components/Notice.tsx'
import { showToast } from '../../components/toasts.ts'
import { CallError } from '../../data/call.ts'
import { keepDraft, useDrafts } from '../../data/drafts.ts'
import { t } from '../../text/language.ts'
import { discardDraft } from './discard.ts'

export type FileDraft = ReturnType<typeof useFileDraft>

/** The editor works in LF. The core puts back the file's own line endings and byte order mark. */
const forEditor = (text: string | null) => (text ?? '').replace(/^\uFEFF/, '').replaceAll(/\r\n?/g, '\n')

function offerMerge(
  key: string,
  path: string,
  base: string | null,
  offer: { current: string; merged: string; clean: boolean },
) {
  openDialog(() => (
    <Dialog
      wide
      title={t('merge.title', { path })}
      submitLabel={t('merge.submit')}
      onSubmit={() => keepDraft(key, { base: offer.current, text: forEditor(offer.merged) })}
    >
      <Notice tone={offer.clean ? 'info' : 'warning'}>
        {offer.clean ? t('merge.clean') : t('merge.overlap')}
      </Notice>
      <Diffs diffs={[{ path, status: 'changed', before: base ?? '', after: offer.current }]} />
    </Dialog>
  ))
}

/** A file as it is being edited. `onDisk` is `null` for one that does not exist yet. */
export function useFileDraft(key: string, path: string, onDisk: string | null) {
  const draft = useDrafts((drafts) => drafts[key])
  const base = draft ? draft.base : onDisk
  const text = draft?.text ?? forEditor(onDisk)

  return {
    path,
    text,
    dirty: draft !== undefined,
    /** The file has changed since the edit began. */
    outdated: base !== onDisk,
    edit: (edited: string) =>
      keepDraft(key, base !== null && edited === forEditor(base) ? null : { base, text: edited }),

    discard: () => discardDraft(key),

    /** Whether it was saved. If the file has changed meanwhile, a merge is offered instead. */
    save: async (write: (text: string, base: string | null) => Promise<Plan | null>): Promise<boolean> => {
      if (countOverlaps(text) > countOverlaps(base ?? '')) {
        showToast({ failed: true, text: t('merge.markers') })
        return false
      }
      try {
        if (!(await write(text, base))) return false
      } catch (error) {
        if (!(error instanceof CallError) || error.failure.details?.kind !== 'merge') throw error
        offerMerge(key, path, base, error.failure.details)
        return false
      }
      // Anything typed while the save was under way is still a draft.
      const latest = useDrafts.getState()[key]
      keepDraft(key, latest && latest.text !== text ? { base: text, text: latest.text } : null)
      return true
    },
  }
}
