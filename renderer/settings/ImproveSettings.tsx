import { MAX_CANARY } from '#shared/model/app.ts'
import { Section, Setting } from '../components/layout.tsx'
import { Switch } from '../components/Switch.tsx'
import { updateSettings, useOverview } from '../data/library.ts'
import { t } from '../text/language.ts'
import { TypedSetting } from './TypedSetting.tsx'

type Field = 'firstPassScore' | 'passScore' | 'canaryPercent' | 'canaryHours'

function NumberSetting({ field, max }: { field: Field; max: number }) {
  const { settings } = useOverview()
  return (
    <TypedSetting
      title={t(`improve.${field}`)}
      hint={t(`improve.${field}Hint`)}
      rule={t('settings.rule.whole', { max })}
      className="top-count"
      type="number"
      min={1}
      max={max}
      saved={String(settings[field])}
      toChanges={(typed) => ({ [field]: Number(typed) })}
    />
  )
}

export function ImproveSettings() {
  const { confidenceGate } = useOverview().settings
  return (
    <Section title={t('improve.settings')} hint={t('improve.settingsHint')}>
      <div className="box divided">
        <NumberSetting field="firstPassScore" max={100} />
        <NumberSetting field="passScore" max={100} />
        <Setting title={t('improve.gate')} hint={t('improve.gateHint')}>
          <Switch
            on={confidenceGate}
            label={t('improve.gate')}
            onClick={() => updateSettings({ confidenceGate: !confidenceGate })}
          />
        </Setting>
        <NumberSetting field="canaryPercent" max={MAX_CANARY.canaryPercent} />
        <NumberSetting field="canaryHours" max={MAX_CANARY.canaryHours} />
      </div>
    </Section>
  )
}
