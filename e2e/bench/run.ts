import { availableParallelism, cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { corpusDescription } from './corpus.ts'
import { benchHooks } from './hooks.ts'
import { benchLibrary } from './library.ts'
import { benchLint } from './lint.ts'
import { benchMatching } from './matching.ts'
import { printRows, type Row } from './measure.ts'
import { benchRunnable } from './runnable.ts'
import { benchTranscripts } from './transcripts.ts'

const { values } = parseArgs({
  options: { runs: { type: 'string', default: '5' }, only: { type: 'string' } },
})
const runs = Number(values.runs)

const runtime = `Node ${process.versions.node}${process.versions.electron ? ' inside Electron, which starts slower than Node' : ''}`
console.log(
  `${runtime}; ${availableParallelism()} cores of ${cpus()[0].model}; ${corpusDescription}; median (range) of ${runs} runs.\n`,
)
const benchmarks = {
  library: benchLibrary,
  lint: benchLint,
  hooks: benchHooks,
  runnable: benchRunnable,
  transcripts: benchTranscripts,
}
const names = [...Object.keys(benchmarks), 'matching']
const isChosen = (name: string) => name === (values.only ?? name)
if (!names.some(isChosen)) throw new Error(`--only takes one of: ${names.join(', ')}`)
const timed = Object.entries(benchmarks).filter(([name]) => isChosen(name))
const rows: Row[] = []
for (const [, bench] of timed) rows.push(...(await bench(runs)))
if (rows.length > 0) printRows(rows)
if (isChosen('matching')) benchMatching()
