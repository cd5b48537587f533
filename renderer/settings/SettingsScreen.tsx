import './settings.css'
import { type Settings, MAX_TOP_COUNT } from '#shared/model/app.ts'
import { PreviewButton } from '../changes/PreviewButton.tsx'
import { Button } from '../components/Button.tsx'
import { Choice } from '../components/fields.tsx'
import { Badge, Path, ScreenHeader, Section, Setting } from '../components/layout.tsx'
import { revealFolder, revealLabel } from '../components/menu.ts'
import { Switch } from '../components/Switch.tsx'
import { attempt } from '../components/toasts.ts'
import { updateSettings, useNeedsReadPermission, useOverview } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { EmbeddingSettings } from '../embeddings/EmbeddingSettings.tsx'
import { SecretsButton } from '../secrets/SecretsDialog.tsx'
import { TakeoverOffer } from '../takeover/TakeoverOffer.tsx'
import { t } from '../text/language.ts'
import { AllowReadButton } from '../tools/AllowReadButton.tsx'
import { CommandLineSettings } from './CommandLineSettings.tsx'
import { ImproveSettings } from './ImproveSettings.tsx'
import { ModelSettings } from './ModelSettings.tsx'
import { StorageSettings } from './StorageSettings.tsx'
import { TypedSetting } from './TypedSetting.tsx'
import { WeightSettings } from './WeightSettings.tsx'

const THEMES: Settings['theme'][] = ['system', 'light', 'dark']

const update = (changes: Partial<Settings>) => void attempt(() => updateSettings(changes))

/** The nearest number that is allowed. An emptied field changes nothing. */
const topCountOf = (typed: string): Partial<Settings> =>
  typed ? { topCount: Math.min(Math.max(Math.round(Number(typed)), 0), MAX_TOP_COUNT) } : {}

function ReadPermission() {
  const tools = useQuery('tools.list', { withPermissions: true }).data
  const granted = tools?.every(({ lacksReadPermission }) => !lacksReadPermission)
  return (
    <Setting title={t('read.label')} hint={t('read.hint')}>
      {granted ? <Badge tone="good">{t('read.allowed')}</Badge> : <AllowReadButton />}
    </Setting>
  )
}

export function SettingsScreen() {
  const { settings, libraryRoot } = useOverview()
  const needsRead = useNeedsReadPermission()
  return (
    <>
      <ScreenHeader title={t('action.settings')} />
      <div className="scroll page stack loose">
        <TakeoverOffer />
        <Section title={t('settings.appearance')}>
          <div className="box padded columns">
            <Choice
              label={t('settings.language')}
              value={settings.language}
              options={[
                { value: 'system', label: t('theme.system') },
                { value: 'en', label: 'English' },
                { value: 'zh-CN', label: '简体中文' },
              ]}
              onChange={(language) => update({ language })}
            />
            <Choice
              label={t('settings.theme')}
              value={settings.theme}
              options={THEMES.map((value) => ({ value, label: t(`theme.${value}`) }))}
              onChange={(theme) => update({ theme })}
            />
          </div>
        </Section>
        <WeightSettings />
        <Section title={t('settings.agents')}>
          <div className="box divided">
            <TypedSetting
              title={t('settings.topCount')}
              hint={t('settings.topCountHint', { max: MAX_TOP_COUNT })}
              className="top-count"
              type="number"
              min={0}
              max={MAX_TOP_COUNT}
              saved={String(settings.topCount)}
              toChanges={topCountOf}
            />
            <Setting title={t('settings.readPrompts')} hint={t('settings.readPromptsHint')}>
              <Switch
                on={settings.readPrompts}
                label={t('settings.readPrompts')}
                onClick={() => updateSettings({ readPrompts: !settings.readPrompts })}
              />
            </Setting>
          </div>
        </Section>
        <EmbeddingSettings />
        <ModelSettings />
        <ImproveSettings />
        <Section title={t('secrets.title')}>
          <div className="box divided">
            <Setting title={t('secrets.heldBack')} hint={t('secrets.hint')}>
              <SecretsButton />
            </Setting>
          </div>
        </Section>
        <StorageSettings />
        <CommandLineSettings />
        <Section title={t('action.library')}>
          <div className="box divided">
            <Setting title={t('settings.location')} hint={t('settings.locationHint')}>
              <Path path={libraryRoot} />
              <Button onClick={() => revealFolder(libraryRoot)}>{revealLabel()}</Button>
            </Setting>
            {needsRead && <ReadPermission />}
            <Setting title={t('settings.leave')} hint={t('settings.ejectHint')}>
              <PreviewButton danger label={t('settings.eject')} command="skills.eject" input={{}} />
            </Setting>
          </div>
        </Section>
      </div>
    </>
  )
}
