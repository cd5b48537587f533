import type { Progress } from '#shared/model/app.ts'

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1)

function textOf({ stage, done, total }: Progress): string | undefined {
  if (stage === 'downloading')
    return `Downloading the search model: ${megabytes(done)} of ${megabytes(total)} MB`
  return stage === 'embedding' ? `Learning what your skills mean: ${done} of ${total}` : undefined
}

/** One line on a terminal's standard error, for the stages that can take a minute. */
export class ProgressLine {
  #isShown = false

  show = (progress: Progress): void => {
    const text = textOf(progress)
    if (!text || !process.stderr.isTTY) return
    this.#isShown = true
    process.stderr.write(`\r${text.slice(0, (process.stderr.columns || 80) - 1)}\u001b[K`)
  }

  clear(): void {
    if (this.#isShown) process.stderr.write('\r\u001b[K')
  }
}
