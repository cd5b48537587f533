import { join } from 'node:path'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { fields, parseFields, text } from '#core/foundation/transcripts/json.ts'
import type { Client } from '../common/client.ts'
import { NO_DESCRIPTION } from '../common/listing.ts'
import { builtInFolder, codexFolder } from './folders.ts'
import { lockRule } from './lock-rule.ts'
import { levers, listing, plugins, switches } from './settings.ts'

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
  builtInSkills: builtInFolder,
  plugins,
  risks: { loginPath: '.codex/auth.json', commandFiles: ['.codex/config.toml'] },
  skillRules: {
    skipsLinkedEntry: true,
    skipsWith: [...NO_DESCRIPTION, 'finding.notYaml', 'finding.byteOrderMark'],
    namesakes: 'all listed',
    manualOnly: {
      file: 'agents/openai.yaml',
      setting: 'policy.allow_implicit_invocation: false',
      pattern: /^[^#\n]+\ballow_implicit_invocation:\s*false\b/m,
    },
  },
  switches,
  levers,
  listing,
  lockRule,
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
