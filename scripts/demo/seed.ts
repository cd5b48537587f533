// Fills the demo's home by doing, over a pretended month, what a person would do in the app.
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { openCore } from '#core/index.ts'
import cards from '#resources/demo/cards.json' with { type: 'json' }
import notes from '#resources/demo/notes.json' with { type: 'json' }
import type { FrontEnd } from '#shared/model/plan.ts'
import { DAY_MS } from '#shared/score.ts'
import { writeTranscripts } from './transcripts.ts'

const home = homedir()
if (process.env.SKILLS_MANAGER_DEMO !== '1' || readdirSync(home).length > 0) {
  throw new Error('The demo is made only in an empty, throwaway home. Start it with `npm run demo`.')
}

const samples = join(home, 'sample-skills')
const programs = fileURLToPath(new URL('../../out/main', import.meta.url))
const project = join(home, 'code', 'storefront')
const otherProject = join(home, 'code', 'billing')
const NOT_ADOPTED = 'meeting-summary'

cpSync(fileURLToPath(new URL('../../resources/demo/skills', import.meta.url)), samples, { recursive: true })
for (const folder of [project, otherProject, join(home, '.claude'), join(home, '.codex')])
  mkdirSync(folder, { recursive: true })
cpSync(join(samples, NOT_ADOPTED), join(home, '.cursor', 'skills', NOT_ADOPTED), { recursive: true })
writeTranscripts(home, project, otherProject)
// Cursor reads Claude Code's folder too, and its use is measured only once it has a transcript.
const cursorChat = join(home, '.cursor', 'projects', 'storefront', 'agent-transcripts', 'chat')
mkdirSync(cursorChat, { recursive: true })
appendFileSync(
  join(cursorChat, 'chat.jsonl'),
  `${JSON.stringify({ role: 'user', message: { content: [{ type: 'text', text: 'Hello' }] } })}\n`,
)

let daysAgo = 30
const openAs = (via: FrontEnd, author: string) =>
  openCore({ env: process.env, via, programs, author, now: () => Date.now() - daysAgo * DAY_MS })
const { call, close } = openAs('app', 'demo')
const entryOf = async (id: string) => join((await call('skills.show', { id })).path, 'SKILL.md')
const confirm = true

await call('skills.add', {
  source: samples,
  skills: readdirSync(samples).filter((name) => name !== NOT_ADOPTED),
  confirm,
})
await call('tools.allowRead', { confirm })
await call('skills.annotate', {
  ids: ['review-changes', 'commit-message', 'release-notes', 'changelog'],
  addTags: ['git'],
})
await call('skills.annotate', { ids: ['threat-model'], pinned: true })

daysAgo = 21
const everyday = ['review-changes', 'commit-message', 'debug-flaky-test', 'release-notes', '中文润色']
await call('presets.create', { name: 'Everyday', ids: everyday })
await call('presets.create', { name: 'Web app', ids: ['react-component', 'sql-migration', 'docker-image'] })
await call('targets.apply', { presets: ['Everyday'], tools: ['claude-code'], confirm })
await call('targets.apply', { presets: ['Web app'], tools: ['claude-code'], project, confirm })
await call('targets.switch', { ids: ['clean-csv', 'changelog'], tools: ['claude-code'], to: 'on', confirm })

for (const card of cards) {
  daysAgo -= 3.3
  await call('cards.add', card)
}
await call('zones.addPointer', { id: 'review-changes', confirm })

daysAgo = 5.2
const method = readFileSync(await entryOf('review-changes'), 'utf8')
await call('zones.revise', {
  id: 'review-changes',
  text: method.replace('- Say what you did not check.\n', '$&- Search for a renamed name as plain text.\n'),
  reason: 'The same slip came up in three reviews',
  confirm,
})
for (const id of ['review-changes', 'debug-flaky-test']) await call('skills.rate', { id, rating: 'good' })
await call('skills.rate', { id: 'react-component', rating: 'bad' })

for (const { conversation, card, ...note } of notes) {
  daysAgo -= 0.6
  const session = openAs('mcp', 'agent (claude-code)')
  await session.call('notes.add', { ...note, conversation, project })
  session.close()
  const [jotted] = (await call('lessons.list', { id: note.id })).notes
  const known = (await call('cards.list', { id: note.id })).find(({ title }) => title === card)
  if (jotted && known) await call('notes.mark', { note: jotted.id, slug: known.slug })
}

await call('skills.create', { name: 'distiller', template: 'distiller', language: 'en', confirm })
await call('runnables.trust', { id: 'distiller', confirm })
for (const [index, { text }] of notes.entries()) {
  daysAgo = 5 - index / 2
  await call('runnables.run', { id: 'distiller', input: { text } })
}

daysAgo = 1.1
await call('connections.connect', { tool: 'claude-code', confirm })
const agent = openAs('mcp', 'agent (claude-code)')
await agent.call('proposals.add', {
  id: 'commit-message',
  text: readFileSync(await entryOf('commit-message'), 'utf8').replace(
    '- One commit holds one idea.\n',
    '$&- A revert names the commit that it takes back.\n',
  ),
  reason: 'Two reverts this week did not say what they undid',
})
agent.close()

daysAgo = 0
await call('app.scan', {})
await call('presets.create', { name: 'Top 4', top: 4 })
await call('targets.apply', { presets: ['Top 4'], tools: ['codex'], confirm })
appendFileSync(await entryOf('sql-migration'), '- Never build an index without `CONCURRENTLY`.\n')
appendFileSync(join(samples, 'docker-image', 'SKILL.md'), '- Pin the base image by its digest.\n')
await call('updates.check', {})
await call('app.scan', {})
await call('tests.trigger', { target: 'review-changes', offline: true })
await call('settings.update', { onboarded: true, topCount: 5 })
close()
