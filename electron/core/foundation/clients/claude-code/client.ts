import { join } from 'node:path'
import { text } from '#core/foundation/transcripts/json.ts'
import type { Client } from '../common/client.ts'
import { claudeFolder, stateFile } from './folders.ts'
import { marketplace } from './marketplace.ts'
import { risks } from './risks.ts'
import {
  BUNDLED,
  DESCRIPTION_LIMIT,
  levers,
  listing,
  localSettingsFile,
  plugins,
  readPermission,
  switches,
} from './settings.ts'
import { skillCommand } from './skill-command.ts'

export const claudeCode: Client = {
  id: 'claude-code',
  shellVariables: { conversation: ['CLAUDE_CODE_SESSION_ID'], other: ['CLAUDECODE'] },
  mcpCall: (meta) => ({ id: text(meta['claudecode/toolUseId']) }),
  loginFiles: (place) => [
    join(place.paths.home, '.claude.json'),
    join(claudeFolder(place), '.credentials.json'),
  ],
  builtInSkills: (place) => join(claudeFolder(place), 'skills', 'synced'),
  plugins,
  marketplace,
  risks,
  skillRules: {
    reservedNames: ['synced', 'anthropic-skills'],
    bundledNames: Object.keys(BUNDLED),
    descriptionLimit: DESCRIPTION_LIMIT,
    obeysManualFlag: true,
    replacesArguments: true,
    namesakes: 'global wins',
  },
  switches,
  levers,
  skillCommand,
  listing,
  readPermission,
  trial: {
    by: 'alias',
    settingsFile: localSettingsFile,
    switchOff: (name) => ({ kind: 'property', path: ['skillOverrides', name], value: 'off', plain: true }),
  },
  connection: async () => (await import('./wiring.ts')).connector,
  transcripts: {
    folders: (place) => [join(claudeFolder(place), 'projects')],
    keepsDays: 30,
    lastUsesFile: stateFile,
    load: async () => (await import('./transcripts.ts')).format,
  },
  output: async () => (await import('./headless-output.ts')).output,
  tests: {
    vendors: ['anthropic'],
    projectFolders: ['.claude'],
    typicalModel: 'claude-sonnet-4-5',
    takesReportedModel: true,
    load: async () => (await import('./recipe.ts')).recipe,
  },
  model: { prefix: 'claude', vendor: 'anthropic', load: async () => (await import('./model.ts')).program },
}
