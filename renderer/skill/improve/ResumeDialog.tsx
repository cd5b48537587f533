import { useState } from 'react'
import type { OptimizeRun } from '#shared/model/optimize.ts'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { t } from '../../text/language.ts'
import { AS_IN_SETTINGS, CapField, spendingOptions } from '../tests/Spending.tsx'
import { costText } from '../tests/wording.ts'
import { optimize } from './activity.ts'

function ResumeDialog({ run }: { run: OptimizeRun }) {
  const [cap, setCap] = useState('')
  const spend = spendingOptions({ ...AS_IN_SETTINGS, cap })
  return (
    <Dialog
      title={t('improve.resumeTitle', { run: run.id })}
      submitLabel={t('improve.resume')}
      canSubmit={spend !== null}
      onSubmit={() =>
        void optimize(run.skill, 'optimize.resume', { run: run.id, maxCostUsd: spend?.maxCostUsd })
      }
    >
      <p>{t('improve.resumeHint', { model: run.model, cost: costText(run.cost) })}</p>
      <CapField placeholder={t('improve.sameCap')} value={cap} onChange={setCap} />
    </Dialog>
  )
}

export const askToResume = (run: OptimizeRun) => openDialog(() => <ResumeDialog run={run} />)
