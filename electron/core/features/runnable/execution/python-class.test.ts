import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { CANARIES, outcomesOfCalls, type CanaryTrial } from '#core/services/candidates/canary.ts'
import { codesOf, LIBRARY, startCore } from '#support/core.ts'
import { READ_ONLY_RESTART, RESTART_SERVER } from '#support/executors.ts'
import { posixTest } from '#support/systems.ts'
import { startTeam } from '#support/team.ts'
import { Upstream } from '#support/upstream.ts'

type Files = Record<string, string | Buffer>

async function start(files: Files) {
  const started = startCore()
  const { home, act, call } = started
  for (const [name, content] of Object.entries(files)) home.write(`source/job/${name}`, content)
  const { notices } = await act('skills.add', { source: home.path('source/job') })
  const trust = () => act('runnables.trust', { id: 'job' })
  const run = (input = {}) => call('runnables.run', { id: 'job', input, confirm: true })
  const listed = async () => (await call('runnables.list', {}))[0]
  return { ...started, notices, trust, run, listed }
}

const inGbk = (text: string): Buffer =>
  execFileSync(
    'python3',
    ['-c', 'import sys; sys.stdout.buffer.write(sys.stdin.buffer.read().decode().encode("gbk"))'],
    { input: text },
  )
const saved = (save: (text: string) => string | Buffer): Files =>
  Object.fromEntries(Object.entries(RESTART_SERVER).map(([name, text]) => [name, save(text)]))

test('each status has its reply, and only a failure counts against health', async () => {
  const { call, trust, run, notices, home } = await start(RESTART_SERVER)
  expect(codesOf(notices)).toEqual(['notice.entryGenerated'])
  expect(home.read(`${LIBRARY}/job/SKILL.md`)).toContain(`--input '{"ip":"..."}'`)
  expect(await run({ ip: '172.16.1.10' })).toMatchObject({ status: 'rejected', error: 'untrusted' })
  await trust()
  const replies = {
    '172.16.1.10': ['success', '172.16.1.10 已重启'],
    '172.16.1.11': ['failed', '重启失败：连接超时'],
    '172.16.1.12': ['pending', '等待审批 T-1'],
    '8.8.8.8': ['rejected', '已拒绝：不在白名单'],
  }
  for (const [ip, [status, message]] of Object.entries(replies))
    expect(await run({ ip })).toMatchObject({ status, message, said: null })
  expect(await call('health.list', { id: 'job' })).toMatchObject([{ calls: 2, failed: 1, pending: 1 }])
  expect((await run({ ip: '172.16.1.12', confirmed: true, other: 1 })).status).toBe('success')

  // It does not say that it only reads, so it waits for a person.
  const text = '重启 172.16.1.10'
  expect((await call('runnables.ask', { text })).result?.said?.code).toBe('run.pending')
  expect((await call('runnables.ask', { text, confirm: true })).result?.message).toBe('172.16.1.10 已重启')
  expect((await call('runnables.route', { text: '重启' })).decision).toBe('offer')
  expect(await call('runnables.ask', { text: '172.16.1.10 卡死了', confirm: true })).toMatchObject({
    decision: 'offer',
    candidates: [{ input: { ip: '172.16.1.10' } }],
    result: null,
  })
  expect(JSON.stringify(await call('runnables.list', {}))).not.toContain('172.16.1.11')
})

