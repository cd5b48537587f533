import { useState } from 'react'
import type { CommandInput } from '#shared/commands/index.ts'
import type { CheckResult } from '#shared/model/releases.ts'
import type { SkillDetail } from '#shared/model/skill.ts'
import { Notices } from '../changes/PlanParts.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Checkbox } from '../components/fields.tsx'
import { call } from '../data/call.ts'
import { useSteadyQuery } from '../data/query.ts'
import { AgentChoice } from '../skill/tests/AgentChoice.tsx'
import { AS_IN_SETTINGS, SpendingFields, spendingOptions } from '../skill/tests/Spending.tsx'
import { usePlan } from '../skill/tests/use-plan.tsx'
import { costText } from '../skill/tests/wording.ts'
import { say, t } from '../text/language.ts'
import { RegressionView } from './RegressionView.tsx'

interface Props {
  skill: SkillDetail
  before: CommandInput<'checks.run'>['before']
  onChecked?: (result: CheckResult) => void
}

export function CheckOutcome({ result: { compares, regression, cost } }: { result: CheckResult }) {
  return (
    <>
      <p className="hint">
        {say(compares)} {costText(cost)}
      </p>
      <RegressionView regression={regression} />
    </>
  )
}

function CheckDialog({ skill, before, onChecked }: Props) {
  const [spending, setSpending] = useState(AS_IN_SETTINGS)
  const [real, setReal] = useState(false)
  const [agent, setAgent] = useState<string>()
  const [result, setResult] = useState<CheckResult>()

  const spend = spendingOptions(spending)
  const options = { id: skill.id, before, ...spend, real, agent: real ? agent : undefined }
  const { plan, view, agreed, hint, seen } = usePlan(skill, 'checks.plan', options, spend !== null)
  const scope = useSteadyQuery('checks.plan', options).data

  const run = async () => {
    const checked = await call('checks.run', { ...options, seen })
    if (onChecked) return onChecked(checked)
    setResult(checked)
    return null
  }

  return (
    <Dialog
      wide
      title={t(`check.title.${before.kind}`)}
      submitLabel={result ? undefined : t('tests.run')}
      canSubmit={agreed && !result}
      hint={hint}
      onSubmit={run}
    >
      <Notices tone="warning" notices={scope?.impact ?? []} />
      {result ? (
        <CheckOutcome result={result} />
      ) : (
        <>
          {scope && <p>{say(scope.compares)}</p>}
          <SpendingFields value={spending} onChange={setSpending} />
          <Checkbox label={t('check.real')} hint={t('check.realHint')} checked={real} onChange={setReal} />
          {real && <AgentChoice value={agent ?? plan?.agent} onChange={setAgent} />}
          {view}
        </>
      )}
    </Dialog>
  )
}

/** The dialog shows the result itself, unless `onChecked` takes it. */
export async function askToCheck(
  id: string,
  before: Props['before'],
  onChecked?: Props['onChecked'],
): Promise<void> {
  const skill = await call('skills.show', { id })
  openDialog(() => <CheckDialog skill={skill} before={before} onChecked={onChecked} />)
}
