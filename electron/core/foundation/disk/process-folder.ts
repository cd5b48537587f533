import { mkdirSync, mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { errorCode, listFolder } from './locate.ts'
import { remove } from './remove.ts'

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return errorCode(error) === 'EPERM'
  }
}

/** Makes a folder for this process in `root`, and removes those that dead processes left there. */
export function newProcessFolder(root: string): string {
  mkdirSync(root, { recursive: true })
  for (const { name } of listFolder(root)) {
    const pid = Number.parseInt(name)
    if (pid > 0 && !isRunning(pid)) remove(join(root, name))
  }
  return mkdtempSync(join(root, `${process.pid}-`))
}
