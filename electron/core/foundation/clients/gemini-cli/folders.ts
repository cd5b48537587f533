import { join } from 'node:path'
import { expandPath } from '#core/foundation/disk/paths.ts'
import type { Place } from '../common/client.ts'

export const geminiFolder = ({ env, paths }: Place): string =>
  join(expandPath(paths.home, env.GEMINI_CLI_HOME || '~'), '.gemini')

export const TRANSCRIPT_SUBFOLDER = 'chats'
