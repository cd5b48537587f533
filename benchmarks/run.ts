import { availableParallelism, cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { benchAgents } from './agents.ts'
import { benchApp } from './app.ts'
import { corpusDescription, SIZES } from './corpus.ts'
import { AGES, benchEverything } from './everything/run.ts'
import { benchHooks } from './hooks.ts'
import { benchLibrary } from './library.ts'
import { benchLint } from './lint.ts'
import { benchMatching } from './matching.ts'
import { printRows, type Row } from './measure.ts'
import { benchOneSkill } from './one-skill.ts'
import { benchRunnable } from './runnable.ts'
import { benchScale } from './scale.ts'
import { benchSearch } from './search.ts'
import { benchTranscripts } from './transcripts.ts'
import { benchUses } from './uses.ts'

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '5' },
    only: { type: 'string' },
    skills: { type: 'string' },
    uses: { type: 'string' },
  },
})
const runs = Number(values.runs)
const sizes = SIZES.filter((size) => size === Number(values.skills ?? size))
const ages = AGES.filter(
  ({ skills, uses }) => skills === Number(values.skills ?? skills) && uses === Number(values.uses ?? uses),
)
if ((values.only === 'everything' ? ages : sizes).length === 0) throw new Error('No benchmark has that size.')

const runtime = `Node ${process.versions.node}${process.versions.electron ? ' inside Electron, which starts slower than Node' : ''}`
console.log(
  `${runtime}; ${availableParallelism()} cores of ${cpus()[0].model}; ${corpusDescription}; median (range) of ${runs} runs.\n`,
)
const benchmarks = {
  library: benchLibrary,
  // Before the hooks, which connect a tool to the libraries that the two share.
  scale: benchScale,
  'one-skill': benchOneSkill,
  lint: benchLint,
  hooks: benchHooks,
  agents: benchAgents,
  runnable: benchRunnable,
  transcripts: benchTranscripts,
  uses: () => benchUses(runs, Number(values.uses ?? 200_000)),
  // Late, because it gives those libraries uses and a preset.
  app: benchApp,
  // After those, because it gives the libraries vectors.
  search: benchSearch,
}
const names = [...Object.keys(benchmarks), 'matching', 'everything']
const isChosen = (name: string) => name === (values.only ?? name)
if (!names.some(isChosen)) throw new Error(`--only takes one of: ${names.join(', ')}`)
const timed = Object.entries(benchmarks).filter(([name]) => isChosen(name))
for (const [name, bench] of timed) {
  const start = performance.now()
  const rows: Row[] = await bench(runs, sizes)
  console.log(`\n${name} (took ${Math.round((performance.now() - start) / 1000)} s)\n`)
  printRows(rows)
}
if (isChosen('matching')) benchMatching()
if (isChosen('everything') && ages.length > 0) await benchEverything(ages)
