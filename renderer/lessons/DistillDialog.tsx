import { useState } from 'react'
import type { SkillDetail } from '#shared/model/skill.ts'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Checkbox } from '../components/fields.tsx'
import { useOverview } from '../data/library.ts'
import { AS_IN_SETTINGS, SpendingFields, spendingOptions } from '../skill/tests/Spending.tsx'
import { usePlan } from '../skill/tests/use-plan.tsx'
import { t } from '../text/language.ts'
import { distilling, keepDistilled } from './distilled.ts'

function DistillDialog({ skill }: { skill: SkillDetail }) {
  const { id } = skill
  const { testModel } = useOverview().settings
  const [spending, setSpending] = useState(AS_IN_SETTINGS)
  const [offline, setOffline] = useState(false)
  const spend = spendingOptions(spending)
  const options = { id, ...spend, offline }
  const { plan, agreed, view } = usePlan(skill, 'lessons.plan', options, spend !== null)

  const distill = async () => {
    const distilled = await distilling.perform(id, 'distill', 'lessons.distill', options)
    if (!distilled) return
    keepDistilled(skill, distilled)
    distilling.announce(id, t('distill.wait'))
  }

  return (
    <Dialog
      title={t('distill.title')}
      submitLabel={t('distill.submit')}
      canSubmit={agreed}
      onSubmit={() => void distill()}
    >
      <p>{t('distill.hint')}</p>
      <SpendingFields value={spending} onChange={setSpending} />
      {(spend?.model ?? testModel) && (
        <Checkbox label={t('distill.offline')} checked={offline} onChange={setOffline} />
      )}
      {plan && <p>{plan.model ? t('distill.sent', { model: plan.model }) : t('distill.free')}</p>}
      {plan?.model !== null && view}
    </Dialog>
  )
}

export const askToDistill = (skill: SkillDetail) => openDialog(() => <DistillDialog skill={skill} />)
