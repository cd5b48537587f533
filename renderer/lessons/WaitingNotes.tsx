import { WandSparkles } from 'lucide-react'
import type { CardDraft, Note } from '#shared/model/lessons.ts'
import type { Card, SkillDetail } from '#shared/model/skill.ts'
import { Notices } from '../changes/PlanParts.tsx'
import { Button } from '../components/Button.tsx'
import { Section } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { useDrafts } from '../data/drafts.ts'
import { discardDraft } from '../skill/editing/discard.ts'
import { costText } from '../skill/tests/wording.ts'
import { Failure, Working } from '../skill/Working.tsx'
import { t } from '../text/language.ts'
import { askToDistill } from './DistillDialog.tsx'
import { distilledKey, distilling, keepDistilled, readDistilled } from './distilled.ts'
import { DraftCard } from './DraftCard.tsx'
import { NoteList } from './NoteList.tsx'

interface Props {
  skill: SkillDetail
  cards: Card[]
  notes: Note[]
}

/** The notes that belong to no card yet, and the drafts that were made of them. */
export function WaitingNotes({ skill, cards, notes }: Props) {
  const { id } = skill
  const { running, error } = distilling.useActivity(id)
  const distilled = readDistilled(skill, useDrafts())
  const waiting = notes.filter(({ card }) => card === null)
  if (waiting.length === 0 && !distilled) return null

  const notesOf = (draft: CardDraft) => waiting.filter((note) => draft.notes.includes(note.id))
  const drafts = distilled?.drafts.filter((draft) => notesOf(draft).length > 0) ?? []
  const undrafted = waiting.filter((note) => !drafts.some((draft) => draft.notes.includes(note.id)))

  // Read again, because another draft may have been edited while this one was being saved.
  const replace = (old: CardDraft, replacement: CardDraft[]) => {
    const latest = readDistilled(skill)
    if (!latest) return
    const kept = latest.drafts.filter((draft) => notesOf(draft).length > 0)
    keepDistilled(skill, {
      ...latest,
      drafts: kept.flatMap((draft) => (draft.notes[0] === old.notes[0] ? replacement : draft)),
    })
  }

  return (
    <Section
      title={t('notes.waiting')}
      hint={t('notes.waitingHint')}
      actions={
        <Button
          icon={WandSparkles}
          disabled={Boolean(running ?? distilled)}
          onClick={() => askToDistill(skill)}
        >
          {t('distill.submit')}…
        </Button>
      }
    >
      {running && <Working job={running.job} title={t('distill.running')} />}
      <Failure error={error} onDismiss={() => distilling.setActivity(id, { error: undefined })} />
      <NoteList skill={id} notes={undrafted} />
      {distilled && (
        <>
          <Notice
            action={<Button onClick={() => discardDraft(distilledKey(skill))}>{t('common.discard')}</Button>}
          >
            {drafts.length === 0
              ? t('distill.overtaken')
              : distilled.model === null
                ? t('distill.prefilled')
                : t('distill.draftedBy', { model: distilled.model, cost: costText(distilled.cost) })}
          </Notice>
          <Notices notices={distilled.notices} />
        </>
      )}
      {drafts.map((draft) => (
        <DraftCard
          key={draft.notes[0]}
          skill={skill}
          cards={cards}
          draft={draft}
          notes={notesOf(draft)}
          onChange={(edited) => replace(draft, [edited])}
          onSaved={() => replace(draft, [])}
        />
      ))}
    </Section>
  )
}
