import { WINDOWS } from '#core/foundation/base/platform.ts'

export const LAUNCHER_NAME = 'skills-manager-agent'

export function shellQuoted(word: string): string {
  if (WINDOWS) return /\s/.test(word) ? `"${word}"` : word.replaceAll('\\', '/')
  return /^[\w./@-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`
}
