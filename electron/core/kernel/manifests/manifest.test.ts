import { expect, test } from 'vitest'
import { describe } from '#shared/messages.ts'
import { runnable as migration } from '#core/foundation/db/migrations/009-runnable.ts'
import { LIBRARY, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { writeRunnable } from '#support/runnable.ts'
import { checkInputs, inputSchemaOf } from './inputs.ts'
import { readManifest } from './read.ts'
import { storedRunnables } from './stored.ts'

const EXAMPLE = String.raw`name: restart-service
description: Restarts one allowed host.
version: 1.0.0
schema_version: 1
kind: atomic            # atomic | workflow | retrieval | creative
trigger: { keywords: [reboot, 重启], patterns: ['reboot (?<host>\S+)'], threshold: 0.75, domain: ops, priority: 1 }
inputs:
  - { name: host, type: string, required: true, enum: [web-1, web-2] }
outputs: { type: object, required: [msg] }      # JSON Schema
executor: { command: [node, handler.js], writes: true, timeout_s: 10 }
replies: { success: 'Done: {msg}', failed: 'Failed: {msg}' }
`

function read(content, handler = '') {
  const home = new Home()
  home.write('skill/manifest.yaml', content)
  if (handler) home.write('skill/handler.py', handler)
  return readManifest(home.path('skill'))
}

test.each([
  ['UTF-8', EXAMPLE],
  ['a BOM and CRLF', `\uFEFF${EXAMPLE.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${EXAMPLE}`, 'utf16le')],
])('a manifest in %s is read, with its defaults filled in', (_, content) => {
  expect(read(content)).toEqual({
    file: 'manifest.yaml',
    problems: [],
    manifest: {
      name: 'restart-service',
      description: 'Restarts one allowed host.',
      version: '1.0.0',
      schema_version: 1,
      kind: 'atomic',
      trigger: {
        keywords: ['reboot', '重启'],
        patterns: ['reboot (?<host>\\S+)'],
        threshold: 0.75,
        domain: 'ops',
        priority: 1,
      },
      inputs: [{ name: 'host', type: 'string', required: true, enum: ['web-1', 'web-2'] }],
      outputs: { type: 'object', required: ['msg'] },
      executor: {
        command: ['node', 'handler.js'],
        writes: true,
        timeout_s: 10,
        memory_mb: 512,
        output_kb: 1024,
        env: [],
        fallback: null,
      },
      replies: { success: 'Done: {msg}', failed: 'Failed: {msg}' },
    },
  })
})

test('text that looks like a number stays as it was typed', () => {
  const { manifest } = read(
    EXAMPLE.replace('1.0.0', '1.10').replace('重启', '007').replace('handler.js', 'a, 1.50'),
  )
  expect([manifest.version, manifest.trigger.keywords[1], manifest.executor.command[2]]).toEqual([
    '1.10',
    '007',
    '1.50',
  ])
})

test.each([
  ['writes:', 'write:', 'line 10: There is no key write. Did you mean writes?'],
  ['timeout_s:', 'timeout:', 'line 10: There is no key timeout. Did you mean timeout_s?'],
  ['executor:', 'executer:', 'line 10: There is no key executer. Did you mean executor?'],
  ['inputs:', 'input:', 'line 7: There is no key input. Did you mean inputs?'],
  ['replies:', 'writes: false\nreplies:', 'line 11: writes belongs under executor.'],
  ['writes: true', 'writes: no', 'line 10: executor.writes must be true or false.'],
  ['[node, handler.js]', 'node handler.js', 'line 10: executor.command must be a list.'],
  ['timeout_s: 10', 'timeout_s: 0', 'line 10: executor.timeout_s must be more than 0.'],
  ['timeout_s: 10', 'fallback: { outptu: {} }', 'line 10: A fallback has either'],
  ['command: [node, handler.js], ', '', 'line 10: There is nothing to run.'],
  ['\\S+)', '\\S+', 'line 6: This pattern cannot be read'],
  ['<host>', '<hots>', 'line 6: This pattern captures hots'],
  [
    'web-2] }',
    'web-2],\n      default: web-3 }',
    'line 9: The default does not fit its input: host must be one of',
  ],
  ['type: string', 'type: integer', 'line 8: The enum does not fit'],
  ['required: true', 'min: 1', 'line 8: min does not apply'],
  ['name: host', 'name: __proto__', 'line 8: inputs.name takes a name'],
  ['required: [msg]', 'require: [msg]', 'line 9: require is not a keyword'],
  ['type: object', 'type: objekt', 'line 9: type must be one of'],
  ['kind: atomic', 'kind: atom', 'line 5: kind must be one of'],
  ['kind: atomic', 'version: 2', 'line 5: This is not valid YAML'],
  ['kind: atomic', 'x: &x [*x]', 'This is not valid YAML'],
])('%s written as %s is named with its line', (right, wrong, said) => {
  const { manifest, problems } = read(EXAMPLE.replace(right, wrong))
  expect(manifest).toBeNull()
  expect(problems.map((each) => describe(each))).toEqual([expect.stringContaining(said)])
})

