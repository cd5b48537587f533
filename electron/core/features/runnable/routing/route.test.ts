import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { codesOf, startCore } from '#support/core.ts'
import { RESTART, writeRunnable } from '#support/runnable.ts'
import { toolNameOf } from './offers.ts'

async function startWith(manifests: Record<string, Record<string, unknown>>, asClasses = false) {
  const started = startCore()
  for (const [id, manifest] of Object.entries(manifests))
    if (asClasses) {
      started.home.write(`source/${id}/config.yaml`, JSON.stringify(manifest))
      started.home.write(`source/${id}/executor.py`, 'class Job:\n    def execute(self, params): pass\n')
    } else writeRunnable(started.home, `source/${id}`, { manifest })
  await started.act('skills.add', { source: started.home.path('source'), skills: Object.keys(manifests) })
  const route = (text: string) => started.call('runnables.route', { text })
  const outcome = async (text: string) => {
    const { decision, candidates } = await route(text)
    return [decision, ...candidates.map(({ id }) => id)].join(' ')
  }
  return { ...started, route, outcome }
}

const labelledPrompts = (file: string): string[][] =>
  readFileSync(new URL(`../../../../../test-support/fixtures/routing/${file}`, import.meta.url), 'utf8')
    .split('\n')
    .slice(1, -1)
    .map((line) => line.split('\t'))

const required = (name: string, type = 'string') => ({ name, type, required: true })

test('requests run, and mentions do not', async () => {
  const patterns = [...RESTART.trigger.patterns, '重启(?:一下)?\\s*(?<host>\\S+)']
  const { route } = await startWith({
    'restart-service': { ...RESTART, trigger: { ...RESTART.trigger, patterns } },
    order: {
      inputs: [required('id', 'integer')],
      trigger: {
        patterns: [
          "where(?: is|'s) order (?<id>\\S+)",
          'has order (?<id>\\d+) shipped\\?',
          '订单(?<id>[\\d０-９]+)(?:到哪了|发货了吗)',
        ],
      },
    },
    note: { inputs: [required('text')], trigger: { patterns: ['(?:note|记一下)[:：]\\s*(?<text>.+)'] } },
    // Loose patterns, and no enum to fall back on.
    flush: {
      inputs: [required('cache')],
      trigger: { patterns: ['.*flush (?<cache>\\S+)', '清空(?<cache>\\S+)', '把?(?<cache>.+)清空'] },
    },
    disk: { trigger: { keywords: ['disk usage', '磁盘用量'] } },
  })
  const misrouted = async (file: string) => {
    const wrong: { prompt: string; got: string }[] = []
    for (const [label, prompt] of labelledPrompts(file)) {
      const { decision, candidates } = await route(prompt.replaceAll('\\n', '\n'))
      const got =
        decision === 'run' ? `run ${candidates[0].id} ${JSON.stringify(candidates[0].input)}` : 'stay'
      if (got !== label) wrong.push({ prompt, got })
    }
    return wrong
  }
  expect(await misrouted('fitting.tsv')).toEqual([])
  // Some of these requests are missed, which is safe. Nothing may run wrongly.
  const later = await misrouted('later.tsv')
  expect(later.filter(({ got }) => got !== 'stay')).toEqual([])
  expect(later).toHaveLength(9)
})

test.each(['keywords.tsv', 'keywords-later.tsv'])(
  'a keyword takes the argument that is sure, and a pattern no more than a word: %s',
  async (file) => {
    const { route } = await startWith(
      {
        restart: {
          inputs: [required('ip')],
          trigger: { keywords: ['重启', '卡死了', 'restart', 'not responding'], threshold: 0.6 },
        },
        order: { inputs: [required('order_id')], trigger: { keywords: ['查订单', 'order status'] } },
        weather: {
          inputs: [{ ...required('city'), enum: ['北京', '上海', 'London'] }],
          trigger: { keywords: ['天气', 'weather'] },
        },
        reboot: { inputs: [required('host')], trigger: { patterns: ['(?:reboot|重开)\\s*(?<host>\\S+)'] } },
        stock: { inputs: [required('item')], trigger: { patterns: ['查库存\\s*(?<item>\\S+)'] } },
      },
      true,
    )
    for (const [label, prompt] of labelledPrompts(file)) {
      const {
        decision,
        candidates: [first],
      } = await route(prompt)
      const got = first ? `${decision} ${first.id} ${JSON.stringify(first.input)}` : decision
      expect.soft(label === 'stay' && decision !== 'run' ? label : got, prompt).toBe(label)
    }
  },
)

