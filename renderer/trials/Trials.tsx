import { ThumbsDown, ThumbsUp } from 'lucide-react'
import { message } from '#shared/messages.ts'
import { TRIAL_VERSIONS, type Trial, type TrialSide } from '#shared/model/trials.ts'
import { conclusionOf, decidersOf, differenceOf, leftOutOf } from '#shared/trial-words.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Badge, Loaded, Path, Section } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { useQuery } from '../data/query.ts'
import { interval } from '../skill/tests/wording.ts'
import { formatDate, formatList, formatMoment, percent } from '../text/format.ts'
import { say, t } from '../text/language.ts'
import '../skill/tests/tests.css'

const TONES = { running: 'accent', promoted: 'good', withdrawn: undefined } as const
const RATINGS = [
  ['good', ThumbsUp],
  ['bad', ThumbsDown],
] as const

function Rate({ side: { good, uses, rate } }: { side: TrialSide }) {
  return (
    <>
      <b>{t('trial.goodOf', { good, uses })}</b>
      {rate && <span className="hint">{interval(rate, percent)}</span>}
    </>
  )
}

export function Outcomes({ trial }: { trial: Trial }) {
  const { skill, state, comparison, canary } = trial
  return (
    <table className="arms">
      <thead>
        <tr>
          <th className="hint">{t('trial.outcome')}</th>
          {TRIAL_VERSIONS.map((version) => (
            <th key={version} scope="col">
              {canary?.tags[version] ?? t(`trial.version.${version}`)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        <tr>
          <th scope="row">{t(canary ? 'canary.goodCalls' : 'trial.goodUses')}</th>
          {TRIAL_VERSIONS.map((version) => (
            <td key={version}>
              <Rate side={comparison[version]} />
            </td>
          ))}
        </tr>
        {decidersOf(trial).map((by) => (
          <tr key={by}>
            <th scope="row">{say(message(`trial.decidedBy.${by}`))}</th>
            {TRIAL_VERSIONS.map((version) => (
              <td key={version}>
                {t('trial.goodAndBad', comparison[version].decidedBy[by] ?? { good: 0, bad: 0 })}
              </td>
            ))}
          </tr>
        ))}
        {state === 'running' && !canary && (
          <tr>
            <th scope="row">{t('trial.rateLatest')}</th>
            {TRIAL_VERSIONS.map((version) => (
              <td key={version}>
                {RATINGS.map(([rating, icon]) => (
                  <Button
                    key={rating}
                    look="quiet"
                    icon={icon}
                    label={t(`trial.rate.${rating}`, { version: t(`trial.version.${version}`) })}
                    disabled={comparison[version].uses === 0}
                    onClick={() => runChange('skills.rate', { id: skill, rating, version })}
                  />
                ))}
              </td>
            ))}
          </tr>
        )}
      </tbody>
    </table>
  )
}

export function TrialButtons({ trial: { skill: id, comparison, canary } }: { trial: Trial }) {
  const isAdvised = canary ? canary.verdict === 'passed' : comparison.conclusion === 'better'
  return (
    <div className="row">
      <Button onClick={() => previewChange('trials.withdraw', { id })}>{t('trial.withdraw')}</Button>
      <Button
        look={isAdvised ? 'primary' : undefined}
        onClick={() => previewChange('trials.promote', { id }, { submitLabel: t('trial.submitPromote') })}
      >
        {t('trial.promote')}
      </Button>
    </div>
  )
}

function TrialCard({ trial }: { trial: Trial }) {
  const { state, proposal, projects, canary, uncounted, changed } = trial
  const difference = differenceOf(trial).map(say).join(' ')
  const date = formatDate(trial.startedAt)
  const title = canary
    ? t('canary.title', { tag: canary.tags.candidate, date })
    : t('trial.title', { proposal: proposal ?? '', date })
  const [conclusion, ...more] = conclusionOf(trial).map(say)
  const warnings = [
    ...projects.flatMap(leftOutOf),
    ...changed.map((version) => message(`trial.changed.${version}`)),
  ].map(say)
  return (
    <article className="box padded stack tight" aria-label={title}>
      <div className="row wrap">
        <h3>{title}</h3>
        <Badge tone={TONES[state]}>{t(`trial.state.${state}`)}</Badge>
        <span className="grow" />
        {state === 'running' && <TrialButtons trial={trial} />}
      </div>
      {projects.map(({ path, tools, alias }) => (
        <p key={path} className="row wrap hint">
          <Path path={path} />
          <span>{formatList(tools)}</span>
          {alias && state === 'running' && <span>{t('trial.alias', { alias })}</span>}
        </p>
      ))}
      {state === 'running' &&
        warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
      <div>
        <b>{conclusion}</b> {more.join(' ')}
        {state === 'running' && canary?.verdict === null && (
          <p className="hint">{t('canary.until', { time: formatMoment(canary.endsAt) })}</p>
        )}
        {difference && <p className="hint">{difference}</p>}
      </div>
      <Outcomes trial={trial} />
      {uncounted.uses + uncounted.ratings > 0 && (
        <p className="hint">{say(message('trial.uncounted', uncounted))}</p>
      )}
    </article>
  )
}

/** Shown while calls run a canary's releases instead of the files in the skill's folder. */
export function CanaryNotice({ skill }: { skill: string }) {
  const canary = useQuery('trials.list', { id: skill }).data?.find((trial) => trial.canary?.serves)?.canary
  return canary && <Notice tone="info">{canary.said.map(say).join(' ')}</Notice>
}

export function Trials({ skill }: { skill: string }) {
  const answer = useQuery('trials.list', { id: skill })
  return (
    <Section title={t('trial.section')} hint={t('trial.sectionHint')}>
      <Loaded answer={answer}>
        {(trials) =>
          trials.length === 0 ? (
            <p className="muted">{t('trial.none')}</p>
          ) : (
            trials.map((trial) => <TrialCard key={trial.id} trial={trial} />)
          )
        }
      </Loaded>
    </Section>
  )
}
