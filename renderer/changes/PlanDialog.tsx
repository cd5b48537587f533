import './plan.css'
import { useMemo, useRef, useState } from 'react'
import type { ChangeOptions } from '#shared/commands/declare.ts'
import type { Message, MessageCode } from '#shared/messages.ts'
import { warnsOfImpact } from '#shared/model/graph.ts'
import type { ChangeResult, Conflict, Resolution } from '#shared/model/plan.ts'
import { leadsOf } from '#shared/plan-leads.ts'
import { Dialog } from '../components/Dialog.tsx'
import { Diffs } from '../components/Diff.tsx'
import { Checkbox, TextField } from '../components/fields.tsx'
import { CallError } from '../data/call.ts'
import { DownloadStep } from '../embeddings/DownloadStep.tsx'
import { say, t } from '../text/language.ts'
import { Conflicts } from './Conflicts.tsx'
import { Looks } from './Looks.tsx'
import { ChangeList, Effects, Notices } from './PlanParts.tsx'

/** A skill that will arrive incomplete. */
const LACKS = new Set<MessageCode>([
  'notice.willBeMissing',
  'notice.notFetched',
  'notice.whyNotFetched',
  'notice.siblingLeft',
])
const isWarning = (notice: Message): boolean => warnsOfImpact(notice) || LACKS.has(notice.code)

/** Inputs that a person may alter while looking at the plan. */
interface Choices {
  resolutions?: Record<string, Resolution>
  allowRead?: boolean
  only?: boolean
}

export type SendChange = (choices: ChangeOptions & Choices) => Promise<ChangeResult>

export interface PlanOptions {
  submitLabel?: string
  danger?: boolean
  reason?: 'required' | 'optional'
  /** Offers Claude Code's read permission, ticked. */
  offerRead?: boolean
  /** Offers to take the skills that are not in the preset off the tool's list, ticked. */
  offerOnly?: boolean
}

export const firstChoices = ({ offerRead, offerOnly }: PlanOptions): Choices => ({
  ...(offerRead && { allowRead: true }),
  ...(offerOnly && { only: true }),
})

const hidesOthers = ({ code }: Message) => code === 'notice.othersTypedOnly' || code === 'notice.othersOff'

interface Props extends PlanOptions {
  send: SendChange
  first: ChangeResult
  onDone: (result: ChangeResult | null) => void
  /** Passes on a refusal that the screen behind can resolve, as with a merge. */
  onRefused: (error: unknown) => void
}

export function PlanDialog({
  send,
  first,
  submitLabel,
  danger,
  reason: asksReason,
  offerRead,
  offerOnly,
  onDone,
  onRefused,
}: Props) {
  const [{ plan, status }, setResult] = useState(first)
  const [choices, setChoices] = useState<Choices>(firstChoices({ offerRead, offerOnly }))
  const [plannedFor, setPlannedFor] = useState(choices)
  const latest = useRef(choices)
  // A resolved conflict leaves the plan, but its choice must stay on screen to be changed.
  const [conflicts, setConflicts] = useState<Conflict[]>(plan.conflicts)
  const [reason, setReason] = useState('')

  const leads = useMemo(() => leadsOf(plan.effects), [plan])

  const show = (result: ChangeResult) => {
    setResult(result)
    setConflicts((known) => [
      ...new Map([...known, ...result.plan.conflicts].map((conflict) => [conflict.path, conflict])).values(),
    ])
  }

  const replan = async (next: Choices) => {
    latest.current = next
    setChoices(next)
    const result = await send({ ...next, dryRun: true })
    if (latest.current !== next) return
    show(result)
    setPlannedFor(next)
  }
  const choose = (changed: Choices) => void replan({ ...choices, ...changed }).catch(onRefused)

  const apply = async () => {
    try {
      const result = await send({
        ...choices,
        confirm: true,
        expectedPlan: plan.digest,
        reason: reason.trim() || undefined,
      })
      if (result.status === 'applied' || result.status === 'unchanged') onDone(result)
      else show(result)
    } catch (error) {
      if (!(error instanceof CallError)) throw error
      if (error.failure.said.code === 'error.planChanged') await replan(choices)
      if (!error.failure.details) throw error
      onRefused(error)
    }
    return null
  }

  return (
    <Dialog
      wide
      title={say(plan.summary)}
      submitLabel={submitLabel ?? t('common.confirm')}
      danger={danger}
      canSubmit={
        status !== 'blocked' && plannedFor === choices && (asksReason !== 'required' || reason.trim() !== '')
      }
      onSubmit={apply}
      onClose={() => onDone(null)}
    >
      <Notices tone="danger" notices={plan.failures} />
      <Notices tone="warning" notices={leads.warnings} />
      {leads.others.length > 0 && (
        <div>
          {leads.others.map((lead, index) => (
            <p key={index}>{say(lead)}</p>
          ))}
        </div>
      )}
      <Notices tone="warning" notices={plan.consents} />
      <Notices tone="warning" notices={plan.notices.filter(isWarning)} />
      {conflicts.length > 0 && (
        <Conflicts
          conflicts={conflicts}
          chosen={choices.resolutions ?? {}}
          onChoose={(resolutions) => choose({ resolutions })}
        />
      )}
      <Looks looks={plan.looks} />
      <Effects effects={plan.effects} />
      <Notices notices={plan.notices.filter((notice) => !isWarning(notice))} />
      <Diffs diffs={plan.diffs} />
      {plan.changes.length > plan.diffs.length && <ChangeList changes={plan.changes} />}
      <div className="plan-choices stack">
        {offerRead && (
          <Checkbox
            label={t('read.label')}
            hint={t('read.hint')}
            checked={choices.allowRead === true}
            onChange={(allowRead) => choose({ allowRead })}
          />
        )}
        {first.plan.notices.some(hidesOthers) && (
          <Checkbox
            label={t('apply.only')}
            hint={t('apply.onlyHint')}
            checked={choices.only === true}
            onChange={(only) => choose({ only })}
          />
        )}
        {first.download && <DownloadStep />}
        {asksReason && (
          <TextField
            label={asksReason === 'required' ? t('plan.reason') : t('plan.reasonOptional')}
            placeholder={t('plan.reasonHint')}
            value={reason}
            onChange={setReason}
          />
        )}
      </div>
    </Dialog>
  )
}
