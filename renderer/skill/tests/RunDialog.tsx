import { FolderOpen } from 'lucide-react'
import { useState } from 'react'
import type { CommandInput } from '#shared/commands/index.ts'
import { isManaged, type SkillDetail } from '#shared/model/skill.ts'
import type { BehaviorRun } from '#shared/model/testing.ts'
import { Button } from '../../components/Button.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { Checkbox, Choice, Select, TextField } from '../../components/fields.tsx'
import { request } from '../../data/bridge.ts'
import { useOverview } from '../../data/library.ts'
import { useQuery } from '../../data/query.ts'
import { t } from '../../text/language.ts'
import { announce, perform, setActivity, type Layer } from './activity.ts'
import { AgentChoice } from './AgentChoice.tsx'
import { LimitFields, limitOptions, NO_LIMITS } from './Limits.tsx'
import { AS_IN_SETTINGS, SpendingFields, spendingOptions } from './Spending.tsx'
import { usePlan } from './use-plan.tsx'

const REPEATS = ['1', '2', '3', '5', '10', '20']
const NO_SKILL = ''
const AGENT_LIMITS = ['judge', 'cases', 'maxTurns', 'maxSeconds'] as const
const LIMITS = {
  trigger: ['threshold'],
  behavior: AGENT_LIMITS,
  benchmark: AGENT_LIMITS,
  all: [...AGENT_LIMITS, 'threshold'],
} as const

interface Props {
  skill: SkillDetail
  layer: Layer | 'all'
}

async function run(id: string, layer: Props['layer'], options: CommandInput<'tests.all'>): Promise<void> {
  setActivity(id, { report: undefined })
  const result = await perform(id, layer, `tests.${layer}`, options)
  if (!result) return
  if ('runs' in result) setActivity(id, { report: result })
  announce(id, t('tests.finished', { id, verdict: t(`tests.verdict.${result.verdict}`) }))
}

function Baseline({ id, value, onChange }: { id: string; value: string; onChange: (value: string) => void }) {
  const earlier = useQuery('history.list', { id }).data?.slice(0, -1).toReversed() ?? []
  return (
    <label className="field">
      <b className="caption">{t('tests.against')}</b>
      <Select
        label={t('tests.against')}
        value={value}
        options={[
          { value: NO_SKILL, label: t('tests.arm.without_skill') },
          ...earlier.map(({ iteration }) => ({
            value: String(iteration),
            label: t('tests.iteration', { iteration }),
          })),
        ]}
        onChange={onChange}
      />
    </label>
  )
}

function SavedRuns({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  const label = t('tests.savedFolder')
  const browse = async () => onChange((await request('chooseFolder', { title: label })) ?? value)
  return (
    <TextField
      label={label}
      value={value}
      onChange={onChange}
      action={
        <Button icon={FolderOpen} onClick={browse}>
          {t('source.chooseFolder')}
        </Button>
      }
    />
  )
}

function RunDialog({ skill, layer }: Props) {
  const { id, kind } = skill
  const { settings } = useOverview()
  const [spending, setSpending] = useState(AS_IN_SETTINGS)
  const [offline, setOffline] = useState(false)
  const [mode, setMode] = useState<BehaviorRun['mode']>('agent')
  const [agent, setAgent] = useState<string>()
  const [folder, setFolder] = useState('')
  const [against, setAgainst] = useState(NO_SKILL)
  const [repeats, setRepeats] = useState('3')
  const [limits, setLimits] = useState(NO_LIMITS)

  const behaves = layer !== 'trigger'
  const compares = layer === 'benchmark' || layer === 'all'
  const modes: BehaviorRun['mode'][] = compares ? ['agent', 'simulated'] : ['agent', 'simulated', 'saved']
  const spend = spendingOptions(spending)
  const options = {
    target: id,
    ...spend,
    ...limitOptions(limits),
    offline,
    agent: behaves && mode === 'agent' ? agent : undefined,
    simulated: mode === 'simulated',
    savedRuns: (mode === 'saved' && folder.trim()) || undefined,
    against: against === NO_SKILL ? undefined : Number(against),
    repeats: Number(repeats),
  }
  const complete = spend !== null && (mode !== 'saved' || options.savedRuns !== undefined)
  const { plan, agreed, hint, seen, view } = usePlan(skill, 'tests.plan', { ...options, layer }, complete)

  return (
    <Dialog
      wide
      title={t(`tests.run.${layer}`)}
      submitLabel={t('tests.run')}
      canSubmit={agreed}
      hint={hint}
      onSubmit={() => void run(id, layer, { ...options, seen })}
    >
      {behaves && (
        <Choice
          label={t('tests.mode')}
          value={mode}
          options={modes.map((value) => ({
            value,
            label: t(`tests.mode.${value}`),
            hint: t(`tests.modeHint.${value}`),
          }))}
          onChange={setMode}
        />
      )}
      {behaves && mode === 'agent' && <AgentChoice value={agent ?? plan?.agent} onChange={setAgent} />}
      {mode === 'saved' && <SavedRuns value={folder} onChange={setFolder} />}
      {compares && (
        <div className="columns">
          {isManaged(kind) && <Baseline id={id} value={against} onChange={setAgainst} />}
          <Choice
            label={t('tests.repeats')}
            value={repeats}
            options={REPEATS.map((value) => ({ value, label: value }))}
            onChange={setRepeats}
          />
        </div>
      )}
      <SpendingFields value={spending} onChange={setSpending} />
      {(layer === 'trigger' || layer === 'all') && (options.model ?? settings.testModel) && (
        <Checkbox
          label={t('tests.useOffline')}
          hint={t('tests.offlineHint')}
          checked={offline}
          onChange={setOffline}
        />
      )}
      <LimitFields names={LIMITS[layer]} value={limits} onChange={setLimits} />
      {view}
    </Dialog>
  )
}

export const askToRun = (skill: SkillDetail, layer: Props['layer']) =>
  openDialog(() => <RunDialog skill={skill} layer={layer} />)
