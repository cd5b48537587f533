import type { Bridge } from '#shared/ipc.ts'

declare global {
  interface Window {
    bridge: Bridge<File>
  }
}

export const { request, listen, pathOf } = window.bridge
