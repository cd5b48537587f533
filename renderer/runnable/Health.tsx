import '../insights/chart.css'
import './health.css'
import { useState } from 'react'
import { type Figures, type FiguresOverTime, type SkillHealth, successPercent } from '#shared/model/health.ts'
import { ERROR_TYPES } from '#shared/model/runnable.ts'
import { USAGE_WINDOW_DAYS } from '#shared/score.ts'
import { Button } from '../components/Button.tsx'
import { Choice } from '../components/fields.tsx'
import { Loaded, Section } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { useSteadyQuery } from '../data/query.ts'
import type { Timeline } from '../insights/timeline.ts'
import { UseChart } from '../insights/UseChart.tsx'
import { formatNumber } from '../text/format.ts'
import { say, t } from '../text/language.ts'
import { Calls } from './Calls.tsx'

const PERIODS = [7, 30, USAGE_WINDOW_DAYS]
const PLOTS = ['outcomes', 'rate', 'latency', 'errors'] as const
type Plot = (typeof PLOTS)[number]
const OUTCOME_COLOURS = [
  ['succeeded', 2],
  ['degraded', 1],
  ['failed', 3],
] as const
const ERROR_COLOURS = [3, 1, 0, 4, 5, 7, 6, 2]

const latency = ({ p95Milliseconds }: Figures) =>
  p95Milliseconds === null ? null : Math.round(p95Milliseconds)
const errorTypesOf = ({ errors }: Figures) => ERROR_TYPES.filter((type) => errors[type])

function measuresOf(plot: Plot, all: Figures): { name: string; colour: number; of: typeof latency }[] {
  switch (plot) {
    case 'outcomes':
      return OUTCOME_COLOURS.map(([key, colour]) => ({
        name: t(`health.${key}`),
        colour,
        of: (day) => day[key],
      }))
    case 'rate':
      return [{ name: t('health.ratePercent'), colour: 2, of: successPercent }]
    case 'latency':
      return [{ name: t('health.p95'), colour: 0, of: latency }]
    case 'errors':
      return errorTypesOf(all).map((type, index) => ({
        name: t(`health.error.${type}`),
        colour: ERROR_COLOURS[index] ?? 0,
        of: ({ errors }) => errors[type] ?? 0,
      }))
  }
}

function timelineOf(plot: Plot, dates: string[], figures: FiguresOverTime): Timeline {
  const measures = measuresOf(plot, figures)
  return {
    series: measures.map(({ name, colour, of }) => ({ key: name, name, colour, total: of(figures) ?? 0 })),
    days: figures.daily.map((day, index) => {
      const counts = measures.map(({ of }) => of(day))
      return {
        start: new Date(`${dates[index]}T00:00`).getTime(),
        counts,
        total: counts.includes(null) ? null : counts.reduce<number>((sum, count) => sum + (count ?? 0), 0),
      }
    }),
  }
}

function Plots({ health }: { health: SkillHealth }) {
  const [plot, setPlot] = useState<Plot>('outcomes')
  const [version, setVersion] = useState<string>()
  const chosen = health.versions.find((each) => each.version === version)
  const timeline = timelineOf(plot, health.days, chosen ?? health)
  const rowOf = (figures: Figures, own?: string) => (
    <tr key={own ?? ''}>
      <th scope="row">
        <Button look="link" aria-pressed={own === chosen?.version} onClick={() => setVersion(own)}>
          {own ?? t('health.allVersions')}
        </Button>
      </th>
      <td>{formatNumber(figures.calls)}</td>
      <td>{formatNumber(successPercent(figures) ?? 0)}%</td>
      <td>{formatNumber(figures.degraded)}</td>
      <td>{formatNumber(latency(figures) ?? 0)}</td>
      <td>
        {errorTypesOf(figures)
          .map((type) => `${t(`health.error.${type}`)} ${formatNumber(figures.errors[type] ?? 0)}`)
          .join(' · ')}
      </td>
    </tr>
  )
  return (
    <div className="box padded stack">
      <div className="row wrap uncaptioned">
        <Choice
          label={t('health.plot')}
          value={plot}
          options={PLOTS.map((value) => ({ value, label: t(`health.plot.${value}`) }))}
          onChange={setPlot}
        />
        <span className="muted">{chosen?.version ?? t('health.allVersions')}</span>
      </div>
      <UseChart
        timeline={timeline}
        gap={t('health.noCalls')}
        label={t('health.chart', { plot: t(`health.plot.${plot}`) })}
      />
      <ul className="chart-legend" aria-label={t('chart.legend')}>
        {timeline.series.map(({ name, colour, total }) => (
          <li key={name} className="legend">
            <i className="swatch" data-series={colour} />
            {name}
            <span className="muted">{formatNumber(total)}</span>
          </li>
        ))}
        {timeline.series.length === 0 && <li className="muted">{t('health.noErrors')}</li>}
        {timeline.days.some(({ total }) => total === null) && (
          <li className="legend muted">
            <i className="swatch unobserved" />
            {t('health.noCalls')}
          </li>
        )}
      </ul>
      <table className="health-table">
        <thead>
          <tr>
            {(['version', 'calls', 'success', 'degraded', 'p95', 'errors'] as const).map((column) => (
              <th key={column} scope="col">
                {t(`health.${column}`)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {health.versions.map((each) => rowOf(each, each.version))}
          {health.versions.length > 1 && rowOf(health)}
        </tbody>
      </table>
    </div>
  )
}

export function Health({ skill }: { skill: string }) {
  const [days, setDays] = useState(7)
  const period = (
    <div className="uncaptioned">
      <Choice
        label={t('chart.period')}
        value={String(days)}
        options={PERIODS.map((count) => ({ value: String(count), label: t('chart.days', { count }) }))}
        onChange={(chosen) => setDays(Number(chosen))}
      />
    </div>
  )
  return (
    <Section title={t('health.title')} actions={period}>
      <Loaded answer={useSteadyQuery('health.list', { id: skill, days })}>
        {([health]) =>
          health && (
            <>
              {health.alerts.map(({ kind, said }) => (
                <Notice key={kind} tone={kind === 'errors' ? 'danger' : 'warning'}>
                  {say(said)}
                </Notice>
              ))}
              {health.calls > 0 ? <Plots health={health} /> : <p className="muted">{t('health.empty')}</p>}
              {health.rejected + health.pending > 0 && (
                <p className="hint">
                  {t('health.uncounted', { rejected: health.rejected, pending: health.pending })}
                </p>
              )}
              <Calls latest={health.latest} />
            </>
          )
        }
      </Loaded>
    </Section>
  )
}
