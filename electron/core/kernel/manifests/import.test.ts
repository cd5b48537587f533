import { zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Upstream } from '#support/upstream.ts'

const FILES = {
  'manifest.yaml': 'name: shout\ndescription: Shouts a text.\ninputs:\n  - { name: text, required: true }\n',
  'prompt.md': '\uFEFFRepeat the text loudly.\r\n\r\nKeep its language.\r\n',
  'handler.py': `import os
print("loading")
def handler(args):
    print("调试")
    os.write(1, b"noise")
    return {"msg": args["text"].upper() + "！"}
`,
  'requirements.txt': '# nothing\n',
}
const under = (folder, files = FILES) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [folder + name, text]))

function start(files = {}, env = {}) {
  const started = startCore(undefined, env)
  for (const [path, text] of Object.entries(under('source/shout/', { ...FILES, ...files })))
    started.home.write(path, text)
  const run = async () => {
    await started.act('runnables.trust', { id: 'shout' })
    return started.call('runnables.run', { id: 'shout', input: { text: 'é 你好' }, confirm: true })
  }
  return { ...started, run, source: started.home.path('source/shout') }
}

test('a folder with no SKILL.md imports with one that carries its prompt, and runs', async () => {
  const { home, act, call, source, run } = start({}, { LANG: 'C' })
  const before = home.tree('source')
  expect(codesOf((await act('skills.add', { source })).notices)).toEqual(['notice.entryGenerated'])
  expect(home.read(`${LIBRARY}/shout/SKILL.md`)).toContain(
    '---\nname: shout\ndescription: Shouts a text.\n---\n\nRepeat the text loudly.\n\nKeep its language.\n',
  )
  expect(
    (await call('lint.run', { targets: ['shout'] })).filter(({ severity }) => severity === 'error'),
  ).toEqual([])

  const installed = home.tree(LIBRARY)
  expect(await run()).toMatchObject({ status: 'success', output: { msg: 'É 你好！' } })
  expect([home.tree('source'), home.tree(LIBRARY)]).toEqual([before, installed])

  const again = await call('skills.add', { source: `${source}/manifest.yaml`, confirm: true })
  expect(codesOf(again.plan.notices)).toEqual(['notice.alreadyPresent'])
  expect((await call('updates.check', {})).skills[0].state).toBe('current')
})

test('a folder in snake case keeps its id, and gets a name that clients load', async () => {
  const { home, act, call, list } = startCore()
  for (const [path, text] of Object.entries(under('source/Doc_Tool/'))) home.write(path, text)
  const source = home.path('source/Doc_Tool')
  await act('skills.add', { source })
  await call('skills.add', { source, confirm: true })
  expect(await list()).toMatchObject([{ id: 'Doc_Tool', name: 'doc-tool' }])
  expect((await call('updates.check', {})).skills[0].state).toBe('current')
  await act('releases.create', { id: 'Doc_Tool', tag: 'v1.0.0' })
  expect(await call('lint.run', { targets: ['Doc_Tool'] })).toEqual([])
  expect(home.read(`${LIBRARY}/Doc_Tool/SKILL.md`)).toContain('skills-manager run doc-tool ')
  expect(await call('runnables.run', { id: 'doc-tool', input: { text: 'a' } })).toMatchObject({
    error: 'untrusted',
  })
})

/** Installs it as the first release did: under its folder's spelling, which its SKILL.md has too. */
async function withEarlierImport() {
  const started = startCore()
  const { home, act } = started
  for (const [path, text] of Object.entries(under('source/doc_tool/'))) home.write(path, text)
  home.write(
    'source/doc_tool/SKILL.md',
    '---\nname: doc_tool\ndescription: Shouts a text.\n---\n\nRun doc_tool.\n',
  )
  const source = home.path('source/doc_tool')
  await act('skills.add', { source })
  home.delete('source/doc_tool/SKILL.md')
  return { ...started, source }
}

