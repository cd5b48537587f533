import { diffArrays } from 'diff'
import type { VariantOf } from '#shared/model/skill.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { identityOf, manifestOf, walkTree } from '#core/foundation/trees/tree.ts'
import { contentIn, isAboutCards, splitOffPointer } from '#core/kernel/reading/content.ts'

/** A skill's files as lines, without cards and blank lines. A file that is not text is one line. */
export interface SkillLines {
  files: Map<string, string[]>
  method: string
}

const LONGEST_EDIT = 500

export function linesIn(folder: string): SkillLines {
  const manifest = manifestOf(folder, walkTree(folder))
  const files = new Map<string, string[]>()
  for (const entry of manifest.filter(({ path }) => !isAboutCards(path))) {
    const bytes = 'hash' in entry && bytesIfAny(`${folder}/${entry.path}`)
    const text = bytes ? editableText(bytes) : null
    const isEntry = isEntryName(entry.path)
    const lines =
      text === null ? [identityOf(entry)] : (isEntry ? splitOffPointer(text).text : text).split(/\r?\n/)
    files.set(
      isEntry ? 'SKILL.md' : entry.path,
      lines.filter((line) => line.trim() !== ''),
    )
  }
  return { files, method: contentIn(folder, manifest).method }
}

function differingIn(before: string[], after: string[]): number {
  const parts = diffArrays(before, after, { maxEditLength: LONGEST_EDIT })
  if (!parts) {
    const lacking = (lines: string[], others: Set<string>) => lines.filter((line) => !others.has(line)).length
    return Math.max(lacking(before, new Set(after)), lacking(after, new Set(before)))
  }
  // A line that was rewritten counts once.
  let [total, replaced] = [0, 0]
  for (const { added, removed, count } of parts) {
    if (removed) total += count
    if (added) total += Math.max(0, count - replaced)
    replaced = removed ? count : 0
  }
  return total
}

/** How many lines were added, removed or rewritten. It is 0 only for the same skill. */
function differingLines(a: SkillLines, b: SkillLines): number {
  if (a.method === b.method) return 0
  let total = 0
  for (const path of new Set([...a.files.keys(), ...b.files.keys()]))
    total += differingIn(a.files.get(path) ?? [], b.files.get(path) ?? [])
  return Math.max(1, total)
}

/** What it tells an agent: the lines of its Markdown, without the front matter. */
function instructionsOf({ files }: SkillLines): Set<string> {
  return new Set(
    [...files].flatMap(([path, lines]) => {
      if (!/\.md$/i.test(path) || /^licen[cs]e/i.test(path)) return []
      const body = lines[0]?.endsWith('---') ? lines.slice(lines.indexOf('---', 1) + 1) : lines
      return body
        .map((line) => line.trim())
        .filter((line) => /\p{L}{2}/u.test(line) && !line.startsWith('```'))
    }),
  )
}

const wordsOf = (lines: Set<string>): Set<string> =>
  new Set(
    [...lines]
      .join(' ')
      .toLowerCase()
      .match(/\p{sc=Han}|[\p{L}\p{N}]+/gu),
  )

/** Under another name, a skill has to share nearly all of a text that is too long to be the same by chance. */
const RENAMED = { share: 0.8, lines: 5 }

/** Whether one was made by editing the other. A name in common is not enough. */
export function areVersions(a: SkillLines, b: SkillLines, shareName: boolean): boolean {
  if (a.method === b.method) return true
  const [first, second] = [instructionsOf(a), instructionsOf(b)]
  const shared = first.intersection(second).size
  if (!shareName)
    return shared >= RENAMED.lines && shared >= RENAMED.share * Math.max(first.size, second.size)
  if (shared > 0 && 2 * shared >= Math.min(first.size, second.size)) return true
  // In a very short skill, one edit can touch every line.
  const [some, others] = [wordsOf(first), wordsOf(second)]
  return 2 * some.intersection(others).size >= some.union(others).size
}

/** A count below this is easy to picture, however short the skill. */
const FEW_LINES = 20

const lengthOf = ({ files }: SkillLines): number =>
  files.values().reduce((sum, { length }) => sum + length, 0)

export function differenceOf(a: SkillLines, b: SkillLines): Omit<VariantOf, 'id'> {
  const lines = differingLines(a, b)
  const isMost = lines >= FEW_LINES && 2 * lines > Math.max(lengthOf(a), lengthOf(b))
  return isMost ? { lines, mostly: true } : { lines }
}
