import { ArrowDown, ArrowUp } from 'lucide-react'
import type { SkillSummary } from '#shared/model/skill.ts'
import { useMemo, useState, type CSSProperties } from 'react'
import {
  bestFirst,
  DEFAULT_WEIGHTS,
  points,
  rescaleWeights,
  scoreOf,
  SIGNALS,
  type Weights,
} from '#shared/score.ts'
import { Button } from '../components/Button.tsx'
import { Loaded, Loading, Section } from '../components/layout.tsx'
import { ScoreBar } from '../components/ScoreBar.tsx'
import { attempt } from '../components/toasts.ts'
import { updateSettings, useOverview, useRanked } from '../data/library.ts'
import { t } from '../text/language.ts'

const PREVIEW_ROWS = 9

function RankingPreview({ skills, weights }: { skills: SkillSummary[]; weights: Weights }) {
  const [rankOnArrival] = useState(() => new Map(skills.map(({ id }, index) => [id, index])))
  const top = useMemo(
    () =>
      skills
        .map(({ id, signals }) => ({ id, signals, score: scoreOf(signals, weights) }))
        .sort(bestFirst)
        .slice(0, PREVIEW_ROWS),
    [skills, weights],
  )
  if (top.length === 0) return <p className="box padded muted">{t('library.empty')}</p>
  return (
    <ol className="box ranking-preview" aria-label={t('weights.preview')}>
      {top.map(({ id, signals }, index) => {
        const rise = (rankOnArrival.get(id) ?? index) - index
        return (
          <li key={id} className="row">
            <span className="muted">{index + 1}</span>
            <span className="clip grow">{id}</span>
            {rise !== 0 && (
              <span className="movement">
                {rise > 0 ? <ArrowUp /> : <ArrowDown />}
                {Math.abs(rise)}
              </span>
            )}
            <ScoreBar signals={signals} weights={weights} />
          </li>
        )
      })}
    </ol>
  )
}

export function WeightSettings() {
  const saved = useOverview().settings.weights
  const [moved, setMoved] = useState<Weights>()
  // The sliders run from 0 to 1. Weights set elsewhere may use any scale.
  const weights = moved ?? (Object.values(saved).some((weight) => weight > 1) ? rescaleWeights(saved) : saved)
  const shares = rescaleWeights(weights)

  const move = (next: Weights) => Object.values(next).some(Boolean) && setMoved(next)
  const save = async () => {
    if (!moved) return
    await updateSettings({ weights: moved })
    setMoved((latest) => (latest === moved ? undefined : latest))
  }

  return (
    <Section
      title={t('weights.title')}
      hint={t('weights.hint')}
      actions={
        <Button
          disabled={SIGNALS.every((name) => weights[name] === DEFAULT_WEIGHTS[name])}
          onClick={() => updateSettings({ weights: DEFAULT_WEIGHTS })}
        >
          {t('weights.reset')}
        </Button>
      }
    >
      <div className="columns">
        <div className="box divided">
          {SIGNALS.map((name) => (
            <div key={name} className="weight" data-signal={name}>
              <span>
                <b>{t(`signal.${name}`)}</b>
                <span className="hint">{t(`signalHint.${name}`)}</span>
              </span>
              <input
                type="range"
                aria-label={t(`signal.${name}`)}
                value={points(weights[name])}
                style={{ '--filled': `${points(weights[name])}%` } as CSSProperties}
                onChange={(event) => move({ ...weights, [name]: event.target.valueAsNumber / 100 })}
                onPointerUp={() => void attempt(save)}
                onKeyUp={() => void attempt(save)}
                onBlur={() => void attempt(save)}
              />
              <span>{points(shares[name])}%</span>
            </div>
          ))}
        </div>
        <Loaded answer={useRanked()}>
          {({ skills, count }) =>
            skills.length < count ? <Loading /> : <RankingPreview skills={skills} weights={shares} />
          }
        </Loaded>
      </div>
    </Section>
  )
}
