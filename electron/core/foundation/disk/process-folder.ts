import { mkdirSync, mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { errorCode, peekFolder } from './locate.ts'
import { remove } from './remove.ts'

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return errorCode(error) === 'EPERM'
  }
}

/** The scratch folders in `root` whose processes have ended. */
export const leftByDeadProcesses = (root: string): string[] =>
  peekFolder(root)
    .filter(({ name }) => Number.parseInt(name) > 0 && !isRunning(Number.parseInt(name)))
    .map(({ name }) => join(root, name))

/** Makes a scratch folder for this process in `root`, and removes those that dead processes left there. */
export function newProcessFolder(root: string): string {
  mkdirSync(root, { recursive: true })
  for (const path of leftByDeadProcesses(root)) remove(path)
  return mkdtempSync(join(root, `${process.pid}-`))
}