test('a folder that was imported with another SKILL.md is the same skill, wherever it comes from', async () => {
  const { home, act, call, list, source } = await withEarlierImport()
  for (const [path, text] of Object.entries(under('copy/doc_tool/'))) home.write(path, text)
  const expectPresent = async (source: string) => {
    expect((await call('skills.inspectSource', { source })).skills).toMatchObject([{ state: 'present' }])
    await call('skills.add', { source, confirm: true })
    expect(await list()).toHaveLength(1)
  }
  for (const each of [source, home.path('copy')]) await expectPresent(each)
  const files = Object.entries(FILES).map(([name, text]) => [`doc_tool/${name}`, Buffer.from(text)])
  await expectPresent(home.write('tools.zip', zipSync(Object.fromEntries(files))))
  await act('skills.rename', { id: 'doc_tool', name: 'doc-tool' })
  await expectPresent(source)
})

test('with other code it is a clash with that skill, which it can replace', async () => {
  const { home, act, call, list, source } = await withEarlierImport()
  home.write('source/doc_tool/handler.py', 'def handler(args):\n    return {}\n')
  expect((await call('skills.inspectSource', { source })).skills).toMatchObject([{ state: 'clash' }])
  await act('skills.add', { source, onClash: 'replace' })
  expect(await list()).toMatchObject([{ id: 'doc_tool' }])
  expect(home.read(`${LIBRARY}/doc_tool/handler.py`)).toContain('return {}')
})

test('an update carries a new prompt into SKILL.md, and keeps what was added there', async () => {
  const { home, act, source } = start()
  await act('skills.add', { source })
  const entry = () => home.read(`${LIBRARY}/shout/SKILL.md`)
  await act('zones.revise', { id: 'shout', text: `${entry()}\nOur own rule.\n`, reason: 'Ours' })
  home.write('source/shout/prompt.md', FILES['prompt.md'].replace('loudly', 'in capitals'))
  await act('updates.apply', {})
  expect(entry()).toMatch(/in capitals[^]*Our own rule/)
})

test('it is found in an archive and among the other folders of a repository', async () => {
  const { home, act, list } = startCore()
  const zip = zipSync(
    Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, Buffer.from(text)])),
  )
  await act('skills.add', { source: home.write('download.zip', zip) })
  new Upstream(home, { ...under('tools/yell/'), 'deploy/manifest.yaml': 'apiVersion: v1\n' })
  await act('skills.add', { source: 'acme/skills' })
  expect((await list()).map(({ id }) => id).sort()).toEqual(['shout', 'yell'])
})

test('it cannot be linked in place, which would mean writing to the source', async () => {
  const { home, act, call, source } = start()
  await expect(call('skills.add', { source, link: true })).rejects.toMatchObject(
    refusal('error.linkNeedsEntry'),
  )
  home.skill('source/plain')
  const plan = await act('skills.add', { source: home.path('source'), link: true })
  expect([plan.skills, codesOf(plan.notices)]).toEqual([['plain'], ['error.linkNeedsEntry']])
  expect(home.has('source/shout/SKILL.md')).toBe(false)
})

test('a prompt that is a link out of the source is not copied into SKILL.md', async () => {
  const { home, call, source } = start()
  home.delete('source/shout/prompt.md')
  home.link('source/shout/prompt.md', home.write('private.md', 'Private'))
  await expect(call('skills.add', { source })).rejects.toMatchObject(refusal('error.onlySkipped'))
})

test('a mistake in its manifest does not stop the import, and is named', async () => {
  const { act, source } = start({ 'manifest.yaml': 'name: shout\nexecutor: { write: false }\n' })
  expect(codesOf((await act('skills.add', { source })).notices)).toContain('notice.notRunnable')
})

test('missing requirements are named', async () => {
  const requirements = [
    '-i https://example.invalid',
    'Absent_One[x]==1.0 # why',
    'absent-two',
    'json',
    'win-only; os_name == "nt"',
  ]
  const { act, source, run } = start({
    'requirements.txt': Buffer.from(`\uFEFF${requirements.join('\r\n')}`, 'utf16le'),
  })
  expect(codesOf((await act('skills.add', { source })).notices)).toContain('notice.requirements')
  expect(await run()).toMatchObject({
    status: 'failed',
    error: 'setup',
    said: { params: { names: 'Absent_One, absent-two' } },
  })
})
