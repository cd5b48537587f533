import { useState } from 'react'
import { Button } from '../components/Button.tsx'
import { Section } from '../components/layout.tsx'
import {
  updateSettings,
  useConnections,
  useOverview,
  useSkills,
  useTargets,
  useTools,
} from '../data/library.ts'
import { useScan } from '../data/scan.ts'
import { call } from '../data/call.ts'
import { downloadModel } from '../embeddings/download.ts'
import { DownloadStep } from '../embeddings/DownloadStep.tsx'
import { useAdopt } from '../library/skill-actions.ts'
import { TakeoverOffer } from '../takeover/TakeoverOffer.tsx'
import { t } from '../text/language.ts'
import { openTidy } from '../tidy/TidyDialog.tsx'
import { ConnectStep } from './ConnectStep.tsx'
import { WelcomePanel } from './WelcomePanel.tsx'

const leave = () => updateSettings({ onboarded: true })

async function finish(): Promise<void> {
  if ((await call('embeddings.status', {})).step === 'wanted') void downloadModel()
  await leave()
}

async function tidy(): Promise<void> {
  if (await openTidy()) await leave()
}

/** The figure that the plan for tidying starts from. */
function ListLength({ tool }: { tool: string }) {
  const target = useTargets().find((each) => each.tool === tool && each.project === null)
  return target && t('common.skills', { count: target.cost.skills })
}

/** First launch. It stands beside the library, so the ranking is the first thing seen. */
export function Welcome() {
  const { scanned, observed } = useOverview()
  const scanning = useScan(({ running }) => running) && !scanned
  const skills = useSkills()
  const tools = useTools().filter(({ installed }) => installed)
  const adopt = useAdopt()
  const adoptable = skills.filter(({ kind, project }) => kind === 'found' && project === null).length
  const connectable = useConnections().filter(({ installed }) => installed)
  const [adopted, setAdopted] = useState(false)

  const adoptAll = async () => {
    if (!(await adopt({}))) return
    if (connectable.length > 0) setAdopted(true)
    else await finish()
  }

  if (connectable.length > 0 && (adopted || (scanned && adoptable === 0)))
    return <ConnectStep connections={connectable} onDone={finish} />

  return (
    <WelcomePanel
      title={t('welcome.title')}
      hint={t('welcome.hint')}
      footer={
        <>
          {adoptable > 0 && (
            <>
              <p>{t('tidy.offer')}</p>
              <Button look="primary" disabled={scanning} onClick={tidy}>
                {t('tidy.open')}
              </Button>
              <p className="muted">{t('welcome.offer')}</p>
              <Button disabled={scanning} onClick={adoptAll}>
                {t('adopt.count', { count: adoptable })}
              </Button>
            </>
          )}
          <Button
            look={adoptable > 0 || scanning ? 'quiet' : 'primary'}
            onClick={adoptable > 0 ? leave : finish}
          >
            {adoptable > 0 ? t('welcome.later') : t('welcome.start')}
          </Button>
        </>
      }
    >
      <TakeoverOffer />
      <Section title={t('welcome.tools')}>
        {tools.length === 0 ? (
          <p className="muted">{t('welcome.noTools')}</p>
        ) : (
          <ul className="box divided">
            {tools.map(({ id, name }) => (
              <li key={id} className="row">
                <span className="grow">
                  <b>{name}</b>
                  <span className="hint">
                    {observed.some(({ tool }) => tool === id)
                      ? t('welcome.observed')
                      : t('welcome.unobserved')}
                  </span>
                </span>
                {!scanning && <ListLength tool={id} />}
              </li>
            ))}
          </ul>
        )}
      </Section>
      <DownloadStep />
    </WelcomePanel>
  )
}
