import './chart.css'
import { ChartColumn, Plug, Table } from 'lucide-react'
import { INSIGHT_DIMENSIONS, type Insights } from '#shared/model/insights.ts'
import { USAGE_WINDOW_DAYS } from '#shared/score.ts'
import { Button } from '../components/Button.tsx'
import { Choice } from '../components/fields.tsx'
import { EmptyState, Section } from '../components/layout.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { showConnections } from '../connections/Connections.tsx'
import { useOverview, useToolName } from '../data/library.ts'
import { folderName, formatDate, formatList, formatNumber } from '../text/format.ts'
import { shortenPath, t } from '../text/language.ts'
import { timelineOf, type Timeline } from './timeline.ts'
import { UseChart } from './UseChart.tsx'
import { UseTable } from './UseTable.tsx'
import { useInsightsView } from './view.ts'

const PERIODS = [7, 30, USAGE_WINDOW_DAYS]

function Controls() {
  const { days, dimension, asTable } = useInsightsView()
  return (
    <div className="row uncaptioned">
      <Choice
        label={t('chart.by')}
        value={dimension}
        options={INSIGHT_DIMENSIONS.map((value) => ({ value, label: t(`dimension.${value}`) }))}
        onChange={(chosen) => useInsightsView.setState({ dimension: chosen })}
      />
      <Choice
        label={t('chart.period')}
        value={String(days)}
        options={PERIODS.map((count) => ({ value: String(count), label: t('chart.days', { count }) }))}
        onChange={(chosen) => useInsightsView.setState({ days: Number(chosen) })}
      />
      <Button
        icon={asTable ? ChartColumn : Table}
        label={asTable ? t('chart.showChart') : t('chart.showTable')}
        onClick={() => useInsightsView.setState({ asTable: !asTable })}
      />
    </div>
  )
}

function Legend({ timeline: { series, days } }: { timeline: Timeline }) {
  const ofSkills = useInsightsView(({ dimension }) => dimension === 'skill')
  return (
    <ul className="chart-legend" aria-label={t('chart.legend')}>
      {series.map(({ key, name, total, colour }) => (
        <li key={key} className="legend" title={shortenPath(key ?? '')}>
          <i className="swatch" data-series={colour} />
          {ofSkills && key !== null ? <SkillLink id={key} /> : <span className="clip">{name}</span>}
          <span className="muted">{formatNumber(total)}</span>
        </li>
      ))}
      {days.some(({ total }) => total === null) && (
        <li className="legend muted">
          <i className="swatch unobserved" />
          {t('chart.unobserved')}
        </li>
      )}
    </ul>
  )
}

export function UseOverTime({ insights }: { insights: Insights }) {
  const { dimension, asTable } = useInsightsView()
  const { observed } = useOverview()
  const toolName = useToolName()
  const nameOf = { skill: String, tool: toolName, project: folderName }[dimension]
  const timeline = timelineOf(insights, dimension, observed, (key) =>
    key === null ? t('chart.others') : nameOf(key),
  )
  const uses = timeline.series.reduce((sum, { total }) => sum + total, 0)
  const days = insights.days.length
  const watched = observed.map(({ tool, since }) =>
    t('why.since', { tool: toolName(tool), date: formatDate(since) }),
  )

  return (
    <Section
      title={t('chart.title')}
      hint={uses > 0 ? t('why.uses', { count: uses, days }) : undefined}
      actions={(uses > 0 || watched.length > 0) && <Controls />}
    >
      <div className="box padded stack">
        {uses === 0 ? (
          <EmptyState
            icon={ChartColumn}
            title={watched.length > 0 ? t('chart.empty', { count: days }) : t('chart.unwatched')}
            hint={watched.length > 0 ? t('chart.emptyHint') : t('chart.unwatchedHint')}
            actions={
              <Button icon={Plug} onClick={showConnections}>
                {t('action.connect')}
              </Button>
            }
          />
        ) : (
          <>
            {asTable ? <UseTable timeline={timeline} /> : <UseChart timeline={timeline} />}
            <Legend timeline={timeline} />
          </>
        )}
      </div>
      {watched.length > 0 && <p className="hint">{t('why.observed', { tools: formatList(watched) })}</p>}
    </Section>
  )
}
