import type { ChangeName, CommandInput } from '#shared/commands/index.ts'
import { warnsOfImpact } from '#shared/model/graph.ts'
import type { ChangeResult, Plan } from '#shared/model/plan.ts'
import { leadsOf } from '#shared/plan-leads.ts'
import { openDialog } from '../components/dialogs.ts'
import { showToast } from '../components/toasts.ts'
import { call } from '../data/call.ts'
import { refreshAll } from '../data/query.ts'
import { downloadModel } from '../embeddings/download.ts'
import { say, t } from '../text/language.ts'
import { reportFailures } from './failures.ts'
import { firstChoices, PlanDialog, type PlanOptions, type SendChange } from './PlanDialog.tsx'

/** The plan that was applied, or `null` if the person backed out. A refusal is thrown. */
type Outcome = Promise<Plan | null>

export interface PreviewOptions extends PlanOptions {
  /** A plan that changes no file, and needs no consent, is applied without asking. */
  onlyIfFilesChange?: boolean
}

function sender<Name extends ChangeName>(name: Name, input: CommandInput<Name>): SendChange {
  return (choices) => call<ChangeName>(name, { ...input, ...choices })
}

function askAbout(send: SendChange, first: ChangeResult, options: PlanOptions): Promise<ChangeResult | null> {
  return new Promise((resolve, reject) => {
    openDialog((close) => (
      <PlanDialog
        {...options}
        send={send}
        first={first}
        onDone={(result) => {
          close()
          resolve(result)
        }}
        onRefused={(error) => {
          close()
          reject(error)
        }}
      />
    ))
  })
}

/** Says that a change is done, and offers to undo it. `unseen` adds what its plan would have said. */
export async function announce(
  { status, plan, operation, download }: ChangeResult,
  unseen = false,
): Promise<void> {
  if (download) void downloadModel()
  await refreshAll()
  if (plan.failures.length === 0 || plan.changes.length > 0)
    showToast({
      text: status === 'applied' ? say(plan.summary) : t('plan.unchanged'),
      details: unseen ? [...leadsOf(plan.effects).warnings, ...plan.notices].map(say) : [],
      action:
        // An undo cannot itself be undone.
        operation === null || plan.summary.code === 'op.undo'
          ? undefined
          : { label: t('common.undo'), run: () => runChange('log.undo', { operation, withLater: true }) },
    })
  await reportFailures(plan.failures)
}

async function conclude(send: SendChange, first: ChangeResult, options: PlanOptions): Outcome {
  const settled = first.status === 'applied' || first.status === 'unchanged'
  const result = settled ? first : await askAbout(send, first, options)
  if (result) await announce(result, settled)
  return result && result.plan
}

/** Shows the plan first, and applies exactly that plan once a person agrees. */
export async function previewChange<Name extends ChangeName>(
  name: Name,
  input: CommandInput<Name>,
  { onlyIfFilesChange, ...options }: PreviewOptions = {},
): Outcome {
  const send = sender(name, input)
  const first = await send({ dryRun: true, ...firstChoices(options) })
  const { changes, diffs, digest } = first.plan
  const unasked = onlyIfFilesChange && first.status === 'preview' && changes.length + diffs.length === 0
  return conclude(send, unasked ? await send({ expectedPlan: digest }) : first, options)
}

/** Like `runChange`, but shows the plan first if the edit may break a skill that depends on this one. */
export async function saveChange<Name extends ChangeName>(name: Name, input: CommandInput<Name>): Outcome {
  const send = sender(name, input)
  const first = await send({ dryRun: true })
  return conclude(send, first.plan.notices.some(warnsOfImpact) ? first : await send({}), {})
}

/** For small edits: applies at once, and shows the plan only if it needs consent or meets a conflict. */
export async function runChange<Name extends ChangeName>(name: Name, input: CommandInput<Name>): Outcome {
  const send = sender(name, input)
  return conclude(send, await send({}), {})
}
