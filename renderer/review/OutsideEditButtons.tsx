import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { t } from '../text/language.ts'

export function OutsideEditButtons({ id }: { id: string }) {
  const revert = t('review.revert')
  const approve = t('review.approve')
  return (
    <>
      <Button onClick={() => previewChange('zones.revert', { id }, { submitLabel: revert })}>
        {revert}…
      </Button>
      <Button
        look="primary"
        onClick={() => previewChange('zones.approve', { id }, { submitLabel: approve, reason: 'required' })}
      >
        {approve}…
      </Button>
    </>
  )
}
