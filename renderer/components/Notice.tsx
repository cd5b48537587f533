import { CircleAlert, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'

const ICONS = { info: Info, warning: TriangleAlert, danger: CircleAlert }

export function Notice({
  tone = 'info',
  action,
  children,
}: {
  tone?: keyof typeof ICONS
  action?: ReactNode
  children: ReactNode
}) {
  const Icon = ICONS[tone]
  return (
    <div className={`notice ${tone}`} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  )
}
