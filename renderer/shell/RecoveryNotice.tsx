import { Button } from '../components/Button.tsx'
import { Notice } from '../components/Notice.tsx'
import { attempt } from '../components/toasts.ts'
import { call } from '../data/call.ts'
import { useOverview } from '../data/library.ts'
import { refreshAll } from '../data/query.ts'
import { say, t } from '../text/language.ts'

const dismiss = () => attempt(() => call('storage.dismissRecovery', {}).then(refreshAll))

export function RecoveryNotice() {
  const { recovery } = useOverview()
  if (!recovery) return null
  return (
    <div className="recovery" aria-live="polite">
      <Notice tone="warning" action={<Button onClick={dismiss}>{t('storage.dismiss')}</Button>}>
        {recovery.said.map((said) => (
          <p key={say(said)}>{say(said)}</p>
        ))}
      </Notice>
    </div>
  )
}
