import { RefreshCw } from 'lucide-react'
import type { TargetStatus } from '#shared/model/targets.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Badge } from '../components/layout.tsx'
import { t } from '../text/language.ts'
import { whereIs } from './target.ts'

export function ApplyAgain({ target }: { target: TargetStatus }) {
  if (!target.outdated) return null
  return (
    <>
      <Badge tone="warning">{t('target.outdated')}</Badge>
      <Button
        icon={RefreshCw}
        onClick={() => previewChange('targets.apply', whereIs(target), { submitLabel: t('apply.submit') })}
      >
        {t('target.applyAgain')}
      </Button>
    </>
  )
}
