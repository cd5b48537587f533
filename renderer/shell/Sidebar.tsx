import { LESSONS_SHOWN } from '#shared/model/learning.ts'
import type { AppAction } from '#shared/ipc.ts'
import { JobProgress } from '../components/JobProgress.tsx'
import { Logo } from '../components/Logo.tsx'
import { attempt } from '../components/toasts.ts'
import { useOverview } from '../data/library.ts'
import { SCREENS, useNavigation } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { formatNumber } from '../text/format.ts'
import { shortcutLabel, shortcutOf } from '../text/keys.ts'
import { t } from '../text/language.ts'
import { ACTIONS } from './actions.ts'

function Item({ action, count = 0 }: { action: AppAction; count?: number }) {
  const current = useNavigation(({ screen }) => screen === action)
  const { icon: Icon, run } = ACTIONS[action]
  const label = t(`action.${action}`)
  const key = shortcutOf(action)
  return (
    <button
      type="button"
      className="nav-item"
      aria-current={current ? 'page' : undefined}
      title={key ? `${label} (${shortcutLabel(key)})` : label}
      onClick={() => void attempt(run)}
    >
      <Icon />
      <span className="nav-label clip grow">{label}</span>
      {count > 0 && <span className="nav-count">{formatNumber(count)}</span>}
    </button>
  )
}

/** A failed automatic sync shows only here and on its screen, so that it interrupts nothing. */
function AutoSyncItem() {
  return <Item action="sync" count={useQuery('sync.status', {}).data?.trouble ? 1 : 0} />
}

export function Sidebar() {
  const { demo, settings } = useOverview()
  const lessons = Math.min(LESSONS_SHOWN, useQuery('learning.list', {}).data?.suggestions.length ?? 0)
  const reviewCount =
    lessons + (useQuery('review.count', {}).data ?? 0) + (useQuery('news.list', {}).data?.length ?? 0)
  return (
    <nav className="sidebar">
      <div className="brand">
        <Logo />
        <b className="nav-label">{t('app.name')}</b>
      </div>
      {SCREENS.map((screen) =>
        screen === 'sync' && settings.autoSync ? (
          <AutoSyncItem key={screen} />
        ) : (
          <Item key={screen} action={screen} count={screen === 'review' ? reviewCount : 0} />
        ),
      )}
      <div className="grow" />
      <JobProgress />
      {demo && (
        <p className="demo-label">
          <b>{t('demo.label')}</b>
          <span className="nav-label">{t('demo.hint')}</span>
        </p>
      )}
      <Item action="palette" />
    </nav>
  )
}
