import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { LIBRARY, refusal, startCore } from '#support/core.ts'
import { writeRunnable } from '#support/runnable.ts'
import { posixTest } from '#support/systems.ts'

const ENTRY = `${LIBRARY}/foo/SKILL.md`

async function withEntry(text: string) {
  const started = startCore()
  started.home.write('source/foo/SKILL.md', text)
  await started.act('skills.add', { source: started.home.path('source/foo') })
  return started
}

test('a release sets the version and nothing else, and its iteration has it', async () => {
  const before = '---\r\nname: foo # id\r\nversion: 0.9\r\ndescription: Does foo.\r\n---\r\nBody.\r\n'
  const { home, call, act } = await withEntry(before)
  expect((await call('releases.create', { id: 'foo', tag: 'v1.10' })).status).toBe('applied')
  const after = before
    .replace('0.9', '"1.10"')
    .replace('foo.\r\n', 'foo.\r\nmetadata:\r\n  version: "1.10"\r\n')
  expect([home.read(ENTRY), await call('review.list', {})]).toEqual([after, []])
  await act('releases.create', { id: 'foo', tag: 'v2.0.0' })
  await act('log.undo')
  expect(home.read(ENTRY)).toBe(after)
  await act('releases.create', { id: 'foo', tag: 'v2.0.0' })
  await act('releases.rollback', { id: 'foo', tag: 'v1.10' })
  expect(home.read(ENTRY)).toBe(after)
  await act('zones.revise', { id: 'foo', text: before.replace('Body.', 'Drafted earlier.'), reason: 'Why' })
  expect(home.read(ENTRY)).toContain(after.replace('Body.', 'Drafted earlier.'))
})

test.each([
  ['Only a body.\n', 'finding.noFrontMatter'],
  ['---\nname: foo\n---\nBody.\n', 'finding.noDescription'],
  ['---\nname: foo\ndescription: Use when: asked\n---\n', 'finding.notStrictYaml'],
  [`---\nname: foo\ndescription: ${'x'.repeat(1025)}\n---\n`, 'lint.tooLong'],
])('one that clients cannot load is refused, with the cause (%#)', async (text, code) => {
  const { home, call } = await withEntry(text)
  await expect(call('releases.create', { id: 'foo', tag: 'v1' })).rejects.toMatchObject(
    refusal('release.unloadable', { cause: { code } }),
  )
  expect([home.read(ENTRY), await call('releases.list', { id: 'foo' })]).toEqual([text, []])
})

posixTest(
  'a manifest gets the version too, in any encoding, and trusted code can go on as a canary',
  async () => {
    const { home, call, act } = startCore()
    await act('skills.add', {
      source: writeRunnable(home, 'source/echo', { manifest: { version: '0.1.0' } }),
    })
    const manifest = home.path(LIBRARY, 'echo/manifest.yaml')
    const inGbk = Buffer.from([0x0a, 0x23, 0x20, 0xd6, 0xd0, 0x0a])
    writeFileSync(manifest, Buffer.concat([readFileSync(manifest), inGbk]))
    const before = readFileSync(manifest, 'latin1')
    await act('runnables.trust', { id: 'echo' })
    await act('releases.create', { id: 'echo', tag: 'v1.0.0' })
    await act('releases.create', { id: 'echo', tag: 'v1.1.0', canary: true })
    expect(readFileSync(manifest, 'latin1')).toBe(before.replace('0.1.0', '1.1.0'))
    await act('trials.promote', { id: 'echo' })
    expect(await call('runnables.run', { id: 'echo' })).toMatchObject({ status: 'success' })
  },
)

posixTest('writing the version trusts no code that had no trust', async () => {
  const { home, call, act } = startCore()
  await act('skills.add', { source: writeRunnable(home, 'source/echo') })
  const errorAfter = async (tag: string) => {
    await act('releases.create', { id: 'echo', tag })
    return (await call('runnables.run', { id: 'echo' })).error
  }
  expect(await errorAfter('v2.0.0')).toBe('untrusted')
  await act('runnables.trust', { id: 'echo' })
  expect(await errorAfter('v3.0.0')).toBeNull()
  const manifest = `${LIBRARY}/echo/manifest.yaml`
  home.write(manifest, home.read(manifest).replace('writes: false', 'writes: false\n  env: [TOKEN]'))
  expect(await errorAfter('v4.0.0')).toBe('untrusted')
})
