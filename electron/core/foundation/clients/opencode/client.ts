import { join } from 'node:path'
import type { Client } from '../common/client.ts'
import { NO_DESCRIPTION } from '../common/listing.ts'
import { databaseFile, dataFolder } from './folders.ts'
import { pointer } from './pointer.ts'
import { addedFolders, levers, listing, switches } from './settings.ts'

export const openCode: Client = {
  id: 'opencode',
  shellVariables: { other: ['OPENCODE'] },
  loginFiles: (place) => [join(dataFolder(place), 'auth.json'), databaseFile(place)],
  addedFolders,
  skillRules: {
    skipsWith: [...NO_DESCRIPTION, 'finding.noName', 'finding.notYaml'],
    namesakes: 'project wins',
    namesakesRace: true,
    goesByName: true,
    addedFoldersWin: true,
  },
  switches,
  levers,
  listing,
  pointer,
  connection: async () => (await import('./wiring.ts')).connector,
  transcripts: {
    folders: (place) => [databaseFile(place)],
    areInDatabase: true,
    // Its early versions had no database.
    areOptional: true,
    load: async () => (await import('./transcripts.ts')).format,
  },
  output: async () => (await import('./headless-output.ts')).output,
}
