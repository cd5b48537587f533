import { availableParallelism, cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { corpusDescription } from './corpus.ts'
import { benchLibrary } from './library.ts'
import { printRows } from './measure.ts'
import { benchTranscripts } from './transcripts.ts'

const { values } = parseArgs({
  options: { runs: { type: 'string', default: '5' }, only: { type: 'string' } },
})
const runs = Number(values.runs)

const runtime = `Node ${process.versions.node}${process.versions.electron ? ' inside Electron, which starts slower than Node' : ''}`
console.log(
  `${runtime}; ${availableParallelism()} cores of ${cpus()[0].model}; ${corpusDescription}; median (range) of ${runs} runs.\n`,
)
const benchmarks = { library: benchLibrary, transcripts: benchTranscripts }
const chosen = Object.entries(benchmarks).filter(([name]) => name === (values.only ?? name))
if (chosen.length === 0) throw new Error(`--only takes one of: ${Object.keys(benchmarks).join(', ')}`)
printRows(chosen.flatMap(([, bench]) => bench(runs)))
