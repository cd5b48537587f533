import './settings.css'
import type { Settings } from '#shared/model/app.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Choice } from '../components/fields.tsx'
import { Badge, Path, ScreenHeader, Section, Setting } from '../components/layout.tsx'
import { revealFolder } from '../components/menu.ts'
import { attempt } from '../components/toasts.ts'
import { updateSettings, useNeedsReadPermission, useOverview } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { SecretsButton } from '../secrets/SecretsDialog.tsx'
import { TakeoverOffer } from '../takeover/TakeoverOffer.tsx'
import { t } from '../text/language.ts'
import { AllowReadButton } from '../tools/AllowReadButton.tsx'
import { CommandLineSettings } from './CommandLineSettings.tsx'
import { ImproveSettings } from './ImproveSettings.tsx'
import { ModelSettings } from './ModelSettings.tsx'
import { StorageSettings } from './StorageSettings.tsx'
import { TopCount } from './TopCount.tsx'
import { WeightSettings } from './WeightSettings.tsx'
import { MAX_TOP_COUNT } from '#shared/model/app.ts'

const THEMES: Settings['theme'][] = ['system', 'light', 'dark']

const update = (changes: Partial<Settings>) => void attempt(() => updateSettings(changes))

function ReadPermission() {
  const granted = useQuery('tools.allowRead', { dryRun: true }).data?.status === 'unchanged'
  return (
    <Setting title={t('read.label')} hint={t('read.hint')}>
      {granted ? <Badge tone="good">{t('read.allowed')}</Badge> : <AllowReadButton />}
    </Setting>
  )
}

export function SettingsScreen() {
  const { settings, libraryRoot } = useOverview()
  const needsRead = useNeedsReadPermission()
  const eject = t('settings.eject')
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
            <Setting title={t('settings.topCount')} hint={t('settings.topCountHint', { max: MAX_TOP_COUNT })}>
              <TopCount />
            </Setting>
          </div>
        </Section>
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
              <Button onClick={() => revealFolder(libraryRoot)}>{t('common.reveal')}</Button>
            </Setting>
            {needsRead && <ReadPermission />}
            <Setting title={t('settings.leave')} hint={t('settings.ejectHint')}>
              <Button onClick={() => previewChange('skills.eject', {}, { submitLabel: eject, danger: true })}>
                {eject}…
              </Button>
            </Setting>
          </div>
        </Section>
      </div>
    </>
  )
}
