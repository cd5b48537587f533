import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { observers } from '#core/foundation/base/reads.ts'
import { errorCode } from './locate.ts'

type FileFunction = (...given: never[]) => unknown

const { lstatSync, statSync } = fs

/** File times move in steps, so a file this new could change again and keep its times. */
const TIME_STEP_MS = 50
/** For these, only the result is compared, because the caller learns nothing else about the path. */
const LOOK_UPS = ['existsSync', 'realpathSync', 'native', 'readlinkSync']

function outcomeOf(look: () => unknown): string {
  try {
    return String(look())
  } catch (error) {
    return `failed with ${errorCode(error)}`
  }
}

function describe(stats: fs.Stats | undefined): string {
  if (!stats) return 'absent'
  if (Math.abs(Date.now() - stats.ctimeMs) < TIME_STEP_MS) return `just written ${Math.random()}`
  return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
}

/** Tells the current observer that the answer depends on this file, or on the names in this folder. */
export const noteFileRead = (path: string): void =>
  observers.getStore()?.disk(path, () =>
    outcomeOf(() => {
      const entry = lstatSync(path, { throwIfNoEntry: false })
      return describe(entry) + (entry?.isSymbolicLink() ? describe(statSync(path)) : '')
    }),
  )

function observeFunctions(owner: object): void {
  for (const [name, original] of Object.entries(owner) as [string, FileFunction][]) {
    if (typeof original !== 'function' || !/^[a-z]/.test(name)) continue
    const apply = (_: unknown, self: unknown, given: unknown[]): unknown => {
      const [path] = given
      if (typeof path === 'string' && LOOK_UPS.includes(name))
        observers.getStore()?.disk(`${name} ${path}`, () => outcomeOf(() => original(path as never)))
      else if (typeof path === 'string') noteFileRead(path)
      return Reflect.apply(original, self, given)
    }
    Reflect.set(owner, name, new Proxy(original, { apply }))
  }
}

let isObserving = false

/** Wraps all of `node:fs` in this process, so that no read is missed, whichever module or library makes it. */
export function observeDiskReads(): void {
  if (isObserving) return
  isObserving = true
  for (const owner of [fs.realpathSync, fs, fs.promises]) observeFunctions(owner)
  syncBuiltinESMExports()
}
