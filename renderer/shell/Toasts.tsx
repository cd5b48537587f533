import { CircleAlert, CircleCheck, X } from 'lucide-react'
import { useEffect, useRef } from 'react'
import { Button } from '../components/Button.tsx'
import { dismissToast, useToasts, type Toast } from '../components/toasts.ts'
import { t } from '../text/language.ts'

const SHOWN_MS = 8000
const DETAILS_SHOWN = 3
const FAILURES_SHOWN = 6

function ToastView({ toast: { id, text, failed, details = [], action } }: { toast: Toast }) {
  const ref = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (failed) return undefined
    const timer = setInterval(() => {
      if (!ref.current?.matches(':hover, :focus-within')) dismissToast(id)
    }, SHOWN_MS)
    return () => clearInterval(timer)
  }, [id, failed])

  return (
    <div ref={ref} className={failed ? 'toast failed' : 'toast'} role={failed ? 'alert' : undefined}>
      {failed ? <CircleAlert /> : <CircleCheck />}
      <div className="grow">
        {text}
        {details.slice(0, failed ? FAILURES_SHOWN : DETAILS_SHOWN).map((detail) => (
          <p key={detail} className="hint">
            {detail}
          </p>
        ))}
      </div>
      {action && <Button onClick={action.run}>{action.label}</Button>}
      <Button look="quiet" icon={X} label={t('common.dismiss')} onClick={() => dismissToast(id)} />
    </div>
  )
}

export function Toasts() {
  return (
    <output className="toasts">
      {useToasts().map((toast) => (
        <ToastView key={toast.id} toast={toast} />
      ))}
    </output>
  )
}
