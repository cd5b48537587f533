import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { removeSkills } from '../library/skill-actions.ts'
import { t } from '../text/language.ts'

export function HeldButtons({ id }: { id: string }) {
  const submitLabel = t('risk.release')
  return (
    <>
      <Button onClick={() => removeSkills([{ id }])}>{t('common.remove')}</Button>
      <Button onClick={() => previewChange('risks.dismiss', { id }, { submitLabel, reason: 'optional' })}>
        {submitLabel}…
      </Button>
    </>
  )
}