test('aliases that multiply are refused', () => {
  const levels = Array.from({ length: 12 }, (_, n) => `x${n + 1}: &x${n + 1} [${`*x${n},`.repeat(9)}]`)
  const { problems } = read(`${EXAMPLE}x0: &x0 [a]\n${levels.join('\n')}`)
  expect(describe(problems[0])).toContain('alias')
})

test("another tool's manifest for a handler.py is understood, and taken to write", () => {
  const text = `name: shout\nauthor: A\ntrigger: [shout]\ninputs:\n  text: { type: str, required: true }\n  times: int\n`
  for (const outputs of ['[{ name: loud, type: str }]', '{ loud: string }'])
    expect(read(`${text}outputs: ${outputs}`, 'def handler(args): pass').manifest).toMatchObject({
      trigger: { keywords: ['shout'] },
      inputs: [
        { name: 'text', type: 'string', required: true },
        { name: 'times', type: 'integer' },
      ],
      outputs: { required: ['loud'], properties: { loud: { type: 'string' } } },
      executor: { command: null, writes: true },
    })
})

test.each([
  'apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - command: [sh]\n---\nkind: Service\n',
  'display_information:\n  name: Bot\n',
  'name: pack\nversion: 2\ntriggers: [a]\ninputs: [b]\nexecutor: claude\n',
  'name: job\nexecution:\n  command: make\n',
  'name: {{ broken',
])("some other program's manifest is left alone: %j", async (text) => {
  const { home, act, call } = startCore()
  home.write('source/one/manifest.yaml', text)
  const plan = await act('skills.add', { source: home.skill('source/one') })
  const findings = await call('lint.run', { targets: ['one'] })
  expect([plan.notices, findings.filter(({ severity }) => severity === 'error')]).toEqual([[], []])
  expect(await call('runnables.list', {})).toEqual([])
})

test('an edit is stored by the next quick scan, and a mistake is listed and fails lint', async () => {
  const { home, act, call, context } = startCore()
  await act('skills.add', { source: writeRunnable(home, 'source/one') })
  const versionsAfter = async (text) => {
    if (text) home.write(`${LIBRARY}/one/manifest.yaml`, text)
    else home.delete(`${LIBRARY}/one/manifest.yaml`)
    await call('app.scan', { quick: true })
    return storedRunnables(context).map(({ manifest }) => manifest.version)
  }
  expect(await versionsAfter(EXAMPLE.replace('1.0.0', '2.0'))).toEqual(['2.0'])
  expect(await versionsAfter(EXAMPLE.replace('writes', 'write'))).toEqual([])
  expect(await call('runnables.list', {})).toMatchObject([{ id: 'one', manifest: null, trust: 'untrusted' }])
  expect(await call('lint.run', { targets: ['one'] })).toContainEqual(
    expect.objectContaining({ rule: 'manifest', severity: 'error', line: 10 }),
  )
  expect(await versionsAfter(EXAMPLE)).toEqual(['1.0.0'])
  expect(await versionsAfter(null)).toEqual([])
})

test('a library from before runnable skills has its manifests read, and no other skill', async () => {
  const old = startCore()
  writeRunnable(old.home, 'source/one')
  await old.addSkills('one', 'plain')
  const { db } = old.context
  for (const [, table] of migration.matchAll(/CREATE TABLE (\w+)/g)) db.exec(`DROP TABLE ${table}`)
  db.exec(migration)

  expect((await old.call('app.scan', { quick: true })).changedSkills).toBe(1)
  expect(storedRunnables(old.context).map(({ id }) => id)).toEqual(['one'])
  expect(db.all('SELECT 1 FROM sm_manifests')).toHaveLength(1)
})

const INPUTS = {
  inputs: [
    { name: 'text', type: 'string', required: true, max_length: 2 },
    { name: 'count', type: 'integer', required: false, default: 1, min: 1, max: 10 },
    { name: 'constructor', type: 'string', required: false, enum: ['a'] },
  ],
}

test.each([
  ['{}', 'input.missing'],
  ['{"text": " \\u3000\\u200b"}', 'input.blank'],
  ['{"text": 1}', 'input.type'],
  ['{"text": "abc"}', 'input.maxLength'],
  ['{"text": "a", "count": "10"}', 'input.type'],
  ['{"text": "a", "count": 1.5}', 'input.type'],
  ['{"text": "a", "count": null}', 'input.type'],
  ['{"text": "a", "count": 0}', 'input.min'],
  ['{"text": "a", "count": 11}', 'input.max'],
  ['{"text": "a", "constructor": "A"}', 'input.enum'],
  ['{"text": "a", "other": 1}', 'input.unknown'],
  ['{"__proto__": {"text": "a"}}', 'input.unknown'],
])('the input %s is refused', (json, code) => {
  expect(checkInputs(INPUTS, JSON.parse(json)).problem.code).toBe(code)
})

test('a sound input gets its defaults, and the schema says the same', () => {
  expect(checkInputs(INPUTS, { text: '😀字' })).toEqual({ input: { text: '😀字', count: 1 } })
  expect(inputSchemaOf(INPUTS)).toMatchObject({
    properties: { text: { maxLength: 2 }, count: { type: 'integer', default: 1, minimum: 1, maximum: 10 } },
    required: ['text'],
    additionalProperties: false,
  })
})
