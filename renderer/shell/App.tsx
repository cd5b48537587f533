import './shell.css'
import { CircleAlert } from 'lucide-react'
import { useEffect, useLayoutEffect, type ComponentType } from 'react'
import type { Overview, Settings } from '#shared/model/app.ts'
import { ActivityScreen } from '../activity/ActivityScreen.tsx'
import { Button } from '../components/Button.tsx'
import { useDialogs } from '../components/dialogs.ts'
import { EmptyState, Loading } from '../components/layout.tsx'
import { attempt } from '../components/toasts.ts'
import { request } from '../data/bridge.ts'
import { explain } from '../data/call.ts'
import { OverviewContext, useSkills } from '../data/library.ts'
import { useNavigation, type Screen } from '../data/navigation.ts'
import { refreshAll, useQuery } from '../data/query.ts'
import { refreshCommunity, scan } from '../data/scan.ts'
import { FitUpkeep } from '../fit/use-fit.ts'
import { DiscoverScreen } from '../discover/DiscoverScreen.tsx'
import { GraphScreen } from '../graph/GraphScreen.tsx'
import { InsightsScreen } from '../insights/InsightsScreen.tsx'
import { LibraryScreen } from '../library/LibraryScreen.tsx'
import { PresetsScreen } from '../presets/PresetsScreen.tsx'
import { ReviewScreen } from '../review/ReviewScreen.tsx'
import { SettingsScreen } from '../settings/SettingsScreen.tsx'
import { usePatrols } from '../skill/improve/use-patrols.ts'
import { SyncScreen } from '../sync/SyncScreen.tsx'
import { systemLanguage, t, useHome, useLanguage } from '../text/language.ts'
import { ToolsScreen } from '../tools/ToolsScreen.tsx'
import { Welcome } from '../welcome/Welcome.tsx'
import { DropZone } from './DropZone.tsx'
import { ErrorBoundary } from './ErrorBoundary.tsx'
import { RecoveryNotice } from './RecoveryNotice.tsx'
import { Sidebar } from './Sidebar.tsx'
import { Toasts } from './Toasts.tsx'

const VIEWS: Record<Screen, ComponentType> = {
  library: LibraryScreen,
  presets: PresetsScreen,
  tools: ToolsScreen,
  review: ReviewScreen,
  insights: InsightsScreen,
  activity: ActivityScreen,
  discover: DiscoverScreen,
  sync: SyncScreen,
  graph: GraphScreen,
  settings: SettingsScreen,
}

function useAppearance(settings: Settings | undefined): void {
  const theme = settings?.theme
  const language = !settings || settings.language === 'system' ? systemLanguage : settings.language
  useLayoutEffect(() => {
    useLanguage.setState(language, true)
    document.documentElement.lang = language
    if (!theme) return
    document.documentElement.dataset.theme = theme
    void request('setAppearance', { language, theme })
  }, [language, theme])
}

function Workspace({ overview }: { overview: Overview }) {
  const screen = useNavigation((navigation) => navigation.screen)
  const dialogs = useDialogs()
  const View = VIEWS[screen]

  useEffect(() => void attempt(() => scan().then(refreshCommunity)), [])
  usePatrols()
  useEffect(() => {
    document.title = overview.demo ? `${t('app.name')} · ${t('demo.label')}` : t('app.name')
  })

  return (
    <OverviewContext value={overview}>
      <div className="workspace">
        {screen === 'library' && !overview.settings.onboarded ? <Welcome /> : <Sidebar />}
        <main className="fill">
          <RecoveryNotice />
          <FitUpkeep />
          <ErrorBoundary key={screen}>
            <View />
          </ErrorBoundary>
        </main>
      </div>
      {dialogs.map(({ content }) => content)}
      <Toasts />
      <DropZone />
    </OverviewContext>
  )
}

export function App() {
  const { data: overview, error } = useQuery('app.overview', {})
  // Kept current on every screen, so that the palette and the dialogs open with it.
  useSkills()
  useLanguage()
  useHome()
  useLayoutEffect(() => useHome.setState(overview?.home ?? '', true), [overview?.home])
  useAppearance(overview?.settings)

  if (overview) return <Workspace overview={overview} />
  if (error === undefined) return <Loading />
  return (
    <main className="fill">
      <EmptyState
        icon={CircleAlert}
        title={t('startup.failed')}
        hint={explain(error)}
        actions={
          <Button look="primary" onClick={refreshAll}>
            {t('common.retry')}
          </Button>
        }
      />
    </main>
  )
}
