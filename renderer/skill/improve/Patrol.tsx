import { useState } from 'react'
import type { Patrol } from '#shared/model/optimize.ts'
import { previewChange, runChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { TextField } from '../../components/fields.tsx'
import { Loaded, Section } from '../../components/layout.tsx'
import { useOverview, useToolName } from '../../data/library.ts'
import { useQuery } from '../../data/query.ts'
import { dotted, formatDollars, formatMoment } from '../../text/format.ts'
import { say, t } from '../../text/language.ts'
import { AgentChoice } from '../tests/AgentChoice.tsx'
import { VerdictBadge } from '../tests/parts.tsx'
import { AS_IN_SETTINGS, CapField, spendingOptions } from '../tests/Spending.tsx'

function PatrolDialog({ id, patrol }: { id: string; patrol?: Patrol }) {
  const { maxCostUsd: usualCap } = useOverview().settings
  const [days, setDays] = useState(String(patrol?.everyDays ?? 7))
  const [agent, setAgent] = useState(patrol?.agent)
  const usualAgent = useQuery('tests.plan', { target: id, layer: 'behavior' }).data?.agent
  const [cap, setCap] = useState(String(patrol?.maxCostUsd ?? ''))
  const spend = spendingOptions({ ...AS_IN_SETTINGS, cap })
  const input = { id, everyDays: Number(days), agent, maxCostUsd: spend?.maxCostUsd ?? usualCap }
  return (
    <Dialog
      title={t('patrol.title')}
      submitLabel={t('common.continue')}
      canSubmit={spend !== null && /^\d+$/.test(days.trim())}
      onSubmit={() => previewChange('patrols.set', input, { submitLabel: t('common.save') })}
    >
      <p>{t('patrol.dialogHint')}</p>
      <div className="columns">
        <TextField label={t('patrol.days')} value={days} onChange={setDays} />
        <CapField value={cap} onChange={setCap} />
      </div>
      <AgentChoice value={agent ?? usualAgent} onChange={setAgent} />
    </Dialog>
  )
}

function Schedule({ patrol: { skill, everyDays, agent, maxCostUsd, dueAt, last } }: { patrol: Patrol }) {
  const toolName = useToolName()
  return (
    <div className="box divided">
      <div className="row">
        <div className="grow">
          <b>{t('patrol.every', { count: everyDays })}</b>
          <span className="hint">
            {dotted(
              toolName(agent),
              t('patrol.cap', { usd: formatDollars(maxCostUsd) }),
              t('patrol.due', { when: formatMoment(dueAt) }),
            )}
          </span>
        </div>
        <Button onClick={() => runChange('patrols.set', { id: skill, everyDays: null })}>
          {t('patrol.end')}
        </Button>
      </div>
      {last && (
        <div className="row">
          <VerdictBadge verdict={last.verdict} />
          <div className="grow">
            {say(last.said)}
            <span className="hint">{formatMoment(last.at)}</span>
          </div>
        </div>
      )}
    </div>
  )
}

export function PatrolSection({ id }: { id: string }) {
  const patrols = useQuery('patrols.list', {})
  const patrol = patrols.data?.find(({ skill }) => skill === id)
  const edit = () => openDialog(() => <PatrolDialog id={id} patrol={patrol} />)
  return (
    <Section
      title={t('patrol.title')}
      hint={t('patrol.hint')}
      actions={<Button onClick={edit}>{patrol ? t('common.edit') : t('patrol.schedule')}…</Button>}
    >
      <Loaded answer={patrols}>{() => patrol && <Schedule patrol={patrol} />}</Loaded>
    </Section>
  )
}
