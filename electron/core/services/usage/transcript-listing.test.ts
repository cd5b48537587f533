import fs from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { jsonLines } from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'
import { readTranscripts, transcriptRoots } from './ingest.ts'
import { LATEST_TRANSCRIPTS, TranscriptListing } from './transcript-listing.ts'

const SESSIONS = '.codex/sessions'
const FILES = LATEST_TRANSCRIPTS + 200

test('a quick scan passes over old transcripts, and misses none that is new, recent or named', async () => {
  const { home, call, context, clock } = startCore()
  const skill = `${home.skill('.agents/skills/alpha')}/SKILL.md`
  const line = (at: number, type: string, payload: object) =>
    jsonLines([{ timestamp: new Date(at).toISOString(), type, payload }])
  const session = (path: string, at: number) =>
    home.write(`${SESSIONS}/${path}.jsonl`, line(at, 'session_meta', { id: path, cwd: home.root }))
  const useIn = (file: string) => {
    const read = {
      type: 'function_call',
      name: 'shell',
      call_id: file,
      arguments: JSON.stringify({ command: ['cat', skill] }),
    }
    fs.appendFileSync(file, line(NOW, 'turn_context', { turn_id: file }) + line(NOW, 'response_item', read))
  }
  const files = Array.from({ length: FILES }, (_, age) =>
    session(`${Math.floor(age / 100)}/${age}`, NOW - age * DAY_MS),
  )
  // As if the folders had been written a while ago.
  const { now } = Date
  const later = vi.spyOn(Date, 'now').mockImplementation(() => now() + 5000)
  onTestFinished(() => later.mockRestore())
  await call('app.scan', {})
  const quickScan = () => call('app.scan', { quick: true })
  const roots = transcriptRoots(context)
  expect(new TranscriptListing(context, roots, { named: [] }).files.size).toBe(LATEST_TRANSCRIPTS)

  for (const file of [files[3], session('6/beside-old-ones', 0), session('new/day/one', NOW)]) useIn(file)
  expect(await quickScan()).toMatchObject({ transcriptsRead: 3, newUses: 3 })

  const [named, unnamed] = files.slice(LATEST_TRANSCRIPTS + 50)
  for (const file of [named, unnamed]) useIn(file)
  expect(await readTranscripts(context, { named: [named, '/elsewhere.jsonl'] })).toMatchObject({ newUses: 1 })
  clock.now += 3_600_000
  expect(await quickScan()).toMatchObject({ transcriptsRead: 1, newUses: 1 })

  home.delete(`${SESSIONS}/6`)
  fs.renameSync(home.path(`${SESSIONS}/new`), home.path(`${SESSIONS}/moved`))
  expect(await quickScan()).toMatchObject({ transcriptsRead: 1, newUses: 0 })
  const stored = () => context.db.all('SELECT path FROM sm_transcripts ORDER BY path')
  const afterQuick = stored()
  expect(await call('app.scan', {})).toMatchObject({ transcriptsRead: 0 })
  expect([afterQuick.length, afterQuick]).toEqual([FILES - 100 + 1, stored()])
})
