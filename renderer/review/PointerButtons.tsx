import { previewChange, runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { t } from '../text/language.ts'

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
