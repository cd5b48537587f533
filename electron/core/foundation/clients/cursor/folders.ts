import { join } from 'node:path'
import type { Place } from '../common/client.ts'

export const cursorFolder = ({ paths }: Place): string => join(paths.home, '.cursor')

export const TRANSCRIPT_SUBFOLDER = 'agent-transcripts'