test('on prompts that the rules were not set on, no keyword runs a skill unasked', async () => {
  const skill = (inputs: object[], keywords: string[], patterns: string[] = []) => ({
    inputs,
    trigger: { type: 'keyword', keywords, patterns, threshold: 0.6, mode: 'fuzzy' },
  })
  const { route } = await startWith(
    {
      parcel: skill([required('tracking_no')], ['快递', '物流', 'track', 'parcel']),
      cert: skill([required('host')], ['证书', 'certificate', 'cert expiry']),
      backups: skill([], ['备份列表', 'list backups', 'backups']),
      block: skill(
        [required('ip')],
        ['封禁', '拉黑', 'block', 'ban'],
        ['(?:block|ban|封禁|拉黑)\\s*(?P<ip>[\\d.]+)'],
      ),
      refund: skill(
        [required('order_id')],
        ['退款', 'refund'],
        ['refund order (?P<order_id>\\S+)', '给订单\\s*(?P<order_id>\\w+)\\s*退款'],
      ),
    },
    true,
  )
  const tally = { requests: 0, run: 0, offered: 0, others: 0, wrongRuns: [] as string[] }
  for (const [label, prompt] of labelledPrompts('held-out.tsv')) {
    const { decision, candidates } = await route(prompt)
    const ran = decision === 'run' && `${candidates[0].id} ${JSON.stringify(candidates[0].input)}`
    tally[label === 'stay' ? 'others' : 'requests']++
    if (ran === label) tally.run++
    else if (ran) tally.wrongRuns.push(prompt)
    if (candidates.some(({ id }) => label.startsWith(`${id} `))) tally.offered++
  }
  // The skills' own patterns match both of these whole.
  const wrongRuns = ['block 4096', 'refund order flow']
  expect(tally).toEqual({ requests: 30, run: 11, offered: 27, others: 32, wrongRuns })
})

test('the documented trigger, and its pattern in Chinese, leave talk of a computer alone', async () => {
  const trigger = { ...RESTART.trigger, patterns: ['(?:reboot |重启)(?<host>\\S+)'] }
  for (const restart of [RESTART, { ...RESTART, trigger }, { trigger, inputs: [{ name: 'host' }] }])
    expect(await (await startWith({ restart })).outcome('重启电脑试试')).toBe('none')
})

test.each([undefined, 'host', 'serviceName'])(
  'a kind of machine is no name for one, with the input %s',
  async (name) => {
    const trigger = { patterns: [`重启\\s*(?<${name ?? 'host'}>\\S+)`] }
    const { outcome } = await startWith({ restart: { trigger, inputs: name ? [required(name)] : [] } }, true)
    for (const text of ['重启电脑', '重启手机', '重启 电脑', '重启 失败'])
      expect(await outcome(text), text).toBe('offer restart')
    for (const text of ['重启web-1', '重启 北京一号机']) expect(await outcome(text), text).toBe('run restart')
  },
)

test.each([false, true])(
  'a keyword with an argument is offered, whatever the threshold (class: %s)',
  async (isClass) => {
    const skill = (input: string, keywords: string[]) => ({
      inputs: [required(input)],
      trigger: { keywords, threshold: 0.5 },
    })
    const { route } = await startWith(
      { order: skill('id', ['order status', '订单状态']), disk: skill('host', ['磁盘', '磁盘满']) },
      isClass,
    )
    for (const [text, input] of [
      ['order status: 500', { id: '500' }],
      ['订单状态：404', { id: '404' }],
      ['I need the order status for SO-77', { id: 'SO-77' }],
      ['10.0.0.5 磁盘满', { host: '10.0.0.5' }],
      ['服务器 web-1 的磁盘', { host: 'web-1' }],
    ] as const)
      expect(await route(text), text).toMatchObject({ decision: 'offer', candidates: [{ input }] })
  },
)

test("a config.yaml's low threshold does not let a part of a text run", async () => {
  const trigger = { type: 'regex', keywords: ['重启\\s*(?P<ip>[\\d.]+)'], threshold: 0.55 }
  const { outcome } = await startWith({ restart: { trigger } }, true)
  expect(await outcome('重启 10.0.0.5 之前先备份')).toBe('offer restart')
  expect(await outcome('请重启 10.0.0.5')).toBe('run restart')
})

test('a trigger can need all its keywords, or only ever offer', async () => {
  const { outcome } = await startWith({
    both: { trigger: { keywords: ['清理', '日志'], mode: 'all' } },
    shy: { trigger: { keywords: ['deploy'], mode: 'offer' } },
  })
  expect(await Promise.all(['清理', '清理日志', '日志的清理', 'deploy'].map(outcome))).toEqual([
    'none',
    'run both',
    'offer both',
    'offer shy',
  ])
})

test('a missing or wrong argument is offered, and a passing mention is not', async () => {
  const { route, outcome } = await startWith({ restart: RESTART })
  expect(await outcome('Please reboot web-1.')).toBe('run restart')
  for (const text of [
    'reboot',
    '重启 web-1',
    'reboot web-9',
    'should I reboot web-1?',
    'it is not up, reboot web-1',
  ])
    expect(await outcome(text), text).toBe('offer restart')
  for (const text of ['should I reboot my laptop?', "don't reboot web-1", 'rebooted', 'good morning', ''])
    expect(await outcome(text), text).toBe('none')
  expect(codesOf((await route('reboot web-9')).candidates[0].reasons)).toContain('input.enum')
})

