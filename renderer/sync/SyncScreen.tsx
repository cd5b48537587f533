import { ArrowDownUp } from 'lucide-react'
import type { SyncStatus } from '#shared/model/sources.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { EmptyState, Loaded, ScreenHeader, Section, Setting } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { Switch } from '../components/Switch.tsx'
import { VirtualList } from '../components/VirtualList.tsx'
import { updateSettings, useOverview } from '../data/library.ts'
import { showScreen } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { formatList, formatMoment, sourceName } from '../text/format.ts'
import { SecretsButton } from '../secrets/SecretsDialog.tsx'
import { say, t } from '../text/language.ts'
import { openSharing, runSync, scopeOf, sharedPresets } from './SharingDialog.tsx'

function Status({ status, remote }: { status: SyncStatus; remote: string }) {
  const { lastSync, unpushed, waiting, follow, followed } = status
  const other = follow === 'releases' ? 'working' : 'releases'
  const exceptions = followed.flatMap(({ id, what }) => (what === other ? id : []))
  const scope = status.unchosen ? 'pushed' : scopeOf(status)
  const { autoSync } = useOverview().settings
  const stop = t('sync.stop')
  return (
    <div className="scroll page stack loose">
      {status.trouble && (
        <Notice tone="warning">
          {t('sync.autoTrouble')} {say(status.trouble)}
        </Notice>
      )}
      {waiting > 0 && (
        <Notice
          tone="warning"
          action={<Button onClick={() => showScreen('review')}>{t('review.open')}</Button>}
        >
          {t('sync.waiting', { count: waiting })}
        </Notice>
      )}
      {status.unchosen && (
        <Notice
          tone="warning"
          action={<Button onClick={() => openSharing(status)}>{t('sync.choose')}…</Button>}
        >
          {t('sync.chooseAgain')}
        </Notice>
      )}
      <div className="box divided">
        <Setting
          title={sourceName(remote)}
          hint={lastSync === null ? t('sync.never') : t('sync.last', { when: formatMoment(lastSync) })}
        >
          <Button look="primary" icon={ArrowDownUp} onClick={() => runSync()}>
            {t('sync.now')}
          </Button>
        </Setting>
        <Setting
          title={t('sync.sharing', {
            what: scope === 'presets' ? formatList(sharedPresets(status)) : t(`share.${scope}`),
          })}
          hint={t(`shareHint.${scope}`)}
        >
          <Button onClick={() => openSharing(status)}>{t('common.edit')}…</Button>
        </Setting>
        <Setting
          title={t('sync.following', { what: t(`follow.${follow}`) })}
          hint={t(`followHint.${follow}`)}
        >
          <Button onClick={() => runSync({ follow: { what: other } })}>{t(`sync.switchTo.${other}`)}…</Button>
        </Setting>
        <Setting title={t('sync.auto')} hint={t('sync.autoHint')}>
          <Switch
            on={autoSync}
            label={t('sync.auto')}
            onClick={() => updateSettings({ autoSync: !autoSync })}
          />
        </Setting>
        <Setting title={stop} hint={t('sync.stopHint')}>
          <Button onClick={() => previewChange('sync.stop', {}, { submitLabel: stop })}>
            {t('common.stop')}…
          </Button>
        </Setting>
      </div>
      {exceptions.length > 0 && (
        <Section title={t(`sync.exceptions.${other}`)} hint={t('sync.followExceptionsHint')}>
          <VirtualList label={t(`sync.exceptions.${other}`)} items={exceptions} rows={5}>
            {(id) => <SkillLink id={id} />}
          </VirtualList>
        </Section>
      )}
      <Section title={t('sync.unpushed')} hint={t('sync.travels')} actions={<SecretsButton />}>
        {unpushed.length === 0 ? (
          <p className="box padded muted">{t('sync.nothingToSend')}</p>
        ) : (
          <VirtualList label={t('sync.unpushed')} items={unpushed} rows={10}>
            {(id) => <SkillLink id={id} />}
          </VirtualList>
        )}
      </Section>
    </div>
  )
}

export function SyncScreen() {
  return (
    <>
      <ScreenHeader title={t('action.sync')} hint={t('sync.hint')} />
      <Loaded answer={useQuery('sync.status', {})}>
        {(status) =>
          status.remote ? (
            <Status status={status} remote={status.remote} />
          ) : (
            <EmptyState
              icon={ArrowDownUp}
              title={t('sync.empty')}
              hint={t('sync.travels')}
              actions={
                <Button look="primary" onClick={() => openSharing(status)}>
                  {t('sync.setUp')}…
                </Button>
              }
            />
          )
        }
      </Loaded>
    </>
  )
}
