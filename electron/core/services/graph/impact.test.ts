import { expect, test } from 'vitest'
import { describe as words, type Message } from '#shared/messages.ts'
import { warnsOfImpact } from '#shared/model/graph.ts'
import { codesOf, LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { contractChanges } from './contract-changes.ts'
import { contractOf } from './contract.ts'

const ENTRY = `${LIBRARY}/fetch-prices/SKILL.md`
const FETCH =
  'Ask the exchange politely.\n\n## Output\n\n```json\n{ "day": "2026-01-02", "close": 12.5 }\n```'
const FLAGGED = [
  'The output of fetch-prices changes, and weekly-report depends on it.',
  'Field removed: close.',
  'Field added: price.',
  'weekly-report still mentions close.',
]

const warnings = ({ notices }: { notices: Message[] }) =>
  notices.filter(warnsOfImpact).map((notice) => words(notice))

async function start(body = FETCH, files: Record<string, string> = {}) {
  const started = startCore()
  const { home, act, call } = started
  home.skill('source/fetch-prices', body)
  for (const [path, text] of Object.entries(files)) home.write(`source/fetch-prices/${path}`, text)
  home.skill('source/weekly-report', 'Run the fetch-prices skill, and chart each `close`.')
  home.skill('source/bystander', 'Fetch prices by hand, then close the shop.')
  await act('skills.add', { source: home.path('source') })
  const preview = async (name, input) => (await call(name, { dryRun: true, ...input })).plan
  return { ...started, preview, renamed: home.read(ENTRY).replace('"close"', '"price"') }
}

test('revising the output flags the report that depends on it, and rewording elsewhere does not', async () => {
  const { home, preview, renamed } = await start()
  expect(warnings(await preview('zones.revise', { id: 'fetch-prices', text: renamed }))).toEqual(FLAGGED)
  const text = home.read(ENTRY).replace('politely', 'once a day')
  expect(codesOf((await preview('zones.revise', { id: 'fetch-prices', text })).notices)).toEqual([
    'notice.dependents',
  ])
})

test("a proposal's approval plan flags it", async () => {
  const { call, preview, renamed } = await start()
  await call('proposals.add', { id: 'fetch-prices', text: renamed, reason: 'Clearer' })
  expect(warnings(await preview('proposals.approve', { proposal: 1 }))).toEqual(FLAGGED)
})

test('so do an update, an outside edit, and going back from either', async () => {
  const { home, act, preview, renamed } = await start()
  const id = 'fetch-prices'
  home.write('source/fetch-prices/SKILL.md', renamed)
  expect(warnings(await act('updates.apply', { ids: [id] }))).toEqual(FLAGGED)
  expect(warnings(await preview('history.rollback', { id, iteration: 1 }))).toContain('Field removed: price.')

  home.write(ENTRY, renamed.replace('12.5', '"12.50 USD"'))
  expect(warnings(await preview('zones.approve', { id }))).toContain(
    'The type of price was number, and is now string.',
  )
  expect(warnings(await preview('zones.revert', { id }))).toContain(
    'The type of price was string, and is now number.',
  )
})

test('a schema that the skill points to is part of its contract, and its other files are not', async () => {
  const schema = (field: string) =>
    JSON.stringify({ type: 'object', properties: { [field]: { type: 'number' } } })
  const { preview } = await start('Follow schemas/row.json. Read notes.md.', {
    'schemas/row.json': schema('close'),
    'notes.md': 'Slow.',
  })
  const [id, path] = ['fetch-prices', 'schemas/row.json']
  expect(warnings(await preview('files.save', { id, path, text: schema('price') }))).toEqual(
    expect.arrayContaining(FLAGGED),
  )
  expect(warnings(await preview('files.delete', { id, path }))).toContain(
    `${path} no longer describes the output.`,
  )
  expect((await preview('files.save', { id, path: 'notes.md', text: 'Fast.' })).notices).toEqual([])
})

test('a removal names the dependents that stay', async () => {
  const { preview } = await start()
  expect(warnings(await preview('skills.remove', { ids: ['fetch-prices'] }))).toEqual([
    'weekly-report depends on fetch-prices, and will no longer find it.',
  ])
  expect(warnings(await preview('skills.remove', { ids: ['fetch-prices', 'weekly-report'] }))).toEqual([])
})

test('a dependent is found in a library too large to read at once, and when many skills go', async () => {
  const { home, act, call } = startCore()
  const ids = Array.from({ length: 320 }, (_, index) => `filler-${index}`)
  for (const id of ids) home.skill(`source/${id}`)
  home.skill('source/zebra', 'Use the Filler-7 skill.')
  await act('skills.add', { source: home.path('source') })
  for (const chosen of [['filler-7'], ids]) {
    const { plan } = await call('skills.remove', { ids: chosen, dryRun: true })
    expect(warnings(plan)).toEqual(['zebra depends on filler-7, and will no longer find it.'])
  }
})

const TABLE = '## 输出格式\n\n| 字段 | 类型 |\n| --- | --- |\n| 收盘价 | number |\n\n## 备注\n\n很慢。'
const CSV = '### 3. Output format (required)\n\nCSV, in dollars:\n\n```csv\nday,close\n```'

test.each([
  [FETCH, '12.5', '99', []],
  [FETCH, ', "close"', ',\n  "close"', []],
  [FETCH, /$/, '\n\n<!-- revised 2026-12-31 -->', []],
  [FETCH, '2026-01-02', '02/01/2026', [expect.stringContaining('now says “{ "day": "02/01/2026"')]],
  [FETCH, /json[^]*/, 'csv\nday,close\n```', ['The format was JSON, and is now CSV.']],
  [CSV, 'dollars', 'cents', ['It said “CSV, in dollars:”, and now says “CSV, in cents:”.']],
  [CSV, 'day,close', 'close,day', ['It said “day,close”, and now says “close,day”.']],
  [TABLE, '收盘价', '价格', ['Field removed: 收盘价.', 'Field added: 价格.']],
  [TABLE, '很慢', '较慢', []],
  ['Returns JSON with `day` and `close`.\n\nBe kind.', ' and `close`', '', ['Field removed: close.']],
  ['Returns JSON with `day` and `close`.\n\nBe kind.', 'kind', 'nice', []],
  [
    '**Output:**\n\n- `day`: a date\n- `close`: a price',
    '\n- `close`: a price',
    '',
    ['Field removed: close.'],
  ],
  ['Ask.\n\n## Output\n\nA list of prices.', 'A list', 'One table', [expect.stringContaining('One table')]],
  ['## Debugging output problems\n\nLook closely.', 'closely', 'twice', []],
])('in %j, changing %s to %j', (body, from, to, expected) => {
  const [before, after] = [body, body.replace(from, to)].map((each) =>
    contractOf(skillText('a', each), () => null),
  )
  expect(contractChanges(before, after).map((change) => words(change))).toEqual(expected)
})

test('outputs declared in front matter are a contract', () => {
  const declaring = (field: string) =>
    contractOf(`---\nname: a\noutputs:\n  - day\n  - ${field}\n---\nBody.`, () => null)
  expect(codesOf(contractChanges(declaring('close'), declaring('price')))).toEqual([
    'contract.fieldsGone',
    'contract.fieldsNew',
  ])
})
