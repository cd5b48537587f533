import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import type { Readiness, ReadyCheck } from '#shared/model/ready.ts'
import { LIBRARY, refusal, startCore } from '#support/core.ts'
import { writeRunnable, type RunnableSkill } from '#support/runnable.ts'

const SAMPLES = stringify({
  min_hit_rate: 0.5,
  samples: [
    { name: 'fruit', input: { text: 'Apples,  PEARS and 15 plums' }, points: ['apples, pears', 'plums', 5] },
  ],
})

async function start(skill: RunnableSkill = {}) {
  const core = startCore()
  await core.act('skills.add', { source: writeRunnable(core.home, 'source/tool', skill) })
  const check = (input = {}) => core.call('ready.check', { id: 'tool', ...input })
  const trust = () => core.call('runnables.trust', { id: 'tool', confirm: true })
  const rewrite = async (changed: RunnableSkill) => {
    writeRunnable(core.home, `${LIBRARY}/tool`, changed)
    await core.call('app.scan', {})
    await trust()
  }
  return { ...core, check, trust, rewrite }
}

const found = ({ checks }: Readiness, wanted: ReadyCheck) =>
  checks
    .find(({ name }) => name === wanted)
    ?.findings.map(({ severity, path, line, said: { code, params } }) =>
      [severity, `${path}:${line}`, code.replace('ready.', ''), (params.name as string) ?? []]
        .flat()
        .join(' '),
    )
    .sort()

const lines = (...each: string[]) => each.join('\r\n')

test('Python imports are held against requirements.txt and the standard library', async () => {
  const files = {
    'requirements.txt': `\uFEFF${lines('PyYAML==6.0.1 # config', 'requests>=2; python_version=="3.11"', 'numpy==1.*', '-r more.txt')}`,
    'more.txt': lines('opencv-python-headless==4.9.0.80 \\', '  --hash=sha256:00', 'beautifulsoup4==4.12.3'),
    'helper.py': '',
    'tests/test_it.py': 'import pytest',
    'main.py': lines(
      '"""import docs_only"""',
      'import os, yaml as y, pandas  # import comment_only',
      'from bs4 import BeautifulSoup',
      'from . import sibling',
      'import cv2, helper, requests, numpy.linalg',
      'try:',
      '    import ujson',
      'except ImportError:',
      '    pass',
      'text = "a; import quoted"',
      'os.environ["DECLARED"], os.getenv("OTHER", "x"), os.environ.get("SKILL_DATA_DIR")',
      'os.environ[text]',
    ),
  }
  const { check } = await start({ files, executor: { env: ['DECLARED'] } })
  expect(found(await check(), 'dependencies')).toEqual([
    'error main.py:11 undeclaredVariable OTHER',
    'error main.py:2 undeclared pandas',
    'error requirements.txt:2 unpinned requests',
    'error requirements.txt:3 unpinned numpy',
    'unknown main.py:12 computedVariable',
    'warning main.py:7 undeclared ujson',
  ])
})

test('Node imports are held against package.json and the built-ins', async () => {
  const dependencies = { '@scope/exact': '1.2.3', loose: '^1.0.0', locked: '^2.0.0' }
  const files = {
    'package.json': JSON.stringify({ dependencies, devDependencies: { dev: '1.0.0' } }, null, 2),
    'package-lock.json': '{"packages": {"node_modules/locked": {}}}',
    'other.sh': 'curl "$ADDRESS"',
    'main.mjs': lines(
      "import fs from 'fs/promises'; import '@scope/exact/part'; import './own.mjs'",
      "// import gone from 'comment'",
      'import {',
      '  one,',
      "} from 'dev'",
      `const quote = /["']/, said = "require('quoted')", late = await import('late')`,
      'const { HOME, TOKEN: token } = process.env, url = `${process.env.HOST}/x`',
      'require(said)',
    ),
  }
  const { check } = await start({ files })
  expect(found(await check(), 'dependencies')).toEqual([
    'error main.mjs:3 undeclared dev',
    'error main.mjs:6 undeclared late',
    'error main.mjs:7 undeclaredVariable HOST',
    'error main.mjs:7 undeclaredVariable TOKEN',
    'error package.json:4 unpinned loose',
    'unknown main.mjs:8 computedImport',
    'unknown other.sh:1 otherLanguage',
  ])
})

test('a module in a subfolder is the skill’s own once the code changes sys.path', async () => {
  const main = 'import util, shop, pandas'
  const files = { 'lib/util.py': '', 'src/shop/orders.py': '', 'main.py': main }
  const { check, home } = await start({ files })
  expect(found(await check(), 'dependencies')).toHaveLength(3)
  home.write(`${LIBRARY}/tool/main.py`, lines('import sys; sys.path += ["lib", "src"]', main))
  expect(found(await check(), 'dependencies')).toEqual(['error main.py:2 undeclared pandas'])
})

