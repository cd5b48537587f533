import type { ReviewItem } from '#shared/model/app.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { draftItems, draftKey, skillPathOf, useDraftKeys } from '../data/drafts.ts'
import { useSkills } from '../data/library.ts'
import { useFileDraft } from '../skill/editing/use-file-draft.tsx'
import { t } from '../text/language.ts'
import { ProposalEditor } from './ProposalEditor.tsx'
import { ReviewCard } from './ReviewCard.tsx'

interface Stranded {
  skill: string
  draftKey: string
}

/** Unsaved edits of proposals that have since been approved or rejected. */
export function useStrandedEdits(items: ReviewItem[]): Stranded[] {
  const keys = useDraftKeys()
  const paths = new Set(keys.map(skillPathOf))
  const waits = (skill: string, number: string) =>
    items.some((item) => item.kind === 'proposal' && item.skill === skill && String(item.proposal) === number)
  return useSkills()
    .filter(({ path }) => paths.has(path))
    .flatMap(({ id, path }) =>
      draftItems(keys, draftKey(path, 'proposal'))
        .filter((number) => !waits(id, number))
        .map((number) => ({ skill: id, draftKey: draftKey(path, 'proposal', number) })),
    )
}

export function StrandedEdit({ skill, draftKey: key }: Stranded) {
  const draft = useFileDraft(key, 'SKILL.md', null)
  const revise = (text: string, base: string | null) =>
    previewChange('zones.revise', { id: skill, text, base: base ?? undefined }, { reason: 'required' })
  return (
    <ReviewCard
      item={{ kind: 'proposal', skill }}
      title={t('proposal.stranded')}
      decision={
        <>
          <Button onClick={draft.discard}>{t('common.discard')}</Button>
          <Button look="primary" onClick={() => draft.save(revise)}>
            {t('method.review')}
          </Button>
        </>
      }
    >
      <ProposalEditor path={draft.path} text={draft.text} onChange={draft.edit} />
    </ReviewCard>
  )
}
