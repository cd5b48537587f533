import { useState } from 'react'
import type { Call } from '#shared/model/runnable.ts'
import { TextField } from '../components/fields.tsx'
import { Badge, Loaded } from '../components/layout.tsx'
import { useQuery } from '../data/query.ts'
import { formatMoment, formatNumber } from '../text/format.ts'
import { t } from '../text/language.ts'

const TONES = {
  success: 'good',
  degraded: 'warning',
  failed: 'danger',
  rejected: undefined,
  pending: 'accent',
} as const

function CallRow({ call, open }: { call: Call; open?: boolean }) {
  const { requestId, skill, version, caller, attempts, error, detail } = call
  const outcome = call.degraded ? 'degraded' : call.status
  return (
    <details className="health-call" open={open}>
      <summary>
        <Badge tone={TONES[outcome]}>{t(`health.status.${outcome}`)}</Badge> {formatMoment(call.at)} ·{' '}
        {version}
        {attempts > 0 && ` · ${t('health.took', { time: formatNumber(Math.round(call.milliseconds)) })}`}
        {error && ` · ${t(`health.error.${error}`)}`}
      </summary>
      <p className="hint">
        <code>{requestId}</code> · {t('health.callFacts', { skill, caller, attempts })}
      </p>
      {detail && <pre>{detail}</pre>}
    </details>
  )
}

function Found({ requestId }: { requestId: string }) {
  return (
    <Loaded answer={useQuery('health.call', { requestId })}>{(call) => <CallRow call={call} open />}</Loaded>
  )
}

export function Calls({ latest }: { latest: Call[] }) {
  const [typed, setTyped] = useState('')
  const requestId = typed.trim()
  return (
    <>
      <TextField label={t('health.find')} value={typed} onChange={setTyped} />
      {(requestId || latest.length > 0) && (
        <div className="box divided">
          {requestId ? (
            <Found requestId={requestId} />
          ) : (
            latest.map((call) => <CallRow key={call.requestId} call={call} />)
          )}
        </div>
      )}
    </>
  )
}
