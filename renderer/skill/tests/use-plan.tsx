import { useState } from 'react'
import type { CommandInput } from '#shared/commands/index.ts'
import type { SkillDetail } from '#shared/model/skill.ts'
import { Checkbox } from '../../components/fields.tsx'
import { Notice } from '../../components/Notice.tsx'
import { explain } from '../../data/call.ts'
import { useQuery, useSteadyQuery } from '../../data/query.ts'
import { t } from '../../text/language.ts'
import { PlanView, UnseenCases } from './PlanView.tsx'

type PlanName = 'checks.plan' | 'tests.plan' | 'optimize.plan' | 'lessons.plan'

/** What a run would spend. `agreed` holds once all of it is on screen, and a third party's cases are ticked as read. */
export function usePlan<Name extends PlanName>(
  skill: SkillDetail,
  name: Name,
  input: CommandInput<Name>,
  complete: boolean,
) {
  const [seen, setSeen] = useState<string>()
  const shown = useSteadyQuery<PlanName>(name, input)
  // A run waits for the plan of these very options, though the one before stays on screen.
  const current = useQuery<PlanName>(name, input) === shown
  const plan = complete && shown.error === undefined ? shown.data : undefined
  const unseen = plan?.unseen
  return {
    plan,
    seen,
    agreed: current && plan !== undefined && (!unseen || unseen.digest === seen),
    hint: unseen && unseen.digest !== seen ? t('tests.agreeFirst') : undefined,
    view: (
      <>
        {complete && shown.error !== undefined && <Notice tone="danger">{explain(shown.error)}</Notice>}
        {plan && <PlanView plan={plan} />}
        {unseen && (
          <>
            <UnseenCases skill={skill} unseen={unseen} />
            <Checkbox
              label={unseen.code.length > 0 ? t('tests.seenWithCode') : t('tests.seen')}
              checked={unseen.digest === seen}
              onChange={(on) => setSeen(on ? unseen.digest : undefined)}
            />
          </>
        )}
      </>
    ),
  }
}
