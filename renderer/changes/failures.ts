import type { Message } from '#shared/messages.ts'
import { dismissFailures, showToast } from '../components/toasts.ts'
import { call } from '../data/call.ts'
import { showScreen } from '../data/navigation.ts'
import { say, t } from '../text/language.ts'

function goToReview(): void {
  dismissFailures()
  showScreen('review')
}

/** Says what a change could not do. It stays until dismissed, and leads to Review if anything waits there. */
export async function reportFailures(failures: Message[]): Promise<void> {
  const [first, ...others] = failures.map(say)
  if (first === undefined) return
  const reviewCount = await call('review.count', {})
  showToast({
    failed: true,
    text: others.length > 0 ? t('plan.failures', { count: failures.length }) : first,
    details: others.length > 0 ? [first, ...others] : [],
    action: reviewCount > 0 ? { label: t('review.open'), run: goToReview } : undefined,
  })
}
