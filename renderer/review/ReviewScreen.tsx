import { CheckCheck } from 'lucide-react'
import type { ReviewItem } from '#shared/model/app.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Diffs } from '../components/Diff.tsx'
import { EmptyState, Loaded, Path, ScreenHeader } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { useQuery } from '../data/query.ts'
import { removeSkills } from '../library/skill-actions.ts'
import { t } from '../text/language.ts'
import { OutsideEditButtons } from './OutsideEditButtons.tsx'
import { PointerButtons } from './PointerButtons.tsx'
import { Proposal } from './Proposal.tsx'
import { ReviewCard } from './ReviewCard.tsx'

function Decision({ item }: { item: Exclude<ReviewItem, { kind: 'proposal' }> }) {
  const id = item.skill
  switch (item.kind) {
    case 'changed':
      return <OutsideEditButtons id={id} />
    case 'pointer':
      return <PointerButtons id={id} />
    case 'missing': {
      const { iteration } = item
      const restore = t('common.restore')
      return (
        <>
          <Button onClick={() => removeSkills([{ id }])}>{t('common.remove')}</Button>
          {iteration !== null && (
            <Button
              look="primary"
              onClick={() => previewChange('history.rollback', { id, iteration }, { submitLabel: restore })}
            >
              {restore}…
            </Button>
          )}
        </>
      )
    }
  }
}

function Item({ item }: { item: ReviewItem }) {
  if (item.kind === 'proposal') return <Proposal item={item} />
  return (
    <ReviewCard item={item} decision={<Decision item={item} />}>
      {item.kind === 'missing' ? <Path path={item.path} /> : <Diffs diffs={[item.diff]} />}
    </ReviewCard>
  )
}

export function ReviewScreen() {
  return (
    <>
      <ScreenHeader title={t('action.review')} hint={t('review.hint')} />
      <Loaded answer={useQuery('review.list', {})}>
        {(items) =>
          items.length === 0 ? (
            <EmptyState icon={CheckCheck} title={t('review.empty')} hint={t('review.emptyHint')} />
          ) : (
            <div className="scroll page stack">
              <Paged items={items} size={20}>
                {(item) => (
                  <Item
                    key={item.kind === 'proposal' ? item.proposal : `${item.kind} ${item.skill}`}
                    item={item}
                  />
                )}
              </Paged>
            </div>
          )
        }
      </Loaded>
    </>
  )
}
