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

/** The plan names every later operation that goes with it, and needs consent for those. */
const previewUndo = (operation: number) =>
  previewChange('log.undo', { operation, withLater: true }, { submitLabel: t('common.undo') })

function Changes({ operation }: { operation: number }) {
  return (
    <Loaded answer={useQuery('log.changes', { operation })}>
      {(changes) => <ChangeList changes={changes} />}
    </Loaded>
  )
}

function Entry({ entry }: { entry: LogEntry }) {
  const { id, at, author, via, summary, reason, state, undoes, canUndo, whyNot, blockedBy, changeCount } =
    entry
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
            {t('log.number', { id })} · {formatMoment(at)} · {author} · {t(`via.${via}`)}
          </span>
          {whyNot && <span className="hint">{say(whyNot)}</span>}
        </div>
        {changeCount > 0 && (
          <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
            {t('log.changes', { count: changeCount })}
          </Button>
        )}
        {state !== 'done' && (
          <Badge tone={state === 'reversed' ? 'warning' : undefined}>{t(`log.${state}`)}</Badge>
        )}
        {(canUndo || blockedBy !== null) && (
          <Button icon={Undo2} look={canUndo ? undefined : 'quiet'} onClick={() => previewUndo(id)}>
            {t(canUndo ? 'common.undo' : 'log.undoWithLater')}…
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
