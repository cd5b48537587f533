import { join } from 'node:path'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { fields, parseFields, text } from '#core/foundation/transcripts/json.ts'
import type { Client } from '../common/client.ts'
import { codexFolder } from './folders.ts'
import { hooks } from './hooks.ts'
import { listing, switches } from './settings.ts'

export const codex: Client = {
  id: 'codex',
  // A subagent has a thread of its own, within the same session.
  shellVariables: {
    conversation: ['CODEX_SESSION_ID', 'CODEX_THREAD_ID'],
    other: ['CODEX_CI', 'CODEX_SANDBOX'],
  },
  mcpCall(meta) {
    const given = meta['x-codex-turn-metadata']
    const turn = typeof given === 'string' ? parseFields(given) : fields(given)
    return {
      conversation: text(meta.sessionId) ?? text(turn.session_id) ?? text(meta.threadId),
      turn: text(turn.turn_id),
      id: text(meta.callId),
    }
  },
  loginFiles: (place) => [join(codexFolder(place), 'auth.json')],
  builtInSkills: (place) => join(codexFolder(place), 'skills', '.system'),
  risks: { loginPath: '.codex/auth.json', commandFiles: ['.codex/config.toml'] },
  skillRules: {
    skipsLinkedEntry: true,
    manualOnly: {
      file: 'agents/openai.yaml',
      setting: 'policy.allow_implicit_invocation: false',
      pattern: /^[^#\n]+\ballow_implicit_invocation:\s*false\b/m,
    },
  },
  switches,
  listing,
  hooks,
  connection: async () => (await import('./wiring.ts')).connector,
  transcripts: {
    folders: (place) => ['sessions', 'archived_sessions'].map((name) => join(codexFolder(place), name)),
    load: async () => (await import('./transcripts.ts')).format,
  },
  output: async () => (await import('./headless-output.ts')).output,
  tests: {
    vendors: ['openai'],
    projectFolders: ['.agents', '.codex'],
    readsAnyFile: WINDOWS,
    load: async () => (await import('./recipe.ts')).recipe,
  },
  model: { prefix: 'codex', vendor: 'openai', load: async () => (await import('./model.ts')).program },
}
