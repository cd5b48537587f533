import { MAX_CANARY } from '#shared/model/app.ts'
import { Section, Setting } from '../components/layout.tsx'
import { Switch } from '../components/Switch.tsx'
import { updateSettings, useOverview } from '../data/library.ts'
import { t } from '../text/language.ts'
import { TypedSetting } from './TypedSetting.tsx'

export function ImproveSettings() {
  const { settings } = useOverview()
  const { confidenceGate } = settings
  return (
    <Section title={t('improve.settings')} hint={t('improve.settingsHint')}>
      <div className="box divided">
        {(['firstPassScore', 'passScore'] as const).map((field) => (
          <TypedSetting
            key={field}
            title={t(`improve.${field}`)}
            hint={t(`improve.${field}Hint`)}
            className="top-count"
            type="number"
            min={1}
            max={100}
            saved={String(settings[field])}
            toChanges={(typed) => ({ [field]: Number(typed) })}
          />
        ))}
        <Setting title={t('improve.gate')} hint={t('improve.gateHint')}>
          <Switch
            on={confidenceGate}
            label={t('improve.gate')}
            onClick={() => updateSettings({ confidenceGate: !confidenceGate })}
          />
        </Setting>
        {(['canaryPercent', 'canaryHours'] as const).map((field) => (
          <TypedSetting
            key={field}
            title={t(`improve.${field}`)}
            hint={t(`improve.${field}Hint`)}
            className="top-count"
            type="number"
            min={1}
            max={MAX_CANARY[field]}
            saved={String(settings[field])}
            toChanges={(typed) => ({ [field]: Number(typed) })}
          />
        ))}
      </div>
    </Section>
  )
}