test('a low threshold lets a partial match run, but never a mention or a wrong argument', async () => {
  const { outcome } = await startWith({
    restart: { ...RESTART, trigger: { ...RESTART.trigger, threshold: 0.4 } },
  })
  expect(await outcome('time to reboot web-1 again')).toBe('run restart')
  for (const text of ['should I reboot web-1?', 'reboot web-9', 'I had to reboot web-1 yesterday'])
    expect(await outcome(text), text).toBe('offer restart')
})

test('a document after a colon runs as typed, wherever it starts and however it ends', async () => {
  const { route, outcome } = await startWith({
    distil: {
      inputs: [required('text')],
      trigger: { patterns: ['(?:distil|提炼)[:：]\\s*(?<text>[\\s\\S]+)'] },
    },
  })
  for (const [lead, text] of [
    ['distil:\n', 'We agreed to ship.'],
    ['Please distil:\r\n\r\n', 'We agreed.\r\nWho signs?'],
    ['distil: ', 'We agreed to ship on 3 May. Who signs the contract?'],
    ['提炼：', '我们决定发布。谁来签合同？'],
  ])
    expect(await route(lead + text), text).toMatchObject({
      decision: 'run',
      candidates: [{ input: { text } }],
    })
  for (const text of ['distil: what does it do?', 'it printed\ndistil:\nfailed', "don't distil:\nWe agreed."])
    expect(await outcome(text), text).not.toBe('run distil')
})

test('a curly apostrophe and full-width digits match a pattern that spells the plain ones', async () => {
  const { route } = await startWith({
    order: {
      inputs: [required('id', 'integer')],
      trigger: { patterns: ["where's order (?<id>\\d+)", '查订单(?<id>\\d+)'] },
    },
  })
  for (const text of ['Where’s order 42?', '查订单４２'])
    expect(await route(text), text).toMatchObject({ decision: 'run', candidates: [{ input: { id: 42 } }] })
})

test('captures take the declared types', async () => {
  const types = ['integer', 'number', 'boolean', 'array', 'object', 'string']
  const { route } = await startWith({
    typed: {
      inputs: types.map((type) => required(type, type)),
      trigger: { patterns: [`set ${types.map((type) => `(?<${type}>\\S+)`).join(' ')}`] },
    },
  })
  expect(await route('set -3 0.5 off a,b {"k":1} 007')).toMatchObject({
    decision: 'run',
    candidates: [
      {
        input: {
          integer: -3,
          number: 0.5,
          boolean: false,
          array: ['a', 'b'],
          object: { k: 1 },
          string: '007',
        },
      },
    ],
  })
  for (const text of ['set 1.5 1 on a {} s', 'set 1 0x10 on a {} s', 'set 1 1 perhaps a {} s'])
    expect((await route(text)).decision, text).toBe('offer')
})

test('the domain is picked first, then the priority, and a tie runs nothing', async () => {
  const skill = (domain: string, priority: number, patterns: string[], keywords: string[] = []) => ({
    trigger: { domain, priority, patterns, keywords },
  })
  const { outcome } = await startWith({
    low: skill('ops', 1, ['deploy', 'ship', 'stop'], ['deploy']),
    high: skill('ops', 2, ['deploy', 'stop']),
    twin: skill('ops', 2, ['stop']),
    docs: skill('docs', 9, ['deploy', 'ship']),
  })
  expect(await outcome('deploy')).toBe('run high docs')
  expect(await outcome('ship')).toBe('offer docs low')
  expect(await outcome('stop')).toBe('offer high twin')
})

test('pathological patterns and huge texts come to an end, and the other skills still work', async () => {
  const slow = { trigger: { patterns: ['(.+)+!x'] } }
  const few = await startWith({ a: slow, restart: RESTART })
  const text = 'I need you to go ahead and please reboot web-1'
  expect(await few.route(text)).toMatchObject({ decision: 'run', skipped: ['a'] })
  for (const filler of ['.', ' ', '?', 'please ', 'reboot web-1\n', ' now'])
    expect((await few.route(`${filler.repeat(1e6).slice(0, 999_999)}x`)).decision).not.toBe('run')

  const many = await startWith({
    ...Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`a${index}`, slow])),
    restart: RESTART,
  })
  const route = await many.route(text)
  expect(route).toMatchObject({ decision: 'offer', candidates: [{ id: 'restart' }] })
  expect(codesOf(route.candidates[0].reasons)).toContain('route.outOfTime')
})

test('any id gets a valid tool name of its own', () => {
  const ids = [
    'a-b',
    'a_b',
    'A-b',
    'a.b',
    'a--b',
    '重启',
    '查询',
    'x'.repeat(38),
    'x'.repeat(39),
    'x'.repeat(200),
  ]
  const names = ids.map(toolNameOf)
  expect(new Set(names).size).toBe(ids.length)
  for (const name of names) expect(`mcp__skills-manager__${name}`).toMatch(/^[\w-]{1,64}$/)
  expect(names[0]).toBe('run_a_b')
})
