import { message } from '#shared/messages.ts'
import type { Evidence } from '#shared/model/app.ts'
import type { LessonEvidence } from '#shared/model/lessons.ts'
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
  evidence: Evidence
  /** How what would be approved differs from what was tested. */
  differs: 'part' | 'edited' | 'rebased' | undefined
}

export function ProposalEvidence({ evidence, differs }: Props) {
  if (evidence.kind !== 'candidate') return <Lesson {...evidence} />
  const { run, scores, regression } = evidence
  return (
    <>
      {differs && <Notice tone="warning">{say(message(`proposal.untested.${differs}`))}</Notice>}
      <RegressionView regression={regression} />
      <p className="hint">{say(message('proposal.scores', { run, ...scores }))}</p>
    </>
  )
}
