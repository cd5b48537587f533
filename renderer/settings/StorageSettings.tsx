import { message } from '#shared/messages.ts'
import { Button } from '../components/Button.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Loaded, Section, Setting } from '../components/layout.tsx'
import { call } from '../data/call.ts'
import { refresh, useQuery } from '../data/query.ts'
import { formatMoment, formatSize } from '../text/format.ts'
import { say, t } from '../text/language.ts'
import { CleanUpDialog } from './CleanUpDialog.tsx'

const backUp = () => call('storage.backUp', {}).then(() => refresh('storage.usage', {}))

export function StorageSettings() {
  return (
    <Section
      title={t('storage.title')}
      hint={t('storage.hint')}
      actions={<Button onClick={() => openDialog(() => <CleanUpDialog />)}>{t('storage.cleanUp')}…</Button>}
    >
      <Loaded answer={useQuery('storage.usage', {})}>
        {({ parts, bytes: total, lastBackup }) => (
          <div className="box divided">
            {parts
              .filter(({ part, bytes }) => bytes > 0 || (part !== 'damaged' && part !== 'model'))
              .map(({ part, bytes }) => (
                <div key={part} className="row storage-part">
                  <b>{t(`storage.part.${part}`)}</b>
                  <span className="hint grow">{say(message(`storage.about.${part}`))}</span>
                  <span>{formatSize(bytes)}</span>
                </div>
              ))}
            <div className="row storage-part">
              <b className="grow">{t('storage.total')}</b>
              <strong>{formatSize(total)}</strong>
            </div>
            <Setting
              title={t('storage.lastBackup')}
              hint={lastBackup ? formatMoment(lastBackup) : t('storage.noBackup')}
            >
              <Button onClick={backUp}>{t('storage.backUp')}</Button>
            </Setting>
          </div>
        )}
      </Loaded>
    </Section>
  )
}
