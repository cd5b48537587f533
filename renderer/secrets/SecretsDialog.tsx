import type { MouseEvent } from 'react'
import { placeText, type FalseAlarm, type SecretPlace } from '#shared/model/secrets.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Loaded, Path, Section } from '../components/layout.tsx'
import { PagedBox } from '../components/Paged.tsx'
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

/** Without `ids`, it covers the whole library. */
function SecretsDialog({ ids }: { ids?: string[] }) {
  return (
    <Dialog wide title={t('secrets.title')}>
      <Section title={t('secrets.heldBack')} hint={t('secrets.hint')}>
        <Loaded answer={useQuery('secrets.find', { ids })}>
          {(places) => (
            <PagedBox empty={t('secrets.noneFound')} items={places} size={PAGE}>
              {(found) => <HeldBack key={placeText(found)} found={found} />}
            </PagedBox>
          )}
        </Loaded>
      </Section>
      <Section title={t('secrets.allowed')} hint={t('secrets.allowedHint')}>
        <Loaded answer={useQuery('secrets.allowed', {})}>
          {(alarms) => (
            <PagedBox empty={t('secrets.noneAllowed')} items={alarms} size={PAGE}>
              {(alarm) => <Allowed key={alarm.id} {...alarm} />}
            </PagedBox>
          )}
        </Loaded>
      </Section>
    </Dialog>
  )
}

export function SecretsButton({ ids }: { ids?: string[] }) {
  return <Button onClick={() => openDialog(() => <SecretsDialog ids={ids} />)}>{t('secrets.review')}…</Button>
}
