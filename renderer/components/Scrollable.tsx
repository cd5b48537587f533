import type { ReactNode } from 'react'

/** For text that scrolls and holds no control, which the keyboard could otherwise not reach. */
export function Scrollable({
  label,
  className,
  children,
}: {
  label: string
  className: string
  children: ReactNode
}) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- Focus is what lets the arrow keys scroll it.
    <section className={`scrollable ${className}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  )
}
