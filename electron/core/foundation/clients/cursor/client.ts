import { join } from 'node:path'
import type { Client } from '../common/client.ts'
import { cursorFolder, TRANSCRIPT_SUBFOLDER } from './folders.ts'
import { pointer } from './pointer.ts'

export const cursor: Client = {
  id: 'cursor',
  shellVariables: { conversation: ['CURSOR_CONVERSATION_ID'], other: ['CURSOR_AGENT'] },
  builtInSkills: (place) => join(cursorFolder(place), 'skills-cursor'),
  pointer,
  connection: async () => (await import('./wiring.ts')).connector,
  transcripts: {
    folders: (place) => [join(cursorFolder(place), 'projects')],
    subfolder: TRANSCRIPT_SUBFOLDER,
    areOptional: true,
    lacksResults: true,
    load: async () => (await import('./transcripts.ts')).format,
  },
  output: async () => (await import('./headless-output.ts')).output,
  tests: {
    vendors: ['openai', 'anthropic', 'deepseek'],
    projectFolders: ['.cursor', '.claude', '.agents', '.codex'],
    readsAnyFile: true,
    load: async () => (await import('./recipe.ts')).recipe,
  },
}
