import { RotateCcw, Tag } from 'lucide-react'
import { useState } from 'react'
import type { PrincipleHistory, Release } from '#shared/model/releases.ts'
import { isManaged, type Iteration, type SkillDetail } from '#shared/model/skill.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Diffs } from '../components/Diff.tsx'
import { Checkbox, Choice } from '../components/fields.tsx'
import { Badge, Loaded } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { Scrollable } from '../components/Scrollable.tsx'
import { HISTORY_VIEWS } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { askToRelease } from '../review/ReleaseDialog.tsx'
import { FollowChoice } from '../sync/FollowChoice.tsx'
import { dotted, formatMoment } from '../text/format.ts'
import { say, sayReason, t } from '../text/language.ts'

const why = ({ reasonGiven, reason, summary }: Iteration) =>
  reasonGiven ? sayReason(reason, summary) : say(summary)
const credit = ({ author, proposedBy }: Iteration) =>
  proposedBy === null ? author : t('history.credit', { author, proposedBy })

interface Subject {
  id: string
  /** A rollback takes back the cards too. */
  exact: boolean
}

function RollBack({ id, exact, to }: Subject & { to: number | string }) {
  const options = { submitLabel: t('history.rollback'), reason: 'optional' } as const
  const preview = () =>
    typeof to === 'number'
      ? previewChange('history.rollback', { id, exact, iteration: to }, options)
      : previewChange('releases.rollback', { id, exact, tag: to }, options)
  return (
    <Button look="quiet" icon={RotateCcw} onClick={preview}>
      {t('history.rollback')}…
    </Button>
  )
}

function IterationDiff({ id, iteration }: { id: string; iteration: number }) {
  return (
    <Loaded answer={useQuery('history.diff', { id, to: iteration })}>
      {(diffs) => <Diffs diffs={diffs} />}
    </Loaded>
  )
}

function Entry({ id, exact, entry, current }: Subject & { entry: Iteration; current: boolean }) {
  const { iteration, at, summary, reasonGiven } = entry
  const [open, setOpen] = useState(current && iteration > 1)
  const releases = useQuery('releases.list', { id }).data?.filter((each) => each.iteration === iteration)
  return (
    <li className="iteration stack tight" aria-label={`iteration-${iteration}`}>
      <div className="row top">
        <span className="iteration-number">{iteration}</span>
        <div className="grow">
          <b>{why(entry)}</b>
          <span className="hint">{dotted(reasonGiven && say(summary), credit(entry), formatMoment(at))}</span>
        </div>
        {releases?.map(({ tag }) => (
          <Badge key={tag} tone="good">
            {tag}
          </Badge>
        ))}
        {current ? (
          <Badge tone="accent">{t('history.current')}</Badge>
        ) : (
          <RollBack id={id} exact={exact} to={iteration} />
        )}
        <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
          {t('history.changes')}
        </Button>
      </div>
      {open && <IterationDiff id={id} iteration={iteration} />}
    </li>
  )
}

function Iterations({ missing, ...subject }: Subject & { missing: boolean }) {
  return (
    <Loaded answer={useQuery('history.list', { id: subject.id })}>
      {(history) => (
        <ol className="scroll divided">
          <Paged items={history.toReversed()} size={50}>
            {(entry, index) => (
              <Entry key={entry.iteration} {...subject} entry={entry} current={index === 0 && !missing} />
            )}
          </Paged>
        </ol>
      )}
    </Loaded>
  )
}

function ChangesSince({ id, tag }: { id: string; tag: string }) {
  return (
    <Loaded answer={useQuery('history.diff', { id, from: tag })}>
      {(diffs) => (diffs.length > 0 ? <Diffs diffs={diffs} /> : <p className="muted">{t('release.same')}</p>)}
    </Loaded>
  )
}

