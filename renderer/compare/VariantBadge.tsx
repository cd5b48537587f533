import type { VariantOf } from '#shared/model/skill.ts'
import { t } from '../text/language.ts'
import { openCompare } from './CompareDialog.tsx'

export function differenceText({ lines, mostly }: VariantOf): string {
  if (mostly) return t('variant.mostly')
  return lines > 0 ? t('variant.lines', { count: lines }) : t('variant.identical')
}

/** Says how a skill differs from its original, and opens their comparison. */
export function VariantBadge({ id, original }: { id: string; original: VariantOf }) {
  return (
    <button
      type="button"
      className="badge accent variant-badge"
      // The table is one stop for the Tab key. The skill's panel has a Compare button.
      tabIndex={-1}
      title={`${t('compare.open')}: ${original.id}`}
      onClick={(event) => {
        event.stopPropagation()
        openCompare(original.id, id)
      }}
    >
      {differenceText(original)}
    </button>
  )
}
