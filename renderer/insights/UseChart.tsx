import { useState, type CSSProperties } from 'react'
import { formatDate, formatDay, formatNumber } from '../text/format.ts'
import { t } from '../text/language.ts'
import { axisTicks, type Day, type Series, type Timeline } from './timeline.ts'

const DATES_SHOWN = 7

const percent = (share: number) => `${share * 100}%`

function Values({
  day,
  series,
  position,
  gap,
}: {
  day: Day
  series: Series[]
  position: number
  gap: string
}) {
  return (
    <div
      role="tooltip"
      className={position > 0.5 ? 'chart-values before' : 'chart-values'}
      style={{ '--position': percent(position) } as CSSProperties}
    >
      <p className="row">
        <b className="grow">{formatDate(day.start)}</b>
        <b>{day.total === null ? gap : formatNumber(day.total)}</b>
      </p>
      {day.total !== null &&
        series.map(({ key, name, colour }, index) => {
          const count = day.counts[index] ?? null
          if (count === 0) return null
          return (
            <p key={key} className="row">
              <i className="swatch" data-series={colour} />
              <span className="clip grow">{name}</span>
              {count === null ? gap : formatNumber(count)}
            </p>
          )
        })}
    </div>
  )
}

interface Props {
  timeline: Timeline
  label?: string
  /** What a day without a value is called. */
  gap?: string
}

export function UseChart({
  timeline: { series, days },
  label = t('chart.label'),
  gap = t('chart.unobserved'),
}: Props) {
  const [pointedAt, setPointedAt] = useState<number | null>(null)
  const ticks = axisTicks(Math.max(...days.map(({ total }) => total ?? 0)))
  const top = Math.max(...ticks)
  const dateEvery = Math.ceil(days.length / DATES_SHOWN)
  const pointed = pointedAt === null ? undefined : days[pointedAt]

  return (
    <div className="chart" onPointerLeave={() => setPointedAt(null)}>
      {/* oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- It is drawn from elements, not loaded. */}
      <div className="chart-plot" role="img" aria-label={label}>
        {ticks.map((tick) => (
          <div key={tick} className="chart-tick" style={{ bottom: percent(tick / top) }}>
            <span>{formatNumber(tick)}</span>
          </div>
        ))}
        {days.map(({ start, counts, total }, index) => (
          <div
            key={start}
            className={total === null ? 'chart-day unobserved' : 'chart-day'}
            onPointerMove={() => setPointedAt(index)}
          >
            {series.map(({ key, colour }, row) => {
              const count = counts[row]
              return count ? (
                <i key={key} data-series={colour} style={{ height: percent(count / top) }} />
              ) : null
            })}
            {(days.length - 1 - index) % dateEvery === 0 && <span>{formatDay(start)}</span>}
          </div>
        ))}
      </div>
      {pointed && (
        <Values
          gap={gap}
          day={pointed}
          series={series}
          position={(days.indexOf(pointed) + 0.5) / days.length}
        />
      )}
    </div>
  )
}
