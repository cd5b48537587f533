import { join } from 'node:path'
import { expandPath } from '#core/foundation/disk/paths.ts'
import type { Place } from '../common/client.ts'

export const claudeFolder = ({ env, paths }: Place): string =>
  expandPath(paths.home, env.CLAUDE_CONFIG_DIR || '~/.claude')

export const settingsFile = (place: Place): string => join(claudeFolder(place), 'settings.json')

/** It lies beside Claude Code's folder, but inside one that has been moved. */
export const stateFile = (place: Place): string =>
  join(place.env.CLAUDE_CONFIG_DIR ? claudeFolder(place) : place.paths.home, '.claude.json')