test.each([
  ['GBK', inGbk],
  ['a byte order mark and CRLF', (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('files saved with %s read like clean ones', async (_, save) => {
  const { call, trust } = await start(saved(save))
  await trust()
  const { result } = await call('runnables.ask', { text: '重启 172.16.1.10', confirm: true })
  expect(result?.message).toBe('172.16.1.10 已重启')
})

const TRIGGER = 'trigger: { type: intent, keywords: [问候], threshold: 0.85, mode: fuzzy }\n'

test.each<[string, Files]>([
  [
    'a base class, an enum, a dataclass, async and mixed imports',
    {
      'SKILL.md': '---\nname: job\ndescription: Greets.\n---\nGreets.\n',
      'config.yaml': `${TRIGGER}parameters:\n  - { name: who, type: str, required: true, desc: 名字 }\n`,
      'base.py': `import abc, dataclasses, datetime, enum
class Status(enum.Enum):
    FAILED = enum.auto()
    SUCCESS = enum.auto()
@dataclasses.dataclass
class Result:
    status: Status
    who: str
    at: datetime.date = datetime.date(2026, 1, 2)
class Base(abc.ABC):
    def __init__(self, config=None):
        self.config = config
    @abc.abstractmethod
    def execute(self, params): ...
`,
      'executor.py': `from .base import Base, Result, Status
def execute(command):
    raise SystemExit("the wrong function")
class Shell:
    def execute(self, command):
        raise SystemExit("the wrong class")
class Greeter(Base):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
    async def execute(self, params):
        assert self.config["trigger"]["mode"] == "fuzzy"
        return Result(Status.SUCCESS, params["who"])
`,
      'mapper.py': `from base import Status
class Mapper:
    def map_output(self, raw):
        return "你好，" + raw.who if raw.status is Status.SUCCESS else "another copy of base.py"
`,
    },
  ],
  [
    'a path for the constructor, a context, and a mapper that answers with fields',
    {
      'config.yaml': `skill:\n  version: 1.10\n  ${TRIGGER}input:\n  params:\n    who: 要问候的人\nexecutor: { class: Second, timeout: 10s, retry: 3 }\n`,
      '__init__.py': 'HELLO = "你好，"\n',
      'executor.py': `import os
class First:
    def execute(self, params): pass
class Second:
    def __init__(self, config_path):
        assert os.path.isfile(config_path)
    def execute(self, params, context):
        assert context.request_id
        return {"status": "SUCCESS", "data": params}
`,
      'mapper.py': `from . import HELLO
class Mapper:
    @staticmethod
    def map_output(raw):
        return {"reply": HELLO + raw["data"]["who"], "type": "text"}
`,
    },
  ],
  [
    'a schema, a pair for a result, and no mapper',
    {
      'config.yaml': `${TRIGGER}input_schema: { type: object, properties: { who: { type: string } }, required: [who] }\n`,
      'executor.py':
        'class E:\n    def execute(self, **kwargs):\n        return "success", "你好，" + kwargs["who"]\n',
    },
  ],
])('it runs with %s', async (_, files) => {
  const { trust, run, listed } = await start(files)
  expect((await listed()).manifest?.inputs).toMatchObject([{ name: 'who', type: 'string' }])
  await trust()
  expect(await run({ who: '小李' })).toMatchObject({ status: 'success', message: '你好，小李' })
  expect(await run({ whom: '小李' })).toMatchObject({ status: 'rejected', said: { code: 'input.unknown' } })
})

test('the executor decides the status, whatever the mapper does', async () => {
  const { trust, run } = await start({
    'config.yaml': TRIGGER,
    'executor.py': 'class E:\n    def execute(self, params):\n        return eval(params["code"])\n',
    'mapper.py': 'def map_output(raw):\n    return "完成 " + raw["host"]\n',
  })
  await trust()
  for (const code of ['None', 'False', '"failed"', '{"status": "denied", "host": "a"}', '1 / 0']) {
    const { status, message } = await run({ code })
    expect([status, message.includes('完成')], code).toEqual(['failed', false])
  }
  expect(await run({ code: '{"status": "success", "msg": "Restarted"}' })).toMatchObject({
    status: 'success',
    message: "Restarted (mapper.py could not word this answer: KeyError: 'host')",
  })
})

test('what config.yaml leaves out is taken from the code and the keywords', async () => {
  const config = `${TRIGGER}input: { required: [ip], optional: [confirmed] }\ntimeout: 30000\n`
  const { listed } = await start({ ...RESTART_SERVER, 'config.yaml': config })
  expect((await listed()).manifest).toMatchObject({
    description: '问候',
    inputs: [
      { name: 'ip', type: 'string', required: true },
      { name: 'confirmed', type: 'boolean', required: false },
    ],
    executor: { timeout_s: 30, writes: true },
  })
})

test('it does not guess between two classes', async () => {
  const executor = ['Start', 'Stop']
    .map((name) => `class ${name}:\n    def execute(self, params): pass\n`)
    .join('')
  const { trust, run } = await start({ 'config.yaml': TRIGGER, 'executor.py': executor })
  await trust()
  expect((await run()).message).toContain('Several classes have execute(): Start, Stop.')
})

test('a declared pattern is kept, and lint names a mistake by its line in config.yaml', async () => {
  const config = `${TRIGGER}params:\n  ip: { type: ip, pattern: '^[\\d.]+$' }\n  tries: { type: int, default: 3 }\n`
  const { trust, run, call, home } = await start({ ...RESTART_SERVER, 'config.yaml': config })
  await trust()
  expect((await run({ ip: '1.1.1.1; reboot' })).said?.code).toBe('input.pattern')
  home.write('source/job/SKILL.md', '---\nname: job\ndescription: Restarts.\n---\n')
  home.write('source/job/config.yaml', config.replace('3', 'many'))
  const findings = await call('lint.run', { targets: [home.path('source/job')] })
  expect(findings.filter(({ rule }) => rule === 'manifest')).toMatchObject([
    { path: home.path('source/job/config.yaml'), line: 4 },
  ])
})

test.each<Files>([
  { 'config.yaml': RESTART_SERVER['config.yaml'] },
  { 'config.yaml': RESTART_SERVER['config.yaml'], 'executor.py': 'print("a script")\n' },
  {
    'config.yaml': 'database: main\ntrigger: [main]\n',
    'executor.py': 'class Query:\n    def execute(self, sql): pass\n',
  },
])('an ordinary skill with a config.yaml is not runnable: %#', async (files) => {
  const { listed } = await start({ 'SKILL.md': '---\nname: job\ndescription: Helps.\n---\n', ...files })
  expect(await listed()).toBeUndefined()
})

test('it comes from a repository, follows an update, and passes ready', async () => {
  const { home, act, call } = startCore()
  const samples = 'samples:\n  - { name: one, input: { ip: 172.16.1.10 }, points: [success] }\n'
  const files = { ...READ_ONLY_RESTART, 'samples.yaml': samples }
  const upstream = new Upstream(
    home,
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`ops/job/${name}`, text])),
  )
  await act('skills.add', { source: upstream.url })
  await act('runnables.trust', { id: 'job' })
  expect((await call('ready.check', { id: 'job' })).verdict).toBe('ready')

  upstream.commit({
    'ops/job/config.yaml': files['config.yaml'].replace('卡死了', '挂了').replace('卡死的', '挂了的'),
  })
  await act('updates.apply', {})
  expect(home.read(`${LIBRARY}/job/SKILL.md`)).toContain('挂了的服务器')
  expect((await call('runnables.route', { text: '172.16.1.10 挂了' })).decision).toBe('offer')
  expect((await call('runnables.ask', { text: '重启 172.16.1.10' })).result?.said?.code).toBe('run.changed')
})

test('a teammate gets it by sync, and trusts it themselves', async () => {
  const { member } = startTeam()
  const [ann, bo] = [member('ann'), member('bo')]
  for (const [name, text] of Object.entries(READ_ONLY_RESTART)) ann.home.write(`source/job/${name}`, text)
  await ann.act('skills.add', { source: ann.home.path('source/job') })
  await ann.sync()
  await bo.syncSeen()
  if ((await bo.waiting()).length > 0) await bo.accept()
  const ask = async () => (await bo.call('runnables.ask', { text: '重启 172.16.1.10' })).result
  expect((await ask())?.error).toBe('untrusted')
  await bo.act('runnables.trust', { id: 'job' })
  expect((await ask())?.message).toBe('172.16.1.10 已重启')
})

posixTest('it is released as a canary, which its refusals do not count against', async () => {
  const { act, trust, run, context } = await start(READ_ONLY_RESTART)
  await trust()
  await act('releases.create', { id: 'job', tag: 'v1.0.0' })
  await act('releases.create', { id: 'job', tag: 'v1.1.0', canary: true })
  for (const ip of ['8.8.8.8', '172.16.1.10']) await run({ ip })
  const [canary] = context.db.all<CanaryTrial>(CANARIES)
  expect(outcomesOfCalls(context, canary)).toMatchObject([{ good: true }])
})
