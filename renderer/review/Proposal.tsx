import { useState } from 'react'
import type { ReviewItem } from '#shared/model/app.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Diffs } from '../components/Diff.tsx'
import { Notice } from '../components/Notice.tsx'
import { explain, isOverCap } from '../data/call.ts'
import { showSkill } from '../data/navigation.ts'
import { formatMoment } from '../text/format.ts'
import { t } from '../text/language.ts'
import { ReviewCard } from './ReviewCard.tsx'

export function Proposal({ item }: { item: Extract<ReviewItem, { kind: 'proposal' }> }) {
  const { skill, proposal, author, reason, at, stale, diff } = item
  const [overCap, setOverCap] = useState<unknown>()
  const submitLabel = t('review.approve')

  const approve = async () => {
    setOverCap(undefined)
    try {
      await previewChange('proposals.approve', { proposal }, { submitLabel, reason: 'optional' })
    } catch (error) {
      if (!isOverCap(error)) throw error
      setOverCap(error)
    }
  }

  return (
    <ReviewCard
      item={item}
      decision={
        <>
          <Button onClick={() => runChange('proposals.reject', { proposal })}>{t('review.reject')}</Button>
          {!stale && (
            <Button look="primary" onClick={approve}>
              {submitLabel}…
            </Button>
          )}
        </>
      }
    >
      <div>
        <q className="reason">{reason}</q>
        <span className="hint">{t('proposal.by', { author, when: formatMoment(at) })}</span>
      </div>
      {stale && <Notice tone="warning">{t('proposal.stale')}</Notice>}
      {overCap !== undefined && (
        <Notice
          tone="danger"
          action={<Button onClick={() => showSkill(skill, 'method')}>{t('zone.showMethod')}</Button>}
        >
          <p>{explain(overCap)}</p>
          <p>{t('proposal.overCap')}</p>
        </Notice>
      )}
      <Diffs diffs={[diff]} />
    </ReviewCard>
  )
}
