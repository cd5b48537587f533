import { EyeOff } from 'lucide-react'
import { useState } from 'react'
import type { HealthAlert } from '#shared/model/health.ts'
import type { FailingSkill, Overlap, RetirableSkill, UnusedGroup } from '#shared/model/insights.ts'
import type { Patrol } from '#shared/model/optimize.ts'
import { points } from '#shared/score.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { openCompare } from '../compare/CompareDialog.tsx'
import { Button } from '../components/Button.tsx'
import { Badge } from '../components/layout.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { VirtualList } from '../components/VirtualList.tsx'
import { showSkill } from '../data/navigation.ts'
import { folderName, formatAgo, targetName } from '../text/format.ts'
import { say, t } from '../text/language.ts'
import { openTidy } from '../tidy/TidyDialog.tsx'
import { targetKey } from '../tools/target.ts'
import { showRunPart } from '../runnable/view.ts'
import { RowSection } from './RowSection.tsx'

const switchOff = (ids: string[], tools: string[], project: string | null) =>
  ({ ids, tools, project: project ?? undefined, to: 'off' }) as const

function UnusedRow({ group }: { group: UnusedGroup }) {
  const { tool, toolName, project, skills, tokens, observedDays } = group
  const [open, setOpen] = useState(false)
  const name = targetName(toolName, project)
  const hide = (ids: string[]) => openTidy({ ids, tools: [tool] })
  return (
    <article className="stack tight" aria-label={name}>
      <div className="row">
        <div className="grow">
          <b>{name}</b>
          <p className="muted">{t('unused.ask', { count: skills.length, days: observedDays, tokens })}</p>
        </div>
        <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
          {t('common.skills', { count: skills.length })}
        </Button>
        <Button onClick={() => hide(skills)}>{t('unused.hide')}</Button>
      </div>
      {open && (
        <VirtualList label={t('picker.skills')} items={skills}>
          {(skill) => (
            <>
              <SkillLink id={skill} />
              <span className="grow" />
              <Button
                look="quiet"
                icon={EyeOff}
                label={t('unused.hideOne', { skill })}
                onClick={() => hide([skill])}
              />
            </>
          )}
        </VirtualList>
      )}
    </article>
  )
}

export function Unused({ groups }: { groups: UnusedGroup[] }) {
  return (
    <RowSection title={t('unused.title')} hint={t('unused.hint')} empty={t('unused.empty')} items={groups}>
      {(group) => <UnusedRow key={targetKey(group)} group={group} />}
    </RowSection>
  )
}

export function Overlapping({ pairs }: { pairs: Overlap[] }) {
  const groups = [...Map.groupBy(pairs, ({ keep }) => keep)]
  return (
    <RowSection title={t('overlap.title')} hint={t('overlap.hint')} empty={t('overlap.empty')} items={groups}>
      {([keep, others]) => (
        <article key={keep} className="stack tight" aria-label={keep}>
          <div className="row">
            <SkillLink id={keep} />
          </div>
          {others.map(({ drop, similarity }) => (
            <div key={drop} className="row">
              <p className="row grow muted likeness">
                {t('overlap.like', { percent: points(similarity) })}
                <SkillLink id={drop} />
              </p>
              <Button onClick={() => openCompare(keep, drop)}>{t('compare.open')}…</Button>
            </div>
          ))}
        </article>
      )}
    </RowSection>
  )
}

function TurnOff({ id, linkedIn }: Pick<FailingSkill, 'id' | 'linkedIn'>) {
  return [...Map.groupBy(linkedIn, ({ project }) => project)].map(([project, places]) => {
    const tools = places.map(({ tool }) => tool)
    return (
      <Button key={project} onClick={() => previewChange('targets.switch', switchOff([id], tools, project))}>
        {project === null ? t('failing.off') : t('failing.offIn', { project: folderName(project) })}
      </Button>
    )
  })
}

function FailingRow({ skill: { id, good, bad, inferredOnly, linkedIn } }: { skill: FailingSkill }) {
  return (
    <article className="row wrap" aria-label={id}>
      <div className="grow">
        <SkillLink id={id} />
        <p className="muted">
          {t('failing.counts', { bad, total: good + bad })}{' '}
          {inferredOnly && <Badge>{t('failing.inferred')}</Badge>}
        </p>
      </div>
      <TurnOff id={id} linkedIn={linkedIn} />
      <Button onClick={() => showSkill(id, 'method')}>{t('zone.showMethod')}</Button>
    </article>
  )
}

export function Failing({ skills }: { skills: FailingSkill[] }) {
  return (
    <RowSection title={t('failing.title')} hint={t('failing.hint')} empty={t('failing.empty')} items={skills}>
      {(skill) => <FailingRow key={skill.id} skill={skill} />}
    </RowSection>
  )
}

/** Most people never run a benchmark, so this is there only when it has something to say. */
export function Retirable({ skills }: { skills: RetirableSkill[] }) {
  if (skills.length === 0) return null
  return (
    <RowSection title={t('retirable.title')} hint={t('retirable.hint')} empty="" items={skills}>
      {({ id, withSkill, without, linkedIn }) => (
        <article key={id} className="row wrap" aria-label={id}>
          <div className="grow">
            <SkillLink id={id} />
            <p className="muted">
              {t('retirable.rates', { withSkill: points(withSkill), without: points(without) })}
            </p>
          </div>
          <TurnOff id={id} linkedIn={linkedIn} />
          <Button onClick={() => showSkill(id, 'tests')}>{t('retirable.show')}</Button>
        </article>
      )}
    </RowSection>
  )
}

export function HealthAlerts({ alerts }: { alerts: HealthAlert[] }) {
  if (alerts.length === 0) return null
  return (
    <RowSection title={t('health.alerts')} empty="" items={alerts}>
      {({ skill, kind, said }) => (
        <article key={`${kind} ${skill}`} className="row" aria-label={skill}>
          <div className="grow">
            <SkillLink id={skill} />
            <p className="muted">
              <Badge tone={kind === 'errors' ? 'danger' : 'warning'}>{t(`health.alert.${kind}`)}</Badge>{' '}
              {say(said)}
            </p>
          </div>
          <Button
            onClick={() => (kind === 'errors' ? showRunPart(skill, 'health') : showSkill(skill, 'improve'))}
          >
            {t(`health.show.${kind}`)}
          </Button>
        </article>
      )}
    </RowSection>
  )
}

export function FailedPatrols({ patrols }: { patrols: Patrol[] }) {
  if (patrols.length === 0) return null
  return (
    <RowSection title={t('patrolled.title')} hint={t('patrolled.hint')} empty="" items={patrols}>
      {({ skill, last }) => (
        <article key={skill} className="row wrap" aria-label={skill}>
          <div className="grow">
            <SkillLink id={skill} />
            {last && (
              <p className="muted">
                <Badge tone={last.verdict === 'fail' ? 'danger' : 'warning'}>
                  {t(last.verdict === 'fail' ? 'patrolled.fail' : 'patrolled.error')}
                </Badge>{' '}
                {formatAgo(last.at)} · {say(last.said)}
              </p>
            )}
          </div>
          <Button onClick={() => runChange('patrols.set', { id: skill, everyDays: null })}>
            {t('patrolled.end')}
          </Button>
          <Button onClick={() => showSkill(skill, 'tests')}>{t('patrolled.show')}</Button>
        </article>
      )}
    </RowSection>
  )
}
