import { Notices } from '../changes/PlanParts.tsx'
import { Button } from '../components/Button.tsx'
import { call } from '../data/call.ts'
import { useOverview } from '../data/library.ts'
import { refreshAll } from '../data/query.ts'
import { t } from '../text/language.ts'

const dismiss = () => call('storage.dismissRecovery', {}).then(refreshAll)

export function RecoveryNotice() {
  const { recovery } = useOverview()
  if (!recovery) return null
  return (
    <div className="recovery" aria-live="polite">
      <Notices
        tone="warning"
        notices={recovery.said}
        action={<Button onClick={dismiss}>{t('storage.dismiss')}</Button>}
      />
    </div>
  )
}
