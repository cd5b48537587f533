import { useState } from 'react'
import { previewChange } from '../../changes/change.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { Editor } from '../../components/Editor.tsx'
import { Notice } from '../../components/Notice.tsx'
import { Tabs } from '../../components/Tabs.tsx'
import { explain } from '../../data/call.ts'
import { useSteadyQuery } from '../../data/query.ts'
import { t } from '../../text/language.ts'
import { announce, isWatching, perform, setActivity, useActivity } from './activity.ts'
import { PlanView } from './PlanView.tsx'
import { AS_IN_SETTINGS, SpendingFields, spendingOptions } from './Spending.tsx'
import { costText } from './wording.ts'

interface Props {
  id: string
  onClose: () => void
}

/** Edits go to the skill's activity, so closing the dialog loses neither them nor what the draft cost. */
function ReviewDialog({ id, onClose }: Props) {
  const { drafted } = useActivity(id)
  const [wanted, setWanted] = useState<string>()
  const file = drafted?.files.find(({ path }) => path === wanted) ?? drafted?.files[0]
  if (!drafted || !file) return null
  const { files, model, cost } = drafted

  const edit = (text: string) =>
    setActivity(id, {
      drafted: { ...drafted, files: files.map((other) => (other === file ? { ...file, text } : other)) },
    })
  const save = async () => {
    const plan = await previewChange(
      'tests.saveDrafts',
      { target: id, files },
      { submitLabel: t('common.save') },
    )
    if (plan) setActivity(id, { drafted: undefined })
    return plan
  }

  return (
    <Dialog
      full
      title={t('tests.reviewDrafts')}
      submitLabel={`${t('common.save')}…`}
      onSubmit={save}
      onClose={onClose}
    >
      <Notice>
        {model === null ? t('tests.outlines') : t('tests.draftedBy', { model, cost: costText(cost) })}
      </Notice>
      <div className="fill drafted">
        <Tabs
          value={file.path}
          onChange={setWanted}
          tabs={files.map(({ path }) => ({ value: path, label: path }))}
        >
          <Editor path={file.path} text={file.text} readOnly={false} onChange={edit} />
        </Tabs>
      </div>
    </Dialog>
  )
}

export const reviewDrafts = (id: string) => openDialog((close) => <ReviewDialog id={id} onClose={close} />)

function DraftDialog({ id, onClose }: Props) {
  const [spending, setSpending] = useState(AS_IN_SETTINGS)
  const options = spendingOptions(spending)
  const shown = useSteadyQuery('tests.plan', { target: id, ...options, layer: 'draft' })
  const plan = options && shown.error === undefined ? shown.data : undefined

  const draft = async () => {
    const drafted = await perform(id, 'draft', 'tests.draft', { target: id, ...options })
    if (!drafted) return
    setActivity(id, { drafted })
    if (isWatching(id)) reviewDrafts(id)
    else announce(id, t('tests.draftsWait'))
  }

  return (
    <Dialog
      title={t('tests.draft')}
      submitLabel={t('tests.draftSubmit')}
      canSubmit={plan !== undefined}
      onSubmit={() => void draft()}
      onClose={onClose}
    >
      <p>{t('tests.draftHint')}</p>
      <SpendingFields value={spending} onChange={setSpending} />
      {shown.error !== undefined && <Notice tone="danger">{explain(shown.error)}</Notice>}
      {plan && (
        <Notice>{plan.model ? t('tests.draftPlan', { model: plan.model }) : t('tests.draftPlanFree')}</Notice>
      )}
      {plan?.model && <PlanView plan={plan} />}
    </Dialog>
  )
}

export const askToDraft = (id: string) => openDialog((close) => <DraftDialog id={id} onClose={close} />)
