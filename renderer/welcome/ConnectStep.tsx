import type { Connection } from '#shared/model/agents.ts'
import { Button } from '../components/Button.tsx'
import { ConnectionRow } from '../connections/ConnectionRow.tsx'
import { DownloadStep } from '../embeddings/DownloadStep.tsx'
import { TakeoverOffer } from '../takeover/TakeoverOffer.tsx'
import { t } from '../text/language.ts'
import { WelcomePanel } from './WelcomePanel.tsx'

export function ConnectStep({ connections, onDone }: { connections: Connection[]; onDone: () => unknown }) {
  return (
    <WelcomePanel
      title={t('welcome.connect')}
      hint={t('connect.hint')}
      footer={
        <>
          <p className="muted">{t('welcome.connectLater')}</p>
          <Button look="primary" onClick={onDone}>
            {t('welcome.start')}
          </Button>
        </>
      }
    >
      <TakeoverOffer />
      <ul className="box divided">
        {connections.map((connection) => (
          <ConnectionRow key={connection.tool} connection={connection} />
        ))}
      </ul>
      <DownloadStep />
    </WelcomePanel>
  )
}
