import '../../insights/chart.css'
import type { BenchmarkRun } from '#shared/model/testing.ts'
import { dotted, formatDay, formatMoment, percent } from '../../text/format.ts'
import { t } from '../../text/language.ts'
import { armName, interval } from './wording.ts'

const RUNS_SHOWN = 24
const DATES_SHOWN = 6
const SERIES = ['0', 'others'] as const

const height = (rate: number) => `${(1 - rate) * 100}%`

const describe = ({ at, model, arms }: BenchmarkRun) =>
  dotted(
    formatMoment(at),
    model,
    ...arms.map(
      ({ name, passRate }) =>
        passRate && `${armName(name)} ${percent(passRate.mean)} (${interval(passRate, percent)})`,
    ),
  )

/** Pass rates with their intervals, oldest first. `runs` is newest first. */
export function Trend({ runs }: { runs: BenchmarkRun[] }) {
  const shown = runs
    .filter(({ arms }) => arms.some(({ passRate }) => passRate))
    .slice(0, RUNS_SHOWN)
    .toReversed()
  if (shown.length < 2) return null
  const across = (index: number) => `${((index + 0.5) / shown.length) * 100}%`
  const modelChanged = (index: number) => index > 0 && shown[index]?.model !== shown[index - 1]?.model
  return (
    <figure className="box padded stack tight">
      <figcaption>
        <b>{t('tests.trend')}</b>
      </figcaption>
      <svg className="trend" role="img" aria-label={[t('tests.trend'), ...shown.map(describe)].join('\n')}>
        {[0, 0.5, 1].map((rate) => (
          <g key={rate}>
            <line x2="100%" y1={height(rate)} y2={height(rate)} />
            <text x={-8} y={height(rate)} dy={4} textAnchor="end">
              {percent(rate)}
            </text>
          </g>
        ))}
        {shown.map((run, index) => (
          <g key={index}>
            <title>{describe(run)}</title>
            {modelChanged(index) && (
              <line className="changed" x1={across(index - 0.5)} x2={across(index - 0.5)} y2="100%" />
            )}
            {index % Math.ceil(shown.length / DATES_SHOWN) === 0 && (
              <text x={across(index)} y="100%" dy={18} textAnchor="middle">
                {formatDay(run.at)}
              </text>
            )}
            {run.arms.map(({ passRate }, side) => {
              if (!passRate) return null
              const before = modelChanged(index) ? null : shown[index - 1]?.arms[side]?.passRate
              const x = across(index)
              return (
                <g key={side} data-series={SERIES[side]} transform={`translate(${side * 8 - 4})`}>
                  {before && (
                    <line x1={across(index - 1)} y1={height(before.mean)} x2={x} y2={height(passRate.mean)} />
                  )}
                  <line
                    className="spread"
                    x1={x}
                    x2={x}
                    y1={height(passRate.low)}
                    y2={height(passRate.high)}
                  />
                  <circle cx={x} cy={height(passRate.mean)} r={3.5} />
                </g>
              )
            })}
          </g>
        ))}
      </svg>
      <ul className="chart-legend">
        {[t('tests.underTest'), t('tests.baseline')].map((name, side) => (
          <li key={name} className="legend">
            <i className="swatch" data-series={SERIES[side]} />
            {name}
          </li>
        ))}
        {shown.some((_, index) => modelChanged(index)) && <li className="muted">{t('tests.trendModel')}</li>}
      </ul>
    </figure>
  )
}
