import { useState } from 'react'
import type { SkillDetail } from '#shared/model/skill.ts'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { Checkbox } from '../../components/fields.tsx'
import { useSteadyQuery } from '../../data/query.ts'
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
  const [pastPrompts, setPastPrompts] = useState<string>()
  const spend = spendingOptions(spending)
  const options = {
    id,
    ...spend,
    judge: limitOptions(limits).judge,
    real,
    agent: real ? agent : undefined,
    pastPrompts,
  }
  const missed = useSteadyQuery('optimize.plan', options).data?.pastPrompts
  // If the missed prompts change while the dialog is open, the box is unticked and none is sent.
  const isAgreed = pastPrompts !== undefined && pastPrompts === missed?.digest
  const { plan, agreed, hint, seen, view } = usePlan(skill, 'optimize.plan', options, spend !== null)
  return (
    <Dialog
      wide
      title={t('improve.startTitle', { id })}
      submitLabel={t('improve.start')}
      canSubmit={agreed}
      hint={hint}
      onSubmit={() =>
        void optimize(id, 'optimize.start', {
          ...options,
          seen,
          pastPrompts: isAgreed ? pastPrompts : undefined,
        })
      }
    >
      <p>{t('improve.startHint')}</p>
      <SpendingFields value={spending} onChange={setSpending} />
      <Checkbox label={t('improve.real')} hint={t('improve.realHint')} checked={real} onChange={setReal} />
      {real && <AgentChoice value={agent ?? plan?.agent} onChange={setAgent} />}
      {missed && (
        <Checkbox
          label={t('improve.pastPrompts', { count: missed.count })}
          checked={isAgreed}
          onChange={(on) => setPastPrompts(on ? missed.digest : undefined)}
        />
      )}
      <LimitFields names={['judge']} value={limits} onChange={setLimits} />
      {view}
    </Dialog>
  )
}

export const askToOptimize = (skill: SkillDetail) => openDialog(() => <StartDialog skill={skill} />)
