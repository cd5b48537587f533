import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

/** Third-party data that is not part of this repository. It lies beside the checkout. */
export const referencePath = (path: string) => fileURLToPath(new URL(`../../shared/${path}`, import.meta.url))

export function readTable(path: string): Record<string, string>[] {
  const [header, ...rows] = readFileSync(referencePath(path), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split('\t'))
  return rows.map((row) => Object.fromEntries(header.map((column, index) => [column, row[index]])))
}
