import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { t } from '../text/language.ts'

export function AllowReadButton() {
  const allow = t('read.allow')
  return (
    <Button onClick={() => previewChange('tools.allowRead', {}, { submitLabel: allow })}>{allow}…</Button>
  )
}
