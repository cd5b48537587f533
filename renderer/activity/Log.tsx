import { History, Undo2 } from 'lucide-react'
import { useState } from 'react'
import type { LogEntry } from '#shared/model/plan.ts'
import { previewChange } from '../changes/change.tsx'
import { ChangeList } from '../changes/PlanParts.tsx'
import { Button } from '../components/Button.tsx'
import { Badge, EmptyState, Loaded } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { useQuery } from '../data/query.ts'
import { formatMoment } from '../text/format.ts'
import { say, sayReason, t } from '../text/language.ts'

const ENTRIES_READ = 2000

function Changes({ operation }: { operation: number }) {
  return (
    <Loaded answer={useQuery('log.changes', { operation })}>
      {(changes) => <ChangeList changes={changes} />}
    </Loaded>
  )
}

function Entry({
  entry: { id, at, author, via, summary, reason, state, undoes, canUndo, changeCount },
}: {
  entry: LogEntry
}) {
  const [open, setOpen] = useState(false)
  return (
    <li className="stack tight">
      <div className="row">
        <div className="grow">
          <span className={state === 'done' ? undefined : 'muted'}>
            {undoes === null ? say(summary) : t('log.undoing', { summary: say(summary) })}
          </span>
          {reason && <q className="reason">{sayReason(reason, summary)}</q>}
          <span className="hint">
            {formatMoment(at)} · {author} · {t(`via.${via}`)}
          </span>
        </div>
        {changeCount > 0 && (
          <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
            {t('log.changes', { count: changeCount })}
          </Button>
        )}
        {state !== 'done' && (
          <Badge tone={state === 'reversed' ? 'warning' : undefined}>{t(`log.${state}`)}</Badge>
        )}
        {canUndo && (
          <Button
            icon={Undo2}
            onClick={() => previewChange('log.undo', { operation: id }, { submitLabel: t('common.undo') })}
          >
            {t('common.undo')}…
          </Button>
        )}
      </div>
      {open && <Changes operation={id} />}
    </li>
  )
}

export function Log() {
  return (
    <Loaded answer={useQuery('log.list', { limit: ENTRIES_READ })}>
      {(entries) =>
        entries.length === 0 ? (
          <EmptyState icon={History} title={t('log.empty')} hint={t('log.emptyHint')} />
        ) : (
          <div className="scroll page">
            <ol className="box divided">
              <Paged items={entries} size={100}>
                {(entry) => <Entry key={entry.id} entry={entry} />}
              </Paged>
            </ol>
          </div>
        )
      }
    </Loaded>
  )
}
