import { availableParallelism, cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { corpusDescription } from './corpus.ts'
import { benchLibrary } from './library.ts'
import { printRows } from './measure.ts'

const { values } = parseArgs({ options: { runs: { type: 'string', default: '5' } } })
const runs = Number(values.runs)

const runtime = `Node ${process.versions.node}${process.versions.electron ? ' inside Electron, which starts slower than Node' : ''}`
console.log(
  `${runtime}; ${availableParallelism()} cores of ${cpus()[0].model}; ${corpusDescription}; median (range) of ${runs} runs.\n`,
)
printRows(benchLibrary(runs))