test('secrets, .env files and absolute paths are found, and what only looks like them is not', async () => {
  const token = `ghp_${'a1B2'.repeat(9)}`
  const files = {
    '.env.example': 'TOKEN=',
    'notes.md': lines(
      'See /home/someone/notes',
      token,
      'password = "hunter2hunter2"',
      'token = "your-token-1"',
    ),
    'settings.yaml': lines(
      'url: https://example.com/home/x',
      'out: /var/log/out',
      'password: hunter2hunter2\r',
      'token: ${TOKEN_1}',
      'max_token: 12345678',
    ),
    'a.py': lines(
      '#!/usr/bin/env python3',
      'open("/home/someone/data.csv")',
      String.raw`r"C:\Users\someone"`,
      String.raw`re.match(r"/home/x", "https://example.com/usr/x"), r"/var/\d+", "/api/orders", "/dev/null"`,
      'BASE_URL + "/data/x", f"{root}/tmp/x", total /data/2',
      'open("/odd/place")',
      'token = oauth2_token',
    ),
    'b.js': lines('#!/usr/bin/env node', "/home/.test(text); text.replace(/tmp/g, ''); new RegExp('/usr/x')"),
  }
  const { check, home } = await start({ files, manifest: { trigger: { patterns: ['clean /tmp now'] } } })
  home.write(`${LIBRARY}/tool/.env.local`, 'A=1')
  const report = await check()
  expect(found(report, 'secrets')).toEqual([
    'error .env.local:1 envFile',
    'error notes.md:2 secret',
    'error notes.md:3 secret',
    'error settings.yaml:3 secret',
  ])
  expect(found(report, 'paths')).toEqual(
    ['a.py:2', 'a.py:3', 'a.py:6', 'settings.yaml:2'].map((place) => `error ${place} absolutePath`),
  )
  expect(report.verdict).toBe('not-ready')
  expect(JSON.stringify(report)).not.toContain(token)
})

test('the worst case counts retries, waits and the fallback; a write is tried once', async () => {
  const executor = { timeout_s: 10, memory_mb: 200, fallback: { command: ['node', 'handler.cjs'] } }
  const { check, rewrite } = await start({ executor, manifest: { kind: 'creative' } })
  const report = await check({ maxSeconds: 53, maxMemoryMb: 200 })
  expect(report.worstCase).toEqual({ seconds: 53.4, memoryMb: 200 })
  const severities = ({ checks }: Readiness) =>
    Object.fromEntries(checks.map((each) => [each.name, each.severity]))
  expect(severities(report)).toMatchObject({
    time: 'error',
    memory: 'ok',
    fit: 'warning',
    samples: 'unknown',
  })
  expect(severities(await check({ maxMemoryMb: 199 }))).toMatchObject({ time: 'skipped', memory: 'error' })
  await rewrite({ executor: { timeout_s: 10, writes: true } })
  expect((await check()).worstCase.seconds).toBe(10)
})

test('samples run only trusted code, and leave no trace in health or usage', async () => {
  const { check, trust, context, call } = await start({ files: { 'samples.yaml': SAMPLES } })
  expect(await check()).toMatchObject({ verdict: 'incomplete', samples: null })
  await trust()
  const report = await check()
  expect(report).toMatchObject({ verdict: 'ready', samples: { hits: 2, points: 3, baseline: null } })
  expect(found(report, 'samples')).toContain('warning samples.yaml:9 missed fruit')
  expect(context.db.all('SELECT * FROM sm_calls')).toEqual([])
  expect((await call('skills.show', { id: 'tool' })).signals.usage.raw ?? 0).toBe(0)
})

test('a writing skill’s samples wait for a confirmation of exactly that code', async () => {
  const { check, rewrite, home } = await start()
  const writer = (mark: string) => ({
    executor: { writes: true },
    handler: `require('fs').appendFileSync(${JSON.stringify(home.path('written'))}, '${mark}'); return input`,
    files: { 'samples.yaml': SAMPLES },
  })
  await rewrite(writer('a'))
  const stale = (await check()).pending?.digest
  await rewrite(writer('b'))
  const { pending, samples } = await check({ confirm: stale })
  expect([samples, home.has('written')]).toEqual([null, false])
  expect((await check({ confirm: pending?.digest })).samples?.hits).toBe(2)
  expect(home.read('written')).toBe('b')
})

test('a loss against the last version checked fails, however often it is checked', async () => {
  const { check, trust, rewrite, home } = await start({ files: { 'samples.yaml': SAMPLES } })
  await trust()
  await check()
  const worse = { manifest: { version: '1.1.0' }, handler: 'return { msg: "plums" }' }
  await rewrite(worse)
  await check()
  home.write(`${LIBRARY}/tool/samples.yaml`, SAMPLES.replace('0.5', '0.1'))
  expect(await check()).toMatchObject({
    verdict: 'not-ready',
    samples: { baseline: { version: '1.0.0', released: false, before: 2, now: 1 } },
  })
})

test('the last release is the baseline, even if it was never checked', async () => {
  const { check, trust, rewrite, act } = await start()
  await trust()
  await act('releases.create', { id: 'tool', tag: 'v1.0.0' })
  for (const msg of ['nothing', 'plums']) {
    await rewrite({ handler: `return { msg: '${msg}' }`, files: { 'samples.yaml': SAMPLES } })
    expect((await check()).samples?.baseline).toMatchObject({ version: 'v1.0.0', released: true, before: 2 })
  }
})

test('a failed sample, a bad set and a skill without a manifest are each named', async () => {
  const { check, rewrite, addSkills } = await start()
  const withSet = async (text: string) => {
    await rewrite({ handler: 'throw new Error("plums")', files: { 'samples.yaml': text } })
    return found(await check(), 'samples')
  }
  expect(await withSet(SAMPLES)).toContain('error samples.yaml:3 sampleFailed fruit')
  expect(await withSet('samples:\n  - points: []')).toEqual(['error samples.yaml:2 badSamples'])
  expect(await withSet('samples:\n  - points: [a]\n    files: { text: ../../skills-manager.db }')).toEqual([
    'error samples.yaml:3 noSampleFile',
  ])
  await addSkills('plain')
  await expect(check({ id: 'plain' })).rejects.toMatchObject(refusal('ready.noManifest'))
})
