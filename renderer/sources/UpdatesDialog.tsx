import { CloudDownload } from 'lucide-react'
import { useState } from 'react'
import type { UpdateReport } from '#shared/model/sources.ts'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog, useCloseDialog } from '../components/dialogs.ts'
import { Badge, Section, SourceName } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { PagedBox } from '../components/Paged.tsx'
import { showToast } from '../components/toasts.ts'
import { call, explain } from '../data/call.ts'
import { useSkills } from '../data/library.ts'
import { refreshAll } from '../data/query.ts'
import { say, t } from '../text/language.ts'
import { install } from './install.ts'
import { hasUpdate, UPDATE_TONES, updateSkills } from './update.ts'

const ROWS_PER_PAGE = 50

function Sibling({ source, path, name, description }: UpdateReport['newSiblings'][number]) {
  const [added, setAdded] = useState(false)
  const [error, setError] = useState<unknown>()
  const add = () => {
    setError(undefined)
    return install({ source, skills: [path] }).then((plan) => setAdded(plan !== null), setError)
  }
  return (
    <div className="stack tight">
      <div className="row">
        <div className="grow">
          <p className="clip">
            <b>{name}</b> <span className="muted">{description}</span>
          </p>
          <SourceName url={source} />
        </div>
        {added ? (
          <Badge tone="good">{t('diff.added')}</Badge>
        ) : (
          <Button onClick={add}>{t('common.add')}…</Button>
        )}
      </div>
      {error !== undefined && <Notice tone="danger">{explain(error)}</Notice>}
    </div>
  )
}

/** `isEarlier` if the report is not from a check that has just run. */
function UpdatesDialog({ report, isEarlier }: { report: UpdateReport; isEarlier?: boolean }) {
  const { skills, newSiblings } = report
  const close = useCloseDialog()
  const notable = skills.filter(({ state }) => state !== 'current')
  const ids = notable.filter(({ state }) => hasUpdate(state)).map(({ id }) => id)
  const current = skills.length - notable.length
  return (
    <Dialog
      wide
      title={ids.length > 0 ? t('update.found', { count: ids.length }) : t('update.none')}
      submitLabel={ids.length > 0 ? `${t('update.all')}…` : undefined}
      onSubmit={() => updateSkills(ids)}
    >
      <PagedBox items={notable} size={ROWS_PER_PAGE}>
        {({ id, state, said }) => (
          <div key={id} className="row">
            <div className="grow">
              <b>{id}</b>
              {said && <p className="hint">{say(said)}</p>}
              {!said && state === 'conflict' && <p className="hint">{t('update.conflictHint')}</p>}
            </div>
            <Badge tone={UPDATE_TONES[state]}>{t(`updateState.${state}`)}</Badge>
          </div>
        )}
      </PagedBox>
      {isEarlier && (
        <div className="row">
          <p className="grow hint">{t('update.waitingHint')}</p>
          <Button onClick={() => checkForUpdates().then(close)}>{t('update.again')}</Button>
        </div>
      )}
      {current > 0 && <p className="muted">{t('update.current', { count: current })}</p>}
      {newSiblings.length > 0 && (
        <Section title={t('update.siblings')}>
          <PagedBox items={newSiblings} size={ROWS_PER_PAGE}>
            {(sibling) => <Sibling key={`${sibling.source} ${sibling.path}`} {...sibling} />}
          </PagedBox>
        </Section>
      )}
    </Dialog>
  )
}

/** Leads to the updates that are already known, as from the daily check, or else checks for some. */
export function UpdatesButton() {
  const skills = useSkills()
    .filter(({ update }) => hasUpdate(update))
    .flatMap(({ id, update }) => (update ? { id, state: update, said: null } : []))
  if (skills.length === 0)
    return (
      <Button icon={CloudDownload} onClick={() => checkForUpdates()}>
        {t('action.checkUpdates')}
      </Button>
    )
  return (
    <Button
      icon={CloudDownload}
      title={t('update.waitingHint')}
      onClick={() => openDialog(() => <UpdatesDialog report={{ skills, newSiblings: [] }} isEarlier />)}
    >
      {t('update.known', { count: skills.length })}
    </Button>
  )
}

/** Without `ids`, every skill that has a source. */
export async function checkForUpdates(ids?: string[]): Promise<void> {
  const report = await call('updates.check', { ids })
  await refreshAll()
  const { skills, newSiblings } = report
  if (newSiblings.length > 0 || skills.some(({ state }) => state !== 'current'))
    openDialog(() => <UpdatesDialog report={report} />)
  else
    showToast({
      text: skills.length > 0 ? t('update.current', { count: skills.length }) : t('update.noSources'),
    })
}