function ReleaseRow({ release, current, ...subject }: Subject & { release: Release; current: boolean }) {
  const { tag, iteration, notes, author, at } = release
  const [open, setOpen] = useState(false)
  const origin = iteration === null ? t('incoming.sync') : t('tests.iteration', { iteration })
  return (
    <li className="iteration stack tight" aria-label={tag}>
      <div className="row top">
        <div className="grow">
          <b>{tag}</b>
          <span className="hint">{dotted(origin, author, formatMoment(at))}</span>
          {notes && <p className="release-notes">{notes}</p>}
        </div>
        {current ? <Badge tone="accent">{t('history.current')}</Badge> : <RollBack {...subject} to={tag} />}
        <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
          {t('release.compare')}
        </Button>
      </div>
      {open && <ChangesSince id={subject.id} tag={tag} />}
    </li>
  )
}

function Releases({ missing, id, exact }: Subject & { missing: boolean }) {
  const live = useQuery('history.list', { id }).data?.at(-1)?.iteration
  return (
    <Loaded answer={useQuery('releases.list', { id })}>
      {(releases) =>
        releases.length === 0 ? (
          <p className="muted padded">{t('release.none')}</p>
        ) : (
          <ol className="scroll divided">
            <Paged items={releases.toReversed()} size={50}>
              {(release) => (
                <ReleaseRow
                  key={release.tag}
                  id={id}
                  release={release}
                  exact={exact}
                  current={!missing && release.iteration === live}
                />
              )}
            </Paged>
          </ol>
        )
      }
    </Loaded>
  )
}

function Principle({ principle: { text, current, events } }: { principle: PrincipleHistory }) {
  return (
    <li className="iteration stack tight">
      <b className={current ? '' : 'muted'}>{current ? text : <s>{text}</s>}</b>
      {events.map((event) => (
        <div key={event.iteration} className="row top">
          <span className="iteration-number">{event.iteration}</span>
          <div className="grow">
            {t(`principle.${event.kind}`, { why: why(event) })}
            <span className="hint">
              {dotted(
                event.reasonGiven && !event.proposedBy && say(event.summary),
                credit(event),
                formatMoment(event.at),
              )}
            </span>
            {event.text !== text && <q className="hint">{event.text}</q>}
          </div>
        </div>
      ))}
    </li>
  )
}

function Principles({ id }: { id: string }) {
  return (
    <Loaded answer={useQuery('history.principles', { id })}>
      {(principles) =>
        principles.length === 0 ? (
          <p className="muted padded">{t('principle.none')}</p>
        ) : (
          <Scrollable className="scroll" label={t('history.view.principles')}>
            <ol className="divided">
              <Paged items={principles} size={50}>
                {(principle, index) => <Principle key={index} principle={principle} />}
              </Paged>
            </ol>
          </Scrollable>
        )
      }
    </Loaded>
  )
}

export function HistoryTab({ skill }: { skill: SkillDetail }) {
  const [view, setView] = useState<(typeof HISTORY_VIEWS)[number]>('iterations')
  const [exact, setExact] = useState(false)
  const hasCards = Boolean(useQuery('cards.list', { id: skill.id }).data?.length)
  return (
    <>
      <div className="zone-bar row apart uncaptioned">
        <Choice
          label={t('history.view')}
          value={view}
          options={HISTORY_VIEWS.map((value) => ({ value, label: t(`history.view.${value}`) }))}
          onChange={setView}
        />
        {hasCards && view !== 'principles' && (
          <Checkbox label={t('history.cardsToo')} checked={exact} onChange={setExact} />
        )}
        {isManaged(skill.kind) && !skill.missing && (
          <Button icon={Tag} onClick={() => askToRelease(skill)}>
            {t('release.submit')}…
          </Button>
        )}
      </div>
      {view === 'iterations' && <Iterations id={skill.id} exact={exact} missing={skill.missing} />}
      {view === 'releases' && <FollowChoice id={skill.id} />}
      {view === 'releases' && <Releases id={skill.id} exact={exact} missing={skill.missing} />}
      {view === 'principles' && <Principles id={skill.id} />}
    </>
  )
}
