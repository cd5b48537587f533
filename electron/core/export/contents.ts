import { readFileSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import type { MessageCode } from '#shared/messages.ts'
import { entryAt, existingRealPath, isInside, isReadable, listFolder, realPath } from '../disk/locate.ts'
import { decodeText } from '../disk/text.ts'
import { isContent, isSecretFile, MAX_SKILL_FILES } from '../disk/tree.ts'
import { secretLineInFile } from '../secrets/files.ts'
import type { Draft } from '../operations/draft.ts'
import type { SkillRow } from '../storage/rows.ts'

/** A file or folder of an export. `path` begins with the skill's name and has forward slashes. */
export type Item =
  | { kind: 'folder'; path: string }
  | { kind: 'file'; path: string; from: string; size: number; mode: number }

/** As in git, only the executable bit is content. The rest would tell one machine's export from another's. */
const portableMode = (mode: number): number => (mode & 0o100 ? 0o755 : 0o644)

/** Why something in the skill's folder, by its real path, must not travel. */
function reasonToLeave(root: string, real: string): MessageCode | undefined {
  if (!isInside(real, root)) return 'export.linkLeftOut'
  if (!isReadable(real)) return 'export.unreadableLeftOut'
  const names = relative(root, real).split(sep)
  const isEnvironment = names.some((_, depth) =>
    entryAt(join(root, ...names.slice(0, depth + 1), 'pyvenv.cfg')),
  )
  if (!names.every(isContent) || isEnvironment) return 'export.notContentLeftOut'
  return names.some(isSecretFile) ? 'export.secretLeftOut' : undefined
}

/** They are exported all the same: unlike a push, an export can be looked at before anyone gets it. */
export function reportSecrets(draft: Draft, items: Item[]): void {
  for (const item of items) {
    if (item.kind === 'folder' || item.size > MAX_TEXT_BYTES) continue
    const line = secretLineInFile(item.path, decodeText(readFileSync(item.from)))
    if (line) draft.notice('export.secretInside', { path: item.path, line })
  }
}

/**
 * Lists what travels, in a fixed order, and reports the rest. A link within the skill is replaced by what it leads
 * to, because many unzip programs would write it as a small text file.
 */
export function contentsOf(draft: Draft, skill: SkillRow): Item[] {
  const root = realPath(skill.path)
  const items: Item[] = []

  const visitChild = (source: string, path: string, entered: string[]): MessageCode | undefined => {
    const real = existingRealPath(source)
    if (!real || entered.includes(real)) return 'export.linkLeftOut'
    const reason = reasonToLeave(root, real) ?? (isSecretFile(source) ? 'export.secretLeftOut' : undefined)
    if (reason) return reason
    const stats = entryAt(real)
    if (stats?.isDirectory()) visitFolder(real, path, [...entered, real])
    else if (stats?.isFile())
      items.push({ kind: 'file', path, from: real, size: stats.size, mode: portableMode(stats.mode) })
    else return 'export.unreadableLeftOut'
    return undefined
  }

  const visitFolder = (folder: string, path: string, entered: string[]): void => {
    items.push({ kind: 'folder', path })
    for (const { name } of listFolder(folder)) {
      const inner = `${path}/${name}`
      const reason = isContent(name)
        ? visitChild(join(folder, name), inner, entered)
        : 'export.notContentLeftOut'
      if (reason) draft.notice(reason, { path: inner })
      if (items.length > MAX_SKILL_FILES)
        throw new Refusal('error.tooManyFiles', { path: skill.path, limit: MAX_SKILL_FILES })
    }
  }

  visitFolder(root, skill.link_name, [root])
  if (!items.some(({ path }) => path === `${skill.link_name}/${skill.entry_file}`))
    throw new Refusal('export.noEntry', { skill: skill.id, file: skill.entry_file })
  return items
}
