import { join } from 'node:path'
import { expandPath } from '#core/foundation/disk/paths.ts'
import type { Place } from '../common/client.ts'

export const codexFolder = ({ env, paths }: Place): string =>
  expandPath(paths.home, env.CODEX_HOME || '~/.codex')

export const configFile = (place: Place): string => join(codexFolder(place), 'config.toml')

export const builtInFolder = (place: Place): string => join(codexFolder(place), 'skills', '.system')
