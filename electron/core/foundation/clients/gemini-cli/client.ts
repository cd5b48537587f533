import { join } from 'node:path'
import { fields, list } from '#core/foundation/transcripts/json.ts'
import type { Client } from '../common/client.ts'
import { geminiFolder, TRANSCRIPT_SUBFOLDER } from './folders.ts'
import { hooks } from './hooks.ts'

export const geminiCli: Client = {
  id: 'gemini-cli',
  shellVariables: { other: ['GEMINI_CLI'] },
  risks: {
    loginPath: '.gemini/oauth_creds',
    commandFiles: ['.gemini/settings.json', 'gemini-extension.json'],
  },
  switches(place, projects, read) {
    const folders = [geminiFolder(place), ...projects.map((project) => join(project, '.gemini'))]
    const off = folders.flatMap((folder) =>
      list(fields(read.json(join(folder, 'settings.json')).skills).disabled),
    )
    return ({ link_name, name }) => (off.includes(link_name) || off.includes(name) ? 'off' : undefined)
  },
  // It prefers a project's skill to a global one.
  trial: { by: 'name' },
  hooks,
  connection: async () => (await import('./wiring.ts')).connector,
  transcripts: {
    folders: (place) => [join(geminiFolder(place), 'tmp')],
    subfolder: TRANSCRIPT_SUBFOLDER,
    keepsDays: 30,
    load: async () => (await import('./transcripts.ts')).format,
  },
  output: async () => (await import('./headless-output.ts')).output,
}
