import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { app } from 'electron'
import { causeOf } from '#shared/errors.ts'
import { replaceFile } from '#core/foundation/disk/replace.ts'

const WRITE_DELAY_MS = 300

/** A small JSON file in Electron's own data folder. A missing or damaged one reads as `fallback`. */
export class StoredValue<Value> {
  readonly #file: string
  #value: Value
  #timer: NodeJS.Timeout | undefined

  constructor(name: string, fallback: Value) {
    this.#file = join(app.getPath('userData'), `${name}.json`)
    try {
      this.#value = { ...fallback, ...(JSON.parse(readFileSync(this.#file, 'utf8')) as Value) }
    } catch {
      this.#value = fallback
    }
    app.on('quit', () => this.#flush())
  }

  get value(): Value {
    return this.#value
  }

  set value(value: Value) {
    this.#value = value
    this.#timer ??= setTimeout(() => this.#flush(), WRITE_DELAY_MS)
  }

  #flush(): void {
    if (!this.#timer) return
    clearTimeout(this.#timer)
    this.#timer = undefined
    try {
      replaceFile(this.#file, JSON.stringify(this.#value), 0o600)
    } catch (error) {
      console.error(`Cannot write ${this.#file}: ${causeOf(error)}`)
    }
  }
}
