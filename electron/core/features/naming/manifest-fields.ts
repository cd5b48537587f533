import { isUtf8 } from 'node:buffer'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { withYamlValue } from '#core/foundation/skill-text/set-field.ts'
import { parseYamlFile } from '#core/foundation/skill-text/yaml.ts'
import { keptBytes, type Tree } from '#core/foundation/trees/tree.ts'

/** A `config.yaml` may have its fields in a `skill` section. */
function withField(text: string, key: string, value: string, adds: boolean): string | undefined {
  const document = parseYamlFile(text)
  const present = [[key], ['skill', key]].filter((keys) => document.hasIn(keys))
  let edited: string | undefined = text
  for (const keys of present.length === 0 && adds ? [[key]] : present)
    edited &&= withYamlValue(edited, keys, value)
  return edited
}

function withFieldInBytes(bytes: Buffer, key: string, value: string, adds: boolean): Buffer | undefined {
  const text = editableText(bytes)
  if (text !== null) {
    const edited = withField(withLineFeeds(text), key, value, adds)
    return edited === undefined ? undefined : encodeLike(bytes, edited)
  }
  if (isUtf8(bytes) || !/^[ -~]+$/.test(value)) return undefined
  // Read as Latin-1, a file in an encoding such as GBK keeps its other bytes.
  const edited = withFieldInBytes(Buffer.from(bytes.toString('latin1')), key, value, adds)
  return edited && Buffer.from(edited.toString(), 'latin1')
}

/** Sets a field of the manifest `file`. With `adds`, also if it has none. `undefined` if that cannot be done. */
export function withManifestField(
  snapshots: Snapshots,
  tree: Tree,
  file: string,
  { key, value, adds = false }: { key: 'name' | 'version'; value: string; adds?: boolean },
): Tree | undefined {
  const manifest = tree.find(({ path }) => path === file)
  const bytes = keptBytes(snapshots, manifest)
  const edited = bytes && withFieldInBytes(bytes, key, value, adds)
  if (!edited) return undefined
  return tree.map((entry) => (entry === manifest ? { ...entry, hash: snapshots.put(edited) } : entry))
}
