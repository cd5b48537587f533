import './merge.css'
import { Check, CircleDashed } from 'lucide-react'
import { useState } from 'react'
import type { Incoming } from '#shared/model/app.ts'
import type { Plan } from '#shared/model/plan.ts'
import type { FileConflict, Settlement } from '#shared/model/sources.ts'
import { previewChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Tabs } from '../components/Tabs.tsx'
import { draftKey, keepDraft, useDrafts } from '../data/drafts.ts'
import { t } from '../text/language.ts'
import { countOverlaps, type Side } from '#shared/conflict-markers.ts'
import { MergedText } from './MergedText.tsx'
import { Sides } from './Sides.tsx'

export const acceptIncoming = (key: string, settlements?: Record<string, Settlement>) =>
  previewChange(
    'incoming.accept',
    { key, settlements },
    { submitLabel: t('incoming.accept'), reason: 'optional' },
  )

interface Props {
  /** Tells this merge's unsaved edits from those of another. */
  draftId: string
  title: string
  hint: string
  submitLabel: string
  conflicts: FileConflict[]
  onSettled: (settlements: Record<string, Settlement>) => Promise<Plan | null>
}

function MergeDialog({ draftId, title, hint, submitLabel, conflicts, onSettled }: Props) {
  const drafts = useDrafts()
  const [taken, setTaken] = useState<ReadonlyMap<string, Side | undefined>>(new Map())
  const [openPath, setOpenPath] = useState(conflicts[0]?.path ?? '')
  const keyOf = (path: string) => draftKey(draftId, 'merge', path)

  const settlementOf = ({ path, merged, ...sides }: FileConflict): Settlement | undefined => {
    const take = taken.get(path)
    // For a text file, `take` decides only the overlapping lines. Sending that side's text takes all of it.
    if (take) return merged === null ? { take } : { text: sides[take] ?? '' }
    const text = merged === null ? undefined : drafts[keyOf(path)]?.text
    return text !== undefined && countOverlaps(text) === 0 ? { text } : undefined
  }
  const settlements = new Map(
    conflicts.flatMap((conflict) => {
      const settlement = settlementOf(conflict)
      return settlement ? [[conflict.path, settlement] as const] : []
    }),
  )

  const accept = async () => {
    const plan = await onSettled(Object.fromEntries(settlements))
    if (plan) for (const { path } of conflicts) keepDraft(keyOf(path), null)
    return plan
  }

  const tabs = conflicts.map(({ path }) => ({
    value: path,
    label: (
      <>
        {settlements.has(path) ? <Check aria-label={t('merge.settled')} /> : <CircleDashed />}
        {path}
      </>
    ),
  }))
  const open = conflicts.find(({ path }) => path === openPath)
  const side = taken.get(openPath)

  return (
    <Dialog
      full
      title={title}
      submitLabel={`${submitLabel}…`}
      canSubmit={settlements.size === conflicts.length}
      onSubmit={accept}
    >
      <p className="muted merge-hint">{hint}</p>
      <Tabs tabs={tabs} value={openPath} onChange={setOpenPath}>
        {open && (
          <div className="merge fill">
            <Sides
              conflict={open}
              taken={side}
              onTake={(take) => setTaken(new Map(taken).set(openPath, take))}
            />
            {side && <p className="muted">{t(`mergeTaken.${side}`)}</p>}
            {!side && open.merged === null && <p className="muted">{t('merge.oneSide')}</p>}
            {!side && open.merged !== null && (
              <MergedText draftKey={keyOf(openPath)} path={openPath} merged={open.merged} />
            )}
          </div>
        )}
      </Tabs>
    </Dialog>
  )
}

export const openConflicts = (props: Props) => openDialog(() => <MergeDialog {...props} />)

export const openMerge = ({ key, skill, conflicts }: Incoming) =>
  openConflicts({
    draftId: key,
    title: t('merge.skill', { skill }),
    hint: t('merge.hint'),
    submitLabel: t('incoming.accept'),
    conflicts,
    onSettled: (settlements) => acceptIncoming(key, settlements),
  })
