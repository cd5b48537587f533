import { ThumbsDown, ThumbsUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SkillDetail } from '#shared/model/skill.ts'
import { points, SIGNALS, USAGE_WINDOW_DAYS, type SignalName } from '#shared/score.ts'
import { runChange } from '../../changes/change.tsx'
import { openCompare } from '../../compare/CompareDialog.tsx'
import { Button } from '../../components/Button.tsx'
import { Section } from '../../components/layout.tsx'
import { ScoreBar } from '../../components/ScoreBar.tsx'
import { useOverview, useToolName } from '../../data/library.ts'
import { showSkill } from '../../data/navigation.ts'
import { dotted, formatAgo, formatDate, formatList, formatMoment, formatNumber } from '../../text/format.ts'
import { t } from '../../text/language.ts'

/** Without a `fact`, the signal was not measured. */
interface Evidence {
  fact?: ReactNode
  detail?: ReactNode
}

function successEvidence({ usage: { outcomes } }: SkillDetail): Evidence {
  const { ratedGood, ratedBad, testedGood, testedBad, inferredGood, inferredBad } = outcomes
  const rated = ratedGood + ratedBad > 0 && t('why.rated', { good: ratedGood, bad: ratedBad })
  const inferred =
    inferredGood + inferredBad > 0 && t('why.inferred', { good: inferredGood, bad: inferredBad })
  const tested = testedGood + testedBad > 0 && t('why.tested', { good: testedGood, bad: testedBad })
  if (rated || tested) return { fact: dotted(rated, tested), detail: inferred }
  return { fact: inferred || undefined, detail: t('why.rateHint') }
}

function useEvidence(skill: SkillDetail): Record<SignalName, Evidence> {
  const { observed } = useOverview()
  const toolName = useToolName()
  const { signals, closest, lastUsed, usage } = skill
  const isUnreadable = signals.usage.raw === null
  const measured = !isUnreadable && (observed.length > 0 || lastUsed !== null)
  const watched = observed.map(({ tool, since }) =>
    t('why.since', { tool: toolName(tool), date: formatDate(since) }),
  )
  const byTool = usage.byTool.map(({ tool, uses }) => `${toolName(tool)} ${formatNumber(uses)}`).join(' · ')
  const unseen =
    observed.length > 0 ? t('why.observed', { tools: formatList(watched) }) : t('why.noTranscripts')
  const whyUnreadable =
    skill.tools.length > 0
      ? t('why.unmeasuredTools', { tools: formatList(skill.tools.map(toolName)) })
      : t('why.unmeasuredBefore')
  return {
    usage: {
      fact: measured ? t('why.uses', { count: signals.usage.raw ?? 0, days: USAGE_WINDOW_DAYS }) : undefined,
      detail: isUnreadable ? whyUnreadable : byTool || unseen,
    },
    community:
      signals.community.raw === null
        ? { detail: t('why.typical') }
        : { fact: t('why.community', { count: signals.community.raw }), detail: t('why.communityFrom') },
    uniqueness: closest
      ? {
          fact: t('why.similar', { percent: points(closest.similarity) }),
          detail: (
            <>
              <Button look="link" onClick={() => showSkill(closest.id)}>
                {closest.id}
              </Button>
              {' · '}
              <Button look="link" onClick={() => openCompare(skill.id, closest.id)}>
                {t('compare.open')}…
              </Button>
            </>
          ),
        }
      : { fact: signals.uniqueness.raw === null ? undefined : t('why.alone') },
    success: successEvidence(skill),
    recency:
      lastUsed === null
        ? { fact: measured ? t('state.unused') : undefined }
        : { fact: t('why.lastUsed', { when: formatAgo(lastUsed) }), detail: formatMoment(lastUsed) },
  }
}

export function WhyRanked({ skill }: { skill: SkillDetail }) {
  const evidence = useEvidence(skill)
  const rate = (rating: 'good' | 'bad') => runChange('skills.rate', { id: skill.id, rating })
  return (
    <Section title={t('why.title', { rank: skill.rank })} actions={<ScoreBar signals={skill.signals} />}>
      <div className="box divided">
        {SIGNALS.map((name) => {
          const { fact, detail } = evidence[name]
          const { norm, weight, raw } = skill.signals[name]
          return (
            <div key={name} className="signal">
              <span className="legend" title={t(`signalHint.${name}`)}>
                <i className={raw === null ? 'swatch assumed' : 'swatch'} data-signal={name} />
                {t(`signal.${name}`)}
              </span>
              <span>
                {fact ?? <span className="muted">{t('why.notMeasured')}</span>}
                {detail && <span className="hint">{detail}</span>}
              </span>
              <span className="muted" title={t('why.points')}>
                <b>{(norm * weight * 100).toFixed(1)}</b> / {points(weight)}
              </span>
            </div>
          )
        })}
        <div className="row">
          <span className="grow muted">{t('why.ask')}</span>
          <Button icon={ThumbsUp} onClick={() => rate('good')}>
            {t('why.good')}
          </Button>
          <Button icon={ThumbsDown} onClick={() => rate('bad')}>
            {t('why.bad')}
          </Button>
        </div>
      </div>
    </Section>
  )
}
