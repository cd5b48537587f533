import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { recordHookUse } from '#core/services/usage/live.ts'
import {
  CAPTURED_USES,
  capturedRecords,
  installCaptures,
  installCapturedSkills,
  installGeminiCapture,
} from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'

const CAPTURES = fileURLToPath(new URL('../../../shared/data/captures', import.meta.url))

const rows = readFileSync(join(CAPTURES, 'expected.tsv'), 'utf8')
  .split('\n')
  .filter((line) => /^(claude-code|codex|gemini-cli)\//.test(line))
  .map((line) => line.split('\t'))
  .map(([file, skill, kind, count]) => ({ file: basename(file), skill, kind, count: Number(count) }))

async function scanned() {
  const core = startCore()
  installCapturedSkills(core.home)
  installCaptures(core.home, { at: NOW, from: CAPTURES })
  installGeminiCapture(core.home, { at: NOW, from: CAPTURES })
  return { ...core, report: await core.call('app.scan', {}) }
}

test('the captures hold the events of expected.tsv and no others', async () => {
  const { context, report } = await scanned()
  // The body of a forked skill is stored too, for its path. It shares a turn with the call, and adds no use.
  const events = context.db.all<{ transcript: string; path: string | null; name: string; kind: string }>(
    `SELECT transcript, path, name, iif(status = 'failed', status, kind) AS kind
     FROM sm_events WHERE kind NOT IN ('edit', 'interrupt', 'forked')`,
  )
  const found = events.map(
    ({ transcript, path, name, kind }) => `${transcript} ${basename(path ?? name)} ${kind}`,
  )
  const expected = rows
    .filter(({ kind }) => kind !== 'copied')
    .flatMap(({ file, skill, kind, count }) =>
      Array.from({ length: count }, () => `${file} ${skill} ${kind}`),
    )

  expect(found.sort()).toEqual(expected.sort())
  expect(report).toMatchObject({ transcriptsRead: new Set(rows.map(({ file }) => file)).size, skipped: [] })
})

test('each skill gets its uses, and a second scan adds none', async () => {
  const { call, report } = await scanned()
  expect(report.newUses).toBe(27)
  expect(await call('app.scan', {})).toMatchObject({ transcriptsRead: 0, newUses: 0 })
  const skills = await call('skills.list', {})
  expect(Object.fromEntries(skills.map(({ id, signals }) => [id, signals.usage.raw]))).toEqual({
    ...CAPTURED_USES,
    alpha: CAPTURED_USES.alpha + 1,
  })
})

test('the captured hooks add only the use whose transcript was not captured', async () => {
  const { call, context, home } = await scanned()
  for (const file of readdirSync(join(CAPTURES, 'hooks'))) {
    const tool = /^(claude-code|codex|gemini-cli)/.exec(file)?.[1] ?? ''
    for (const payload of capturedRecords(home, `hooks/${file}`, { from: CAPTURES }))
      recordHookUse(context, tool, payload)
  }
  await call('app.scan', {})
  const skills = await call('skills.list', {})
  expect(Object.fromEntries(skills.map(({ id, signals }) => [id, signals.usage.raw]))).toEqual({
    ...CAPTURED_USES,
    alpha: CAPTURED_USES.alpha + 2,
  })
})
