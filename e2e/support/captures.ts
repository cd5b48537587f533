import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import type { Home } from './home.ts'

export const EXCERPTS = fileURLToPath(new URL('../fixtures/captures', import.meta.url))

/** Just after the last record in the captures. */
const CAPTURED_AT = Date.parse('2026-12-31T05:20:00Z')

interface Options {
  /** When the captures end; by default, now. They span ten minutes. A test with its own clock must give it. */
  at?: number
  /** A folder of captures other than the excerpts. */
  from?: string
}

/** The text of each capture, moved to this home and time. `path` is where its client keeps it in the home. */
export function captureFiles(home: Home, { at = Date.now(), from = EXCERPTS }: Options = {}) {
  const shift = at - CAPTURED_AT
  const load = (file: string, path: string) => {
    const bytes = readFileSync(join(from, file))
    const text = (file.endsWith('.zst') ? zstdDecompressSync(bytes) : bytes)
      .toString()
      .replaceAll('/home/user', () => home.root.replaceAll('\\', '/'))
      .replace(/(?<="timestamp":")[^"]+/g, (date) => new Date(Date.parse(date) + shift).toISOString())
      .replace(/(?<="lastUsedAt": )\d+/g, (time) => String(Number(time) + shift))
    return { file, path, text }
  }
  const transcripts = (folder: string, destination: string) =>
    readdirSync(join(from, folder), { recursive: true, encoding: 'utf8' })
      .map((name) => name.replaceAll('\\', '/'))
      .filter((name) => /\.jsonl(\.zst)?$/.test(name))
      .sort()
      .map((name) => load(`${folder}/${name}`, `${destination}/${name}`))
  return [
    ...transcripts('claude-code/projects', '.claude/projects'),
    ...transcripts('codex/sessions', '.codex/sessions'),
    load('claude-code/claude-json-skillUsage.json', '.claude.json'),
  ]
}

export function writeCapture(home: Home, { path, text }: { path: string; text: string }) {
  home.write(path, path.endsWith('.zst') ? zstdCompressSync(text) : text)
}

/** Writes transcripts and no skills. The README beside the excerpts lists the uses in them. */
export function installCaptures(home: Home, options: Options = {}) {
  for (const capture of captureFiles(home, options)) writeCapture(home, capture)
}
