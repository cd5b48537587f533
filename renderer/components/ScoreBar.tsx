import { points, scoreOf, SIGNALS, type Signals, type Weights } from '#shared/score.ts'
import { t } from '../text/language.ts'

/** The score, and a segment for what each signal adds to it. */
export function ScoreBar({ signals, weights }: { signals: Signals; weights?: Weights }) {
  const parts = SIGNALS.map((name) => ({
    name,
    share: signals[name].norm * (weights?.[name] ?? signals[name].weight),
    assumed: signals[name].raw === null,
  }))
  return (
    <span
      className="score"
      title={parts.map(({ name, share }) => `${t(`signal.${name}`)} ${points(share)}`).join(' · ')}
    >
      <b>{points(scoreOf(signals, weights))}</b>
      <span className="bar">
        {parts.map(({ name, share, assumed }) => (
          <i
            key={name}
            data-signal={name}
            className={assumed ? 'assumed' : undefined}
            style={{ width: `${share * 100}%` }}
          />
        ))}
      </span>
    </span>
  )
}
