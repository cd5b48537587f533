import './match.css'
import { Command } from 'cmdk'
import { create } from 'zustand'
import { CLOSEST_FEW, CONFIDENT, type Match } from '#shared/model/agents.ts'
import { Modal } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { JobProgress } from '../components/JobProgress.tsx'
import { Badge, Loaded } from '../components/layout.tsx'
import { useAfterPause } from '../components/use-after-pause.ts'
import { showCard, showSkill } from '../data/navigation.ts'
import { useSteadyQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { ModelNote } from './ModelNote.tsx'
import { prepareSearch } from './use-found.ts'

/** Kept outside the dialog, so that one can open a match and come back for the next. */
const useTask = create(() => '')
const setTask = (task: string) => useTask.setState(task, true)

function MatchRow({ match: { id, description, confidence, weak, words, card } }: { match: Match }) {
  const confident = confidence >= CONFIDENT
  return (
    <>
      <div className="grow">
        <div className="row">
          <b className="clip">{id}</b>
          {confident && <Badge tone="good">{t('match.strong')}</Badge>}
          {weak && <Badge>{t('match.weak')}</Badge>}
        </div>
        <p className="muted clip">{description}</p>
        {card && <p className="clip">{t('match.card', { title: card.title })}</p>}
        {words.length > 0 && (
          <p className="row wrap hint words">
            {t('match.words')}
            {words.map((word) => (
              <mark key={word}>{word}</mark>
            ))}
          </p>
        )}
      </div>
      <div className={confident ? 'confidence confident' : 'confidence'} title={t('match.confidence')}>
        {/* Rounded down, so that a match just short of the threshold never reads as on it. */}
        <b>{Math.floor(confidence * 100)}%</b>
        <progress aria-hidden value={confidence} />
      </div>
    </>
  )
}

function Matches({ text, onOpen }: { text: string; onOpen: (match: Match) => void }) {
  const answer = useSteadyQuery('agents.match', { text, closest: CLOSEST_FEW, wait: false })
  const matches = answer.data ?? []
  return (
    <>
      {matches[0]?.weak && <p className="only-weak muted">{t('match.onlyWeak')}</p>}
      <Command.List label={t('picker.skills')} hidden={matches.length === 0}>
        {matches.map((match) => (
          <Command.Item key={match.id} value={match.id} onSelect={() => onOpen(match)}>
            <MatchRow match={match} />
          </Command.Item>
        ))}
      </Command.List>
      <output>
        {answer.data === undefined && answer.error === undefined && (
          <p className="padded muted">{t('match.looking')}</p>
        )}
        <Loaded answer={answer}>
          {({ length }) => length === 0 && <p className="padded">{t('match.none')}</p>}
        </Loaded>
      </output>
    </>
  )
}

/** The input names its list to screen readers, so one must exist before anything is typed. */
function Invitation() {
  return (
    <>
      <Command.List hidden />
      <p className="padded muted">{t('match.hint')}</p>
    </>
  )
}

function Matcher({ onClose }: { onClose: () => void }) {
  const task = useTask()
  const text = useAfterPause(task.trim())
  const open = ({ id, card }: Match) => {
    onClose()
    if (card) showCard(id, card.path)
    else showSkill(id, 'overview')
  }
  return (
    <Modal className="palette matcher" label={t('action.match')} onClose={onClose}>
      <Command label={t('action.match')} shouldFilter={false} vimBindings={false} loop>
        <Command.Input
          value={task}
          onValueChange={setTask}
          onFocus={(event) => {
            event.target.select()
            prepareSearch()
          }}
          placeholder={t('action.match')}
        />
        {text ? <Matches text={text} onOpen={open} /> : <Invitation />}
      </Command>
      <ModelNote />
      <footer className="row">
        <p className="hint grow">{t('match.offered')}</p>
        <JobProgress />
      </footer>
    </Modal>
  )
}

export function openMatcher(task?: string): void {
  if (task !== undefined) setTask(task)
  openDialog((close) => <Matcher onClose={close} />)
}
