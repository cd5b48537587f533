import { CircleAlert, CircleCheck, CircleHelp, TriangleAlert } from 'lucide-react'
import type { Check } from '#shared/model/targets.ts'
import { t } from '../text/language.ts'

const ICONS = { ok: CircleCheck, warning: TriangleAlert, error: CircleAlert, unknown: CircleHelp }

export function Severity({ of }: { of: Check['severity'] }) {
  const Icon = ICONS[of]
  return <Icon className={`severity ${of}`} aria-label={t(`severity.${of}`)} />
}
