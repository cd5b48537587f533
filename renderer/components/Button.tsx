import type { LucideIcon } from 'lucide-react'
import { useState, type ComponentProps, type MouseEvent } from 'react'
import { attempt } from './toasts.ts'

interface Props extends Omit<ComponentProps<'button'>, 'onClick'> {
  look?: 'primary' | 'danger' | 'quiet' | 'link'
  icon?: LucideIcon
  /** Names a button that shows only its icon. */
  label?: string
  /** The button waits for a returned promise, and a failure is shown as a toast. */
  onClick?: (event: MouseEvent) => unknown
}

export function Button({ look, icon: Icon, label, onClick, children, className = '', ...rest }: Props) {
  const [busy, setBusy] = useState(false)
  const click = (event: MouseEvent) => {
    if (busy || !onClick) return
    setBusy(true)
    void attempt(() => onClick(event)).then(() => setBusy(false))
  }
  return (
    <button
      type="button"
      className={`button ${look ?? ''} ${label ? 'icon-only' : ''} ${className}`}
      aria-label={label}
      aria-busy={busy}
      title={label}
      onClick={click}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  )
}
