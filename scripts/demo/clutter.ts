// Leaves the demo's tools as a year of collecting would: unused skills, identical copies, and one edited copy.
import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { openCore } from '#core/index.ts'
import clutter from '#resources/demo/clutter.json' with { type: 'json' }

if (process.env.SKILLS_MANAGER_DEMO !== '1')
  throw new Error('The demo is made only in a throwaway home. Start it with `npm run demo`.')

const home = homedir()
const FOLDERS = [
  ['.claude'],
  ['.claude', '.cursor'],
  ['.claude', '.codex'],
  ['.cursor'],
  ['.claude'],
  ['.codex'],
]

for (const [index, [name, description]] of Object.entries(clutter).entries()) {
  for (const tool of FOLDERS[index % FOLDERS.length] ?? []) {
    const folder = join(home, tool, 'skills', name)
    mkdirSync(folder, { recursive: true })
    const text = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${description}\n`
    writeFileSync(join(folder, 'SKILL.md'), text)
  }
}
const edited = join(home, '.cursor', 'skills', 'commit-message')
cpSync(join(home, 'sample-skills', 'commit-message'), edited, { recursive: true })
appendFileSync(join(edited, 'SKILL.md'), '- Start the subject with the ticket number.\n')

const { call, close } = openCore({
  env: process.env,
  via: 'app',
  programs: join(import.meta.dirname, '../../out/main'),
})
await call('app.scan', {})
await call('settings.update', { onboarded: false })
close()
