import { globSync, readFileSync } from 'node:fs'

/** The product's code in these folders, as one text. */
export const sourceIn = (...folders: string[]) =>
  globSync(folders.map((folder) => `${folder}/**/*.{ts,tsx}`))
    .filter((file) => !file.endsWith('.test.ts'))
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n')

/** The keys of a catalogue that no code in these folders asks for. */
export function unusedKeys(catalogue: object, ...folders: string[]): string[] {
  const code = sourceIn(...folders)
  const written = new Set(code.match(/(?<=['"])\w+\.[\w.-]+(?=['"])/g))
  // A key may be put together, as in `tab.${tab}`. What fills the gap must then be a value in the code.
  const patterns = [...code.matchAll(/`(\w+\.[\w.]*\$\{[^`\n]*?\}[\w.]*)`/g)].map(
    ([, template = '']) =>
      new RegExp(`^${template.replaceAll('.', '\\.').replaceAll(/\$\{[^}]+\}/g, '([\\w-]+)')}$`),
  )
  const values = new Set((code + sourceIn('shared')).match(/(?<=')[\w-]+(?=')|\w+(?=\??:)/g))
  const isUsed = (key: string) =>
    written.has(key) ||
    patterns.some((pattern) =>
      pattern
        .exec(key)
        ?.slice(1)
        .every((part) => values.has(part)),
    )
  return Object.keys(catalogue).filter((key) => !isUsed(key.replace(/_(?:named|one|cli)$/, '')))
}
