import { FlaskConical, Pencil } from 'lucide-react'
import { useState } from 'react'
import { withHunks } from '#shared/hunks.ts'
import { message } from '#shared/messages.ts'
import type { ProposalItem } from '#shared/model/app.ts'
import { lessonReason } from '#shared/model/lessons.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Diffs } from '../components/Diff.tsx'
import { Notice } from '../components/Notice.tsx'
import { explain, isOverCap } from '../data/call.ts'
import { draftKey, keepDraft, useDrafts } from '../data/drafts.ts'
import { useSkills } from '../data/library.ts'
import { showSkill } from '../data/navigation.ts'
import { useFileDraft } from '../skill/editing/use-file-draft.tsx'
import { formatMoment } from '../text/format.ts'
import { say, t } from '../text/language.ts'
import { StartTrialButton } from '../trials/StartTrialButton.tsx'
import { askToCheck } from './CheckDialog.tsx'
import { Hunks } from './Hunks.tsx'
import { ProposalEditor } from './ProposalEditor.tsx'
import { ProposalEvidence } from './ProposalEvidence.tsx'
import { ReviewCard } from './ReviewCard.tsx'

/** What the person would approve: all of it, some hunks, or their own edit. */
function useChoice({ skill, proposal, stale, diff, hunks }: ProposalItem) {
  const path = useSkills().find(({ id }) => id === skill)?.path ?? skill
  const key = draftKey(path, 'proposal', String(proposal))
  const before = diff.before ?? ''
  const draft = useFileDraft(key, diff.path, before)
  const base = useDrafts((drafts) => drafts[key]?.base) ?? before
  const [opened, setOpened] = useState(false)
  // When SKILL.md changes, the hunks get new keys and none is ticked. So an unticked hunk is never approved by accident.
  const [ticked, setTicked] = useState<string[]>()

  const taken = hunks.filter((hunk) => ticked?.includes(hunk.key) ?? true)
  const isPart = taken.length < hunks.length
  const chosen = withHunks(before, stale ? hunks : taken)
  const keys = taken.map((hunk) => hunk.key)
  return {
    draft,
    base,
    keys,
    setTicked,
    editing: opened || draft.dirty,
    text: draft.dirty ? draft.text : chosen,
    input: draft.dirty
      ? { proposal, text: draft.text, base }
      : { proposal, hunks: isPart ? keys : undefined },
    isEmpty: !draft.dirty && isPart && keys.length === 0,
    differs: draft.dirty ? ('edited' as const) : isPart ? ('part' as const) : undefined,
    open: () => setOpened(true),
    edit: (text: string) => {
      setOpened(true)
      keepDraft(key, text === chosen && base === before ? null : { base, text })
    },
    close: () => {
      draft.discard()
      setOpened(false)
    },
  }
}

export function Proposal({ item }: { item: ProposalItem }) {
  const { skill, proposal, author, reason, at, stale, rebased, evidence, diff, hunks } = item
  const choice = useChoice(item)
  const { draft, editing, input, differs } = choice
  const [overCap, setOverCap] = useState<unknown>()
  // An edit that was under way when the proposal went stale can still be merged by hand.
  const applies = !stale || draft.dirty

  const approve = async () => {
    const send = () =>
      previewChange('proposals.approve', input, { submitLabel: t('review.approve'), reason: 'optional' })
    setOverCap(undefined)
    try {
      await (draft.dirty ? draft.save(send) : send())
    } catch (error) {
      if (!isOverCap(error)) throw error
      setOverCap(error)
    }
  }

  return (
    <ReviewCard
      item={item}
      title={evidence ? t(`proposal.title.${evidence.kind}`) : undefined}
      decision={
        <>
          <Button onClick={() => runChange('proposals.reject', { proposal })}>{t('review.reject')}</Button>
          {applies && (
            <Button look="primary" disabled={choice.isEmpty} onClick={approve}>
              {differs ? t(`proposal.approve.${differs}`) : t('review.approve')}…
            </Button>
          )}
        </>
      }
    >
      <div>
        <q className="reason">
          {evidence && evidence.kind !== 'candidate' ? say(lessonReason(evidence)) : reason}
        </q>
        <span className="hint">{t('proposal.by', { author, when: formatMoment(at) })}</span>
      </div>
      {stale && <Notice tone="warning">{draft.dirty ? t('proposal.staleEdit') : t('proposal.stale')}</Notice>}
      {rebased && (
        <Notice>{say(message(hunks.length > 0 ? 'proposal.rebased' : 'proposal.alreadyIn'))}</Notice>
      )}
      {overCap !== undefined && (
        <Notice
          tone="danger"
          action={<Button onClick={() => showSkill(skill, 'method')}>{t('zone.showMethod')}</Button>}
        >
          <p>{explain(overCap)}</p>
          <p>{t('proposal.overCap')}</p>
        </Notice>
      )}
      {editing && <ProposalEditor path={diff.path} text={choice.text} onChange={choice.edit} />}
      {editing || stale || (hunks.length < 2 && !differs) ? (
        <Diffs diffs={[{ ...diff, before: choice.base, after: choice.text }]} />
      ) : (
        <Hunks hunks={hunks} ticked={choice.keys} onChange={choice.setTicked} />
      )}
      {(applies || editing) && (
        <div className="row wrap">
          {editing ? (
            <Button onClick={choice.close}>{draft.dirty ? t('common.discard') : t('common.cancel')}</Button>
          ) : (
            <Button icon={Pencil} onClick={choice.open}>
              {t('common.edit')}
            </Button>
          )}
          <Button
            icon={FlaskConical}
            disabled={choice.isEmpty || !applies}
            onClick={() => askToCheck(skill, { kind: 'proposal', ...input })}
          >
            {t('check.submit')}…
          </Button>
          {/* A trial uses the whole, unedited proposal. */}
          {!stale && !differs && <StartTrialButton skill={skill} proposal={proposal} />}
        </div>
      )}
      <ProposalEvidence item={item} differs={differs} />
    </ReviewCard>
  )
}
