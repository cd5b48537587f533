import './dialog.css'
import { useId, useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { explain } from '../data/call.ts'
import { t } from '../text/language.ts'
import { Button } from './Button.tsx'
import { useCloseDialog } from './dialogs.ts'
import { JobProgress, ModalOpenedAt } from './JobProgress.tsx'
import { Notice } from './Notice.tsx'

interface ModalProps {
  className: string
  labelledBy?: string
  label?: string
  onClose: () => void
  children: ReactNode
}

/** The platform's own modal: it traps focus, and gives it back on closing. */
export function Modal({ className, label, labelledBy, onClose, children }: ModalProps) {
  const ref = useRef<HTMLDialogElement>(null)
  const [openedAt] = useState(() => performance.now())
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('input:not([type=checkbox], [type=radio]), textarea')?.focus()
    return () => dialog?.close()
  }, [])
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- The backdrop is part of it.
    <dialog
      ref={ref}
      className={className}
      aria-label={label}
      aria-labelledby={labelledBy}
      closedby={label ? 'closerequest' : 'none'}
      onCancel={onClose}
      // The platform would also close it on the second half of the double click that opened it.
      onMouseDown={(event) => {
        if (!label || event.target !== event.currentTarget) return
        event.preventDefault()
        if (event.detail === 1) onClose()
      }}
      // An input method, or an editor's search bar, may have taken the key for itself.
      onKeyDown={({ key, defaultPrevented, nativeEvent }) => {
        if (key === 'Escape' && !defaultPrevented && !nativeEvent.isComposing) onClose()
      }}
    >
      <ModalOpenedAt value={openedAt}>{children}</ModalOpenedAt>
    </dialog>
  )
}

interface Props {
  title: string
  /** Without it, the dialog only informs. */
  submitLabel?: string
  canSubmit?: boolean
  /** What the person must do before they can submit, where that may be scrolled out of sight. */
  hint?: string | undefined
  danger?: boolean
  wide?: boolean
  /** Takes most of the window, for an editor. */
  full?: boolean
  /** Shows the progress of work that submitting did not start. */
  working?: boolean
  /** The dialog closes unless this returns `null` (the person backed out) or throws (it shows why). */
  onSubmit?: () => unknown
  /** Replaces simply closing. */
  onClose?: () => void
  children: ReactNode
}

export function Dialog(props: Props) {
  const close = useCloseDialog()
  const { title, submitLabel, canSubmit = true, danger, wide, full, working, children } = props
  const { hint, onSubmit, onClose = close } = props
  const titleId = useId()
  const [busy, setBusy] = useState(false)
  const [error, setError] = useState<unknown>()

  const submit = async () => {
    if (busy || !canSubmit) return
    setBusy(true)
    setError(undefined)
    try {
      if ((await onSubmit?.()) !== null) onClose()
    } catch (thrown) {
      setError(thrown)
    }
    setBusy(false)
  }

  return (
    <Modal
      className={`dialog ${wide ? 'wide' : ''} ${full ? 'full' : ''}`}
      labelledBy={titleId}
      onClose={() => !busy && onClose()}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault()
          void submit()
        }}
      >
        <h2 id={titleId}>{title}</h2>
        <div className="dialog-body stack">{children}</div>
        {error !== undefined && <Notice tone="danger">{explain(error)}</Notice>}
        <footer className="row">
          <div className="grow">
            {busy || working ? <JobProgress /> : hint && <span className="hint">{hint}</span>}
          </div>
          <Button disabled={busy} onClick={onClose}>
            {submitLabel ? t('common.cancel') : t('common.close')}
          </Button>
          {submitLabel && (
            <Button type="submit" look={danger ? 'danger' : 'primary'} disabled={!canSubmit} aria-busy={busy}>
              {submitLabel}
            </Button>
          )}
        </footer>
      </form>
    </Modal>
  )
}
