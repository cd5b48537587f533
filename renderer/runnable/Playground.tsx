import '../match/match.css'
import { Play } from 'lucide-react'
import { create } from 'zustand'
import { OFFER_FROM, type RouteCandidate } from '#shared/model/runnable.ts'
import { points } from '#shared/score.ts'
import { Button } from '../components/Button.tsx'
import { TextField } from '../components/fields.tsx'
import { Badge, Loaded } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { useAfterPause } from '../components/use-after-pause.ts'
import { useSteadyQuery } from '../data/query.ts'
import { formatList } from '../text/format.ts'
import { say, t } from '../text/language.ts'
import { run, setActivity, useActivity } from './activity.ts'
import { ValueList } from './ValueList.tsx'
import { showRunPart } from './view.ts'

const TONES = { run: 'good', offer: 'accent', none: undefined } as const

const useRequest = create(() => '')

function openInForm({ id, input }: RouteCandidate): void {
  setActivity(id, { routed: input, typed: undefined, last: undefined })
  showRunPart(id, 'form')
}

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
        <div className="row">
          <Button onClick={() => openInForm(candidate)}>{t('route.fill')}</Button>
        </div>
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

/** Switches to the form, which shows the result and asks before a write. */
function runRouted(candidate: RouteCandidate): void {
  openInForm(candidate)
  void run(candidate.id, candidate.input)
}

function RunButton({ candidate }: { candidate: RouteCandidate }) {
  const { running } = useActivity(candidate.id)
  return (
    <Button icon={Play} disabled={running !== undefined} onClick={() => runRouted(candidate)}>
      {t('route.run')}
    </Button>
  )
}

function Decision({ text }: { text: string }) {
  return (
    <Loaded answer={useSteadyQuery('runnables.route', { text })}>
      {({ decision, candidates, skipped = [] }) => (
        <>
          <div className="row apart">
            <output className="row">
              <Badge tone={TONES[decision]}>{t(`route.decision.${decision}`)}</Badge>
              {t(`route.means.${decision}`, { skill: candidates[0]?.id ?? '', percent: points(OFFER_FROM) })}
            </output>
            {decision === 'run' && candidates[0] && <RunButton candidate={candidates[0]} />}
          </div>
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
