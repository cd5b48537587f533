import { TEST_AGENTS } from '#shared/model/testing.ts'
import { Select, Suggestions } from '../components/fields.tsx'
import { Section, Setting } from '../components/layout.tsx'
import { attempt } from '../components/toasts.ts'
import { updateSettings, useOverview, useToolName } from '../data/library.ts'
import { t } from '../text/language.ts'
import { ModelKeys } from './ModelKeys.tsx'
import { TypedSetting } from './TypedSetting.tsx'

const SUGGESTED = [
  'claude',
  'codex',
  'claude-haiku-4-5',
  'claude-sonnet-5-5',
  'gpt-5.4-mini',
  'deepseek-flash',
]

export function ModelSettings() {
  const { settings } = useOverview()
  const toolName = useToolName()
  return (
    <Section title={t('models.title')} hint={t('models.hint')}>
      <Suggestions id="model-names" values={SUGGESTED} />
      <div className="box divided">
        {(['testModel', 'judgeModel'] as const).map((field) => (
          <TypedSetting
            key={field}
            title={t(`models.${field}`)}
            hint={t(`models.${field}Hint`)}
            placeholder={t(`models.${field}None`)}
            rule={t('settings.rule.model')}
            list="model-names"
            saved={settings[field] ?? ''}
            toChanges={(typed) => ({ [field]: typed || null })}
          />
        ))}
        <Setting title={t('models.agent')} hint={t('models.agentHint')}>
          <Select
            className="model-input"
            label={t('models.agent')}
            value={settings.testAgent}
            options={TEST_AGENTS.map((value) => ({ value, label: toolName(value) }))}
            onChange={(testAgent) => void attempt(() => updateSettings({ testAgent }))}
          />
        </Setting>
        <TypedSetting
          title={t('models.cap')}
          hint={t('models.capHint')}
          rule={t('settings.rule.positive')}
          type="number"
          min={0}
          step="any"
          saved={String(settings.maxCostUsd)}
          toChanges={(typed) => ({ maxCostUsd: Number(typed) })}
        />
      </div>
      <ModelKeys />
    </Section>
  )
}
