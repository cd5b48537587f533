// OpenCode and Copilot had the same two conversations. A headless one loads alpha, also in a subagent, asks for an
// absent skill, and reads gamma to edit it. In the other a person types /beta, corrects the agent, and interrupts it.
import fs from 'node:fs'
import { assert, describe, expect, test } from 'vitest'
import { CAPTURED_AT, captureText } from '#support/captures.ts'
import { startCore } from '#support/core.ts'
import type { Home } from '#support/home.ts'
import { OPENCODE_DATABASE as DATABASE, openCodeDatabase } from '#support/opencode.ts'
import { readConversation } from './conversation.ts'
import { transcriptAt, transcriptRoots } from './ingest.ts'
import { readPrompts } from './prompts.ts'
import { TranscriptWatch } from './transcript-watch.ts'
import { allUses } from '#support/uses.ts'

const captured = (home: Home, file: string) => captureText(home, file, { at: CAPTURED_AT })

function copilotSessions(home: Home) {
  for (const name of ['headless', 'interactive'])
    home.write(
      `.copilot/session-state/${name}/events.jsonl`,
      captured(home, `github-copilot/${name}/events.jsonl`),
    )
}

function start(projectFolder = '.opencode') {
  const core = startCore()
  for (const name of ['alpha', 'beta', 'gamma']) core.home.skill(`.agents/skills/${name}`)
  core.home.skill(`project/${projectFolder}/skills/local`)
  return { ...core, scan: () => core.call('app.scan', {}) }
}

describe.each([
  { tool: 'opencode', folder: '.opencode', install: openCodeDatabase },
  { tool: 'github-copilot', folder: '.github', install: copilotSessions },
])('$tool', ({ tool, folder, install }) => {
  test('has each use once, in its project, and takes only a person for a person', async () => {
    const { home, context, scan } = start(folder)
    install(home)
    await scan()
    const uses = allUses(context).sort((a, b) => a.at - b.at)
    expect(uses).toMatchObject(
      [
        { loads: [{ name: 'alpha' }, { name: 'alpha' }], typed: false, good: true },
        { loads: [{ name: 'beta' }], typed: true },
        { loads: [{ path: home.path('project', folder, 'skills/local') }], good: false },
      ].map((use) => ({ ...use, tool, cwd: home.path('project') })),
    )

    const { client } = transcriptRoots(context).find((root) => root.client.id === tool) ?? assert.fail(tool)
    const [prompts, spoken] = [[] as string[], [] as object[]]
    for (const { path } of context.db.all<{ path: string }>('SELECT path FROM sm_transcripts')) {
      const file = (await transcriptAt(context, path)) ?? assert.fail(path)
      prompts.push(...(await readPrompts(context, client, file)).prompts.map(({ text }) => text))
      const { turns } = await readConversation(context, client, file, { offset: 0, session: '' }, Infinity)
      if (turns.some(({ turn }) => turn.kind === 'person')) spoken.push(...turns.map(({ turn }) => turn))
    }
    expect(prompts).toEqual(['No, use the other way'])
    expect(spoken).toEqual([
      { kind: 'person', text: 'for May' },
      { kind: 'skill', name: 'beta' },
      {
        kind: 'run',
        command: 'echo Broken; exit 3',
        failed: true,
        output: expect.stringMatching(/^Broken\s*$/),
      },
      { kind: 'agent', text: 'It failed' },
      { kind: 'person', text: 'No, use the other way' },
      { kind: 'skill', name: 'local' },
      { kind: 'interrupt' },
    ])
  })
})

test("OpenCode's database is read while it is written to, only where it has changed, and is left as it is", async () => {
  const { home, context, scan } = start()
  const db = openCodeDatabase(home)
  const bytes = () => ['', '-wal'].map((ending) => fs.readFileSync(home.path(DATABASE + ending), 'base64'))
  const [before, watch] = [bytes(), new TranscriptWatch(context)]
  expect(await scan()).toMatchObject({ transcriptsRead: 3, skipped: [] })
  expect(bytes()).toEqual(before)
  expect([watch.poll(), watch.takeGrown(), watch.poll()]).toEqual([true, [home.path(DATABASE)], false])
  watch.close()

  db.exec(`BEGIN IMMEDIATE; INSERT INTO part SELECT id || 'z', message_id, session_id, time_created, 2e12,
    replace(replace(data, 'local', 'gamma'), 'toolu', 'other') FROM part WHERE data ->> '$.state.input.name' = 'local'`)
  expect(await scan()).toMatchObject({ transcriptsRead: 0, skipped: [] })
  db.exec('COMMIT')
  expect(await scan()).toMatchObject({ transcriptsRead: 1, newUses: 1 })

  db.exec('DROP TABLE part')
  expect((await scan()).skipped).toMatchObject([{ path: home.path(DATABASE) }])
  expect(allUses(context)).toHaveLength(4)
})
