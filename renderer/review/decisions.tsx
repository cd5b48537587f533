// Decisions that both Review and a skill's own tabs offer.
import { previewChange, runChange } from '../changes/change.tsx'
import { PreviewButton } from '../changes/PreviewButton.tsx'
import { Button } from '../components/Button.tsx'
import { t } from '../text/language.ts'

export function OutsideEditButtons({ id }: { id: string }) {
  return (
    <>
      <PreviewButton label={t('review.revert')} command="zones.revert" input={{ id }} />
      <PreviewButton
        look="primary"
        label={t('review.approve')}
        command="zones.approve"
        input={{ id }}
        reason="required"
      />
    </>
  )
}

export function PointerButtons({ id }: { id: string }) {
  return (
    <>
      <Button onClick={() => runChange('zones.dismissPointer', { id })}>{t('common.dismiss')}</Button>
      <Button look="primary" onClick={() => previewChange('zones.addPointer', { id })}>
        {t('review.addPointer')}
      </Button>
    </>
  )
}
