import { useState } from 'react'
import type { SkillDetail } from '#shared/model/skill.ts'
import { previewChange } from '../../changes/change.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { Editor } from '../../components/Editor.tsx'
import { Notice } from '../../components/Notice.tsx'
import { Tabs } from '../../components/Tabs.tsx'
import { explain } from '../../data/call.ts'
import { useSteadyQuery } from '../../data/query.ts'
import { t } from '../../text/language.ts'
import { announce, isWatching, perform } from './activity.ts'
import { keepDrafted, useDrafted } from './drafted.ts'
import { PlanView } from './PlanView.tsx'
import { AS_IN_SETTINGS, SpendingFields, spendingOptions } from './Spending.tsx'
import { costText } from './wording.ts'

interface Props {
  skill: SkillDetail
}

function ReviewDialog({ skill }: Props) {
  const drafted = useDrafted(skill)
  const [wanted, setWanted] = useState<string>()
  const file = drafted?.files.find(({ path }) => path === wanted) ?? drafted?.files[0]
  if (!drafted || !file) return null
  const { files, model, cost } = drafted

  const edit = (text: string) =>
    keepDrafted(skill, {
      ...drafted,
      files: files.map((other) => (other === file ? { ...file, text } : other)),
    })
  const save = async () => {
    const plan = await previewChange(
      'tests.saveDrafts',
      { target: skill.id, files },
      { submitLabel: t('common.save') },
    )
    if (plan) keepDrafted(skill, undefined)
    return plan
  }

  return (
    <Dialog full title={t('tests.reviewDrafts')} submitLabel={`${t('common.save')}…`} onSubmit={save}>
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

export const reviewDrafts = (skill: SkillDetail) => openDialog(() => <ReviewDialog skill={skill} />)

function DraftDialog({ skill }: Props) {
  const { id } = skill
  const [spending, setSpending] = useState(AS_IN_SETTINGS)
  const options = spendingOptions(spending)
  const shown = useSteadyQuery('tests.plan', { target: id, ...options, layer: 'draft' })
  const plan = options && shown.error === undefined ? shown.data : undefined

  const draft = async () => {
    const drafted = await perform(id, 'draft', 'tests.draft', { target: id, ...options })
    if (!drafted) return
    keepDrafted(skill, drafted)
    if (isWatching(id)) reviewDrafts(skill)
    else announce(id, t('tests.draftsWait'))
  }

  return (
    <Dialog
      title={t('tests.draft')}
      submitLabel={t('tests.draftSubmit')}
      canSubmit={plan !== undefined}
      onSubmit={() => void draft()}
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

export const askToDraft = (skill: SkillDetail) => openDialog(() => <DraftDialog skill={skill} />)
