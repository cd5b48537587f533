import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { openCore, type Core } from '#core/index.ts'
import { vectorOf } from '#core/services/meaning/request.ts'
import { libraryVectors, tryVectorFile } from '#core/services/meaning/vectors.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { cliFor } from '#support/cli.ts'
import { WITH_MODEL } from '#support/embedding-model.ts'
import { mcpClient } from '#support/mcp.ts'
import { counted } from './corpus.ts'
import type { Row } from './measure.ts'
import { libraryOf } from './workplace.ts'

const SEARCHES = [
  'k8s',
  '.NET 8 to 9',
  'make this paragraph flow better',
  '帮我给这个接口写单元测试',
  'find why my test fails in CI and passes locally',
]
const REAL_VECTORS = 100

/** Embedding 10,000 skills takes a quarter of an hour, and copies of real vectors are as quick to search. */
async function storeVectors({ context, call }: Core) {
  const { pending } = libraryVectors(context)
  const real = []
  for (const { uid } of pending.slice(0, REAL_VECTORS)) {
    const vector = await vectorOf(context, skillByUid(context, uid).description)
    real.push(new Uint8Array([...vector, ...vector]))
  }
  tryVectorFile(context, (file) =>
    file.write(() => {
      for (const [at, { key }] of pending.entries())
        file.run('INSERT OR REPLACE INTO vectors VALUES (?, ?)', key, real[at % real.length])
    }),
  )
  assert.equal(libraryVectors(context).pending.length, 0)
  await call('embeddings.fill', { pace: 'waiting' })
}

async function searchRows(runs: number, count: number): Promise<Row[]> {
  const { home } = libraryOf(count).place
  const rows: Row[] = []
  const measure = async (way: string, search: (text: string) => Promise<unknown>) => {
    const ours = []
    // The first search loads the model.
    assert.match(JSON.stringify(await search('review my pull request')), /"id\\?":/)
    for (let round = 0; round < runs; round++)
      for (const text of SEARCHES) {
        const start = performance.now()
        await search(text)
        ours.push(performance.now() - start)
      }
    rows.push({ work: `A search by meaning, ${counted(count)} skills: ${way}`, ours, target: { under: 50 } })
  }

  const programs = fileURLToPath(new URL('../out/main', import.meta.url))
  const core = openCore({ env: { ...home.env, ...WITH_MODEL }, via: 'cli', programs })
  await storeVectors(core)
  await measure("the app's query", (text) => core.call('skills.search', { text }))
  core.close()

  const { start } = cliFor(home, WITH_MODEL)
  const matcher = start('match', '--lines', '--min-confidence', '0')
  const answers = createInterface({ input: matcher.stdout })
  await measure('`match --lines`', (text) => {
    matcher.stdin.write(`${JSON.stringify(text)}\n`)
    return once(answers, 'line')
  })
  matcher.stdin.end()

  const server = start('mcp', '--tool', 'claude-code')
  const client = mcpClient(server)
  await client.initialize()
  await measure('`search_skills`', (query) => client.tool('search_skills', { query }))
  server.stdin.end()
  return rows
}

export async function benchSearch(runs: number, sizes: number[]): Promise<Row[]> {
  const rows = []
  for (const count of sizes) rows.push(...(await searchRows(runs, count)))
  return rows
}
