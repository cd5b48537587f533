import { message } from '#shared/messages.ts'
import type { ProposalItem } from '#shared/model/app.ts'
import type { LessonEvidence } from '#shared/model/lessons.ts'
import type { ProposalCheck } from '#shared/model/releases.ts'
import { checkWarnings, optimiserTests } from '#shared/regression-words.ts'
import { Notices } from '../changes/PlanParts.tsx'
import { Notice } from '../components/Notice.tsx'
import { Paged } from '../components/Paged.tsx'
import { dotted, formatMoment } from '../text/format.ts'
import { say, shortenPath, t } from '../text/language.ts'
import { RegressionView } from './RegressionView.tsx'

function Lesson({ card, occasions, occurrences, contradicts, room }: LessonEvidence) {
  return (
    <ul className="box divided" aria-label={t('proposal.evidence')}>
      <li>
        <b>{say(message('proposal.card', { title: card.title, count: occasions }))}</b>
        {contradicts && <p>{say(message('proposal.contradicts', { principle: contradicts }))}</p>}
      </li>
      <Paged items={occurrences} size={5}>
        {({ id, text, at, author, conversation, project }) => (
          <li key={id}>
            {text}
            <span className="hint">
              {dotted(
                author,
                formatMoment(at),
                conversation && t('proposal.conversation', { conversation }),
                project && shortenPath(project),
              )}
            </span>
          </li>
        )}
      </Paged>
      {room && (
        <li>
          {say(message(`proposal.room.${room.action}`))}
          {room.principles.map((principle, index) => (
            <q key={index} className="reason">
              {principle}
            </q>
          ))}
        </li>
      )}
    </ul>
  )
}

interface Props {
  item: ProposalItem
  /** How what would be approved differs from the proposal. */
  differs: 'part' | 'edited' | undefined
}

function Check({ check, differs }: { check: ProposalCheck } & Pick<Props, 'differs'>) {
  const uncovered = differs && check.whole ? [message(`proposal.untested.${differs}`)] : []
  return (
    <>
      <Notices tone="warning" notices={[...checkWarnings(check), ...uncovered]} />
      <RegressionView regression={check.regression} />
      <p className="hint">{say(message('proposal.checked', { when: formatMoment(check.at) }))}</p>
    </>
  )
}

export function ProposalEvidence({ item, differs }: Props) {
  const { evidence, check, rebased } = item
  const tests = optimiserTests(item)
  const untested = differs ?? (rebased ? 'rebased' : undefined)
  return (
    <>
      {check && <Check check={check} differs={differs} />}
      {tests && untested && <Notice tone="warning">{say(message(`proposal.untested.${untested}`))}</Notice>}
      {tests && <RegressionView regression={tests} />}
      {evidence?.kind === 'candidate' ? (
        <p className="hint">{say(message('proposal.scores', { run: evidence.run, ...evidence.scores }))}</p>
      ) : (
        evidence && <Lesson {...evidence} />
      )}
    </>
  )
}
