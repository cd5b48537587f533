import { RotateCcw } from 'lucide-react'
import { useState } from 'react'
import type { Iteration, SkillDetail } from '#shared/model/skill.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Diffs } from '../components/Diff.tsx'
import { Badge, Loaded } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { useQuery } from '../data/query.ts'
import { formatMoment } from '../text/format.ts'
import { say, t } from '../text/language.ts'

function IterationDiff({ id, iteration }: { id: string; iteration: number }) {
  return (
    <Loaded answer={useQuery('history.diff', { id, to: iteration })}>
      {(diffs) => <Diffs diffs={diffs} />}
    </Loaded>
  )
}

function Entry({ id, entry, current }: { id: string; entry: Iteration; current: boolean }) {
  const { iteration, at, author, summary, reason, reasonGiven } = entry
  const [open, setOpen] = useState(current && iteration > 1)
  const rollBack = t('history.rollback')
  return (
    <li className="iteration stack tight" aria-label={`iteration-${iteration}`}>
      <div className="row top">
        <span className="iteration-number">{iteration}</span>
        <div className="grow">
          <b>{reasonGiven ? reason : say(summary)}</b>
          <span className="hint">
            {[reasonGiven && say(summary), author, formatMoment(at)].filter(Boolean).join(' · ')}
          </span>
        </div>
        {current ? (
          <Badge tone="accent">{t('history.current')}</Badge>
        ) : (
          <Button
            look="quiet"
            icon={RotateCcw}
            onClick={() =>
              previewChange(
                'history.rollback',
                { id, iteration },
                { submitLabel: rollBack, reason: 'optional' },
              )
            }
          >
            {rollBack}…
          </Button>
        )}
        <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
          {t('history.changes')}
        </Button>
      </div>
      {open && <IterationDiff id={id} iteration={iteration} />}
    </li>
  )
}

export function HistoryTab({ skill: { id, missing } }: { skill: SkillDetail }) {
  return (
    <Loaded answer={useQuery('history.list', { id })}>
      {(history) => (
        <ol className="scroll divided">
          <Paged items={history.toReversed()} size={50}>
            {(entry, index) => (
              <Entry key={entry.iteration} id={id} entry={entry} current={index === 0 && !missing} />
            )}
          </Paged>
        </ol>
      )}
    </Loaded>
  )
}
