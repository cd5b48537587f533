import './insights.css'
import { Button } from '../components/Button.tsx'
import { Loaded, ScreenHeader } from '../components/layout.tsx'
import { useSteadyQuery } from '../data/query.ts'
import { Misses } from '../misses/Misses.tsx'
import { t } from '../text/language.ts'
import { openTidy } from '../tidy/TidyDialog.tsx'
import { ContextCost } from './ContextCost.tsx'
import { FailedPatrols, Failing, HealthAlerts, Overlapping, Retirable, Unused } from './Findings.tsx'
import { UseOverTime } from './UseOverTime.tsx'
import { useInsightsView } from './view.ts'

export function InsightsScreen() {
  const days = useInsightsView((view) => view.days)
  return (
    <>
      <ScreenHeader
        title={t('action.insights')}
        hint={t('insights.hint')}
        actions={
          <Button look="primary" onClick={() => openTidy()}>
            {t('tidy.open')}
          </Button>
        }
      />
      <Loaded answer={useSteadyQuery('insights.get', { days })}>
        {(insights) => (
          <div className="scroll page stack loose">
            <HealthAlerts alerts={insights.healthAlerts} />
            <FailedPatrols patrols={insights.failedPatrols} />
            <UseOverTime insights={insights} />
            <ContextCost />
            <Misses />
            <Unused groups={insights.unused} />
            <Overlapping pairs={insights.overlapping} />
            <Failing skills={insights.failing} />
            <Retirable skills={insights.retirable} />
          </div>
        )}
      </Loaded>
    </>
  )
}
