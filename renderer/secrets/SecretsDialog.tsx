import type { MouseEvent } from 'react'
import { placeText, type FalseAlarm, type SecretPlace } from '#shared/model/secrets.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Loaded, Path, Section } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'

const PAGE = 20

function HeldBack({ found }: { found: SecretPlace }) {
  const { skill: id, path, line, column, hint } = found
  const place = placeText(found)
  // The second half of a double click would land on the row that has moved up.
  const allow = ({ detail }: MouseEvent) =>
    detail <= 1 &&
    runChange('secrets.allow', { id, path, line: line ?? undefined, column: column ?? undefined })
  return (
    <div className="row setting">
      <Path path={place} />
      <span className="hint grow">{hint ? t('secrets.starts', { hint }) : t('secrets.wholeFile')}</span>
      <Button aria-label={t('secrets.allowAt', { place })} onClick={allow}>
        {t('secrets.allow')}
      </Button>
    </div>
  )
}

function Allowed({ id, place }: FalseAlarm) {
  return (
    <div className="row setting">
      <Path path={place} />
      <span className="grow" />
      <Button
        aria-label={t('secrets.revokeAt', { place })}
        onClick={() => runChange('secrets.revoke', { id })}
      >
        {t('secrets.revoke')}
      </Button>
    </div>
  )
}

/** With no `ids`, it covers the whole library. */
function SecretsDialog({ ids, onClose }: { ids?: string[]; onClose: () => void }) {
  return (
    <Dialog wide title={t('secrets.title')} onSubmit={onClose} onClose={onClose}>
      <Section title={t('secrets.heldBack')} hint={t('secrets.hint')}>
        <Loaded answer={useQuery('secrets.find', { ids })}>
          {(places) => (
            <div className="box divided">
              {places.length === 0 && <p className="padded muted">{t('secrets.noneFound')}</p>}
              <Paged items={places} size={PAGE}>
                {(found) => <HeldBack key={placeText(found)} found={found} />}
              </Paged>
            </div>
          )}
        </Loaded>
      </Section>
      <Section title={t('secrets.allowed')} hint={t('secrets.allowedHint')}>
        <Loaded answer={useQuery('secrets.allowed', {})}>
          {(alarms) => (
            <div className="box divided">
              {alarms.length === 0 && <p className="padded muted">{t('secrets.noneAllowed')}</p>}
              <Paged items={alarms} size={PAGE}>
                {(alarm) => <Allowed key={alarm.id} {...alarm} />}
              </Paged>
            </div>
          )}
        </Loaded>
      </Section>
    </Dialog>
  )
}

export function SecretsButton({ ids }: { ids?: string[] }) {
  return (
    <Button onClick={() => openDialog((close) => <SecretsDialog ids={ids} onClose={close} />)}>
      {t('secrets.review')}…
    </Button>
  )
}
