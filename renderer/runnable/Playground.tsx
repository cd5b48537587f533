import '../match/match.css'
import { create } from 'zustand'
import { OFFER_FROM, type RouteCandidate } from '#shared/model/runnable.ts'
import { TextField } from '../components/fields.tsx'
import { Badge, Loaded } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { useSteadyQuery } from '../data/query.ts'
import { useAfterPause } from '../match/Matcher.tsx'
import { formatList, points } from '../text/format.ts'
import { say, t } from '../text/language.ts'
import { ValueList } from './ValueList.tsx'

const TONES = { run: 'good', offer: 'accent', none: undefined } as const

const useRequest = create(() => '')

function Candidate({ candidate }: { candidate: RouteCandidate }) {
  const { id, domain, priority, confidence, threshold, input, reasons } = candidate
  // Rounded down, so that a candidate just short of its threshold never reads as on it.
  const percent = Math.floor(confidence * 100 + 1e-9)
  return (
    <li className="row top">
      <div className="grow stack tight">
        <div>
          <div className="row">
            <b className="clip">{id}</b>
            <span className="hint">{t('route.place', { domain, priority })}</span>
          </div>
          {reasons.map((reason, index) => (
            <p key={index} className="hint">
              {say(reason)}
            </p>
          ))}
        </div>
        {Object.keys(input).length > 0 && <ValueList values={input} />}
      </div>
      <div className={`confidence against ${confidence >= threshold ? 'confident' : ''}`}>
        <b>{percent}%</b>
        <span className="gauge">
          <progress aria-hidden value={confidence} />
          <i style={{ left: `${threshold * 100}%` }} />
        </span>
        <span className="hint">{t('route.threshold', { percent: points(threshold) })}</span>
      </div>
    </li>
  )
}

function Decision({ text }: { text: string }) {
  return (
    <Loaded answer={useSteadyQuery('runnables.route', { text })}>
      {({ decision, candidates, skipped = [] }) => (
        <>
          <output className="row">
            <Badge tone={TONES[decision]}>{t(`route.decision.${decision}`)}</Badge>
            {t(`route.means.${decision}`, { skill: candidates[0]?.id ?? '', percent: points(OFFER_FROM) })}
          </output>
          {skipped.length > 0 && (
            <Notice tone="warning">{t('route.skipped', { skills: formatList(skipped) })}</Notice>
          )}
          <ul className="box divided" aria-label={t('route.candidates')}>
            {candidates.map((candidate) => (
              <Candidate key={candidate.id} candidate={candidate} />
            ))}
          </ul>
        </>
      )}
    </Loaded>
  )
}

export function Playground() {
  const request = useRequest()
  const text = useAfterPause(request.trim())
  return (
    <>
      <TextField
        label={t('route.request')}
        hint={t('route.hint')}
        value={request}
        onChange={(value) => useRequest.setState(value, true)}
      />
      {text && <Decision text={text} />}
    </>
  )
}
