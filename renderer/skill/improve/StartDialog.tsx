import { useState } from 'react'
import type { SkillDetail } from '#shared/model/skill.ts'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { Checkbox } from '../../components/fields.tsx'
import { t } from '../../text/language.ts'
import { AgentChoice } from '../tests/AgentChoice.tsx'
import { LimitFields, limitOptions, NO_LIMITS } from '../tests/Limits.tsx'
import { AS_IN_SETTINGS, SpendingFields, spendingOptions } from '../tests/Spending.tsx'
import { usePlan } from '../tests/use-plan.tsx'
import { optimize } from './activity.ts'

function StartDialog({ skill }: { skill: SkillDetail }) {
  const { id } = skill
  const [spending, setSpending] = useState(AS_IN_SETTINGS)
  const [real, setReal] = useState(false)
  const [agent, setAgent] = useState<string>()
  const [limits, setLimits] = useState(NO_LIMITS)
  const spend = spendingOptions(spending)
  const options = { id, ...spend, judge: limitOptions(limits).judge, real, agent: real ? agent : undefined }
  const { plan, agreed, seen, view } = usePlan(skill, 'optimize.plan', options, spend !== null)
  return (
    <Dialog
      wide
      title={t('improve.startTitle', { id })}
      submitLabel={t('improve.start')}
      canSubmit={agreed}
      onSubmit={() => void optimize(id, 'optimize.start', { ...options, seen })}
    >
      <p>{t('improve.startHint')}</p>
      <SpendingFields value={spending} onChange={setSpending} />
      <Checkbox label={t('improve.real')} hint={t('improve.realHint')} checked={real} onChange={setReal} />
      {real && <AgentChoice value={agent ?? plan?.agent} onChange={setAgent} />}
      <LimitFields names={['judge']} value={limits} onChange={setLimits} />
      {view}
    </Dialog>
  )
}

export const askToOptimize = (skill: SkillDetail) => openDialog(() => <StartDialog skill={skill} />)
