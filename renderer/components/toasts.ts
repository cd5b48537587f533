import { create } from 'zustand'
import { explain, isCancelled } from '../data/call.ts'

export interface Toast {
  id: number
  text: string
  failed?: boolean
  details?: string[]
  action?: { label: string; run: () => unknown }
}

const TOASTS_SHOWN = 2

export const useToasts = create<Toast[]>(() => [])
let lastId = 0

export function showToast(toast: Omit<Toast, 'id'>): void {
  // Only the latest success stays, so that Undo always means the last change.
  const failures = useToasts.getState().filter(({ failed, text }) => failed && text !== toast.text)
  useToasts.setState([...failures, { ...toast, id: ++lastId }].slice(-TOASTS_SHOWN), true)
}

export const dismissToast = (id: number) =>
  useToasts.setState((toasts) => toasts.filter((toast) => toast.id !== id), true)

export const dismissFailures = () =>
  useToasts.setState((toasts) => toasts.filter(({ failed }) => !failed), true)

/** Runs what a person started. If it fails they are told why. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work()
  } catch (error) {
    showToast({ text: explain(error), failed: !isCancelled(error) })
  }
}
