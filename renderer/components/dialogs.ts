import { createContext, createElement, use, type ReactNode } from 'react'
import { create } from 'zustand'

export const useDialogs = create<{ id: number; content: ReactNode }[]>(() => [])
let lastId = 0

const CloseContext = createContext(() => {})

/** Closes the dialog that this component is in. */
export const useCloseDialog = () => use(CloseContext)

/** Dialogs stack: a plan opens over the form that asked for it, and Cancel returns to that form. */
export function openDialog(render: (close: () => void) => ReactNode): void {
  const id = ++lastId
  const close = () => useDialogs.setState((dialogs) => dialogs.filter((dialog) => dialog.id !== id), true)
  const content = createElement(CloseContext, { key: id, value: close }, render(close))
  useDialogs.setState((dialogs) => [...dialogs, { id, content }], true)
}
