import './connections.css'
import { Wrench } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Connection } from '#shared/model/agents.ts'
import { previewChange } from '../changes/change.tsx'
import { Notices } from '../changes/PlanParts.tsx'
import { Button } from '../components/Button.tsx'
import { Badge, type Tone } from '../components/layout.tsx'
import { Switch } from '../components/Switch.tsx'
import { t } from '../text/language.ts'

const TONES: Record<Connection['state'], Tone | undefined> = {
  off: undefined,
  connected: 'good',
  broken: 'danger',
  untrusted: 'warning',
}

interface Props {
  connection: Connection
  actions?: ReactNode
  children?: ReactNode
}

export function ConnectionRow({ connection, actions, children }: Props) {
  const { tool, toolName, installed, state, notes } = connection
  const on = state !== 'off'
  const absent = !on && !installed
  const connect = (submitLabel: string) => previewChange('connections.connect', { tool }, { submitLabel })
  const disconnect = () =>
    previewChange('connections.disconnect', { tool }, { submitLabel: t('connect.disconnect') })

  return (
    <li className="connection stack tight" aria-label={toolName}>
      <div className="row wrap">
        <Switch
          on={on}
          label={t('connect.switch', { tool: toolName })}
          disabled={absent}
          onClick={() => (on ? disconnect() : connect(t('connect.submit')))}
        />
        <b className={absent ? 'muted' : undefined}>{toolName}</b>
        <Badge tone={TONES[state]}>{absent ? t('connect.absent') : t(`connection.${state}`)}</Badge>
        <span className="grow" />
        {state === 'broken' && (
          <Button icon={Wrench} onClick={() => connect(t('connect.repair'))}>
            {t('connect.repair')}…
          </Button>
        )}
        {!absent && actions}
      </div>
      <Notices notices={notes} tone={state === 'broken' || state === 'untrusted' ? 'warning' : undefined} />
      {children}
    </li>
  )
}
