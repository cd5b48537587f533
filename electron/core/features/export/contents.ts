import { join, relative, sep } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message, type Message, type MessageCode } from '#shared/messages.ts'
import { placeText } from '#shared/model/secrets.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isContent, isSecretFile } from '#core/foundation/disk/content.ts'
import {
  entryAt,
  existingRealPath,
  isInside,
  isReadable,
  listFolder,
  realPath,
} from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { causeOfAlarm, type SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { CARD_INDEX_PATH } from '#core/foundation/skill-text/card-paths.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { MAX_SKILL_FILES } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { indexText, readCards } from '#core/services/cards/card-index.ts'

/** A file or folder of an export. `path` begins with the skill's name and has forward slashes. `text` replaces what is at `from`. */
export type Item =
  | { kind: 'folder'; path: string }
  | { kind: 'file'; path: string; from: string; size: number; mode: number; text?: string }

/** As in git, only the executable bit is kept, so that every machine makes the same export. */
const portableMode = (mode: number): number => (mode & 0o100 ? 0o755 : 0o644)

/** Why a file or folder of the skill, given by its real path, must be left out. */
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

/** Why the skill cannot be exported at all. Without its SKILL.md, the rest would be no skill. */
export function reasonToKeepSkill(
  secrets: SkillSecrets,
  { id, entry_file: file }: SkillRow,
): Message | undefined {
  const [alarm] = secrets.alarmsInFile(file)
  const cause = secrets.isIgnored(file) ? message('secrets.ignored') : alarm && causeOfAlarm(alarm)
  return cause && message('export.entryStays', { skill: id, file, cause })
}

/** The list of cards quotes each one, so it must not name a card that stays here. */
function withOwnCardsListed(skill: SkillRow, items: Item[]): Item[] {
  const itemAt = (path: string) => items.find((item) => item.path === `${skill.link_name}/${path}`)
  const index = itemAt(CARD_INDEX_PATH)
  if (index?.kind !== 'file') return items
  const written = withLineFeeds(textIfAny(index.from) ?? '')
  if (indexText(written, []) === written) return items
  const exported = readCards(skill).filter(({ path }) => itemAt(path))
  const text = indexText(written, exported) ?? written
  return text === written ? items : items.with(items.indexOf(index), { ...index, text })
}

/**
 * Lists what travels, in a fixed order, and reports the rest. A link within the skill is replaced by what it leads
 * to, because many unzip programs would write it as a small text file.
 */
export function contentsOf(draft: Draft, skill: SkillRow, secrets: SkillSecrets): Item[] {
  const root = realPath(skill.path)
  const items: Item[] = []

  const visitChild = (source: string, path: string, entered: string[]): Message | undefined => {
    const said = (code: MessageCode): Message => message(code, { path })
    const real = existingRealPath(source)
    if (!real || entered.includes(real)) return said('export.linkLeftOut')
    const reason = reasonToLeave(root, real) ?? (isSecretFile(source) ? 'export.secretLeftOut' : undefined)
    if (reason) return said(reason)
    const stats = entryAt(real)
    // A link is judged by its own name, and by the name of what it leads to.
    const names = [...new Set([real, source])].map((each) => relative(root, each).replaceAll(sep, '/'))
    if (names.some((name) => secrets.isIgnored(stats?.isDirectory() ? `${name}/` : name)))
      return said('export.ignoredLeftOut')
    if (stats?.isDirectory()) {
      visitFolder(real, path, [...entered, real])
      return undefined
    }
    if (!stats?.isFile()) return said('export.unreadableLeftOut')
    for (const name of names) {
      const [alarm] = secrets.alarmsInFile(name)
      if (!alarm) continue
      if (!alarm.at) return said('export.secretLeftOut')
      const { line } = alarm.at
      const place = placeText({ skill: skill.id, path: name, line })
      return message('export.secretInside', { path, line, place })
    }
    items.push({ kind: 'file', path, from: real, size: stats.size, mode: portableMode(stats.mode) })
    return undefined
  }

  const visitFolder = (folder: string, path: string, entered: string[]): void => {
    items.push({ kind: 'folder', path })
    for (const { name } of listFolder(folder)) {
      const inner = `${path}/${name}`
      const reason = isContent(name)
        ? visitChild(join(folder, name), inner, entered)
        : message('export.notContentLeftOut', { path: inner })
      if (reason) draft.notices.push(reason)
      if (items.length > MAX_SKILL_FILES)
        throw new Refusal('error.tooManyFiles', { path: skill.path, limit: MAX_SKILL_FILES })
    }
  }

  visitFolder(root, skill.link_name, [root])
  if (!items.some(({ path }) => path === `${skill.link_name}/${skill.entry_file}`))
    throw new Refusal('export.noEntry', { skill: skill.id, file: skill.entry_file })
  return withOwnCardsListed(skill, items)
}
