import { formatDay, formatNumber } from '../text/format.ts'
import { t } from '../text/language.ts'
import type { Timeline } from './timeline.ts'

const Count = ({ count }: { count: number | null }) => (
  <td className={count ? undefined : 'muted'}>
    {count === null ? t('chart.unobserved') : formatNumber(count)}
  </td>
)

/** The chart's numbers, newest first. */
export function UseTable({ timeline: { series, days } }: { timeline: Timeline }) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, and so needs the keyboard.
    <div className="use-table" tabIndex={0}>
      <table aria-label={t('chart.title')}>
        <thead>
          <tr>
            <th scope="col">{t('chart.day')}</th>
            <th scope="col">{t('chart.total')}</th>
            {series.map(({ key, name }) => (
              <th key={key} scope="col" className="clip" title={name}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {days.toReversed().map(({ start, total, counts }) => (
            <tr key={start}>
              <th scope="row">{formatDay(start)}</th>
              <Count count={total} />
              {total === null ? (
                <td colSpan={series.length} aria-hidden />
              ) : (
                counts.map((count, index) => <Count key={index} count={count} />)
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}
