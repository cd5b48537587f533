import { useState } from 'react'
import type { CardContent } from '#shared/model/skill.ts'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Notice } from '../components/Notice.tsx'
import { call, explain } from '../data/call.ts'
import { useQuery } from '../data/query.ts'
import { PlanView } from '../skill/tests/PlanView.tsx'
import { AS_IN_SETTINGS, SpendingFields, spendingOptions } from '../skill/tests/Spending.tsx'
import { t } from '../text/language.ts'

function DraftDialog({ lesson, onDrafted }: { lesson: string; onDrafted: (card: CardContent) => void }) {
  const [spending, setSpending] = useState(AS_IN_SETTINGS)
  const spend = spendingOptions(spending)
  const input = { keys: [lesson], ...spend }
  const { data: plan, error } = useQuery('learning.plan', input)
  const draft = async () => {
    const card = (await call('learning.draft', input)).cards[lesson]
    if (card) onDrafted(card)
  }
  return (
    <Dialog
      title={t('learn.draft')}
      submitLabel={t('learn.send')}
      canSubmit={spend !== null && Boolean(plan?.model)}
      onSubmit={draft}
    >
      <SpendingFields value={spending} onChange={setSpending} />
      {error !== undefined && <Notice tone="danger">{explain(error)}</Notice>}
      {plan && <p>{plan.model ? t('learn.sent', { model: plan.model }) : t('learn.needsModel')}</p>}
      {plan?.model && <PlanView plan={plan} />}
    </Dialog>
  )
}

export const askModelToDraft = (lesson: string, onDrafted: (card: CardContent) => void) =>
  openDialog(() => <DraftDialog lesson={lesson} onDrafted={onDrafted} />)
