import { diffArrays } from 'diff'
import type { VariantOf } from '#shared/model/skill.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { identityOf, manifestOf, walkTree, type TreeEntry } from '#core/foundation/trees/tree.ts'
import { contentIn, isAboutCards, splitOffPointer } from '#core/kernel/reading/content.ts'

/** A skill's text. Most pairs are told apart by their instructions, so the rest is read only when it is asked for. */
export interface SkillLines {
  /** What it tells an agent: the lines of its Markdown, without the front matter. */
  instructions: Set<string>
  /** Its files as lines, without cards and blank lines. A file that is not text is one line. */
  files: () => Map<string, string[]>
  method: () => string
  /** Whether some of its Markdown is not text, and so has no instructions to compare. */
  isGarbled: boolean
}

const LONGEST_EDIT = 500

const isInstruction = (line: string): boolean => /\p{L}{2}/u.test(line) && !line.startsWith('```')

function instructionsIn(lines: string[]): string[] {
  const body = lines[0]?.endsWith('---') ? lines.slice(lines.indexOf('---', 1) + 1) : lines
  return body.map((line) => line.trim()).filter(isInstruction)
}

export function linesIn(folder: string): SkillLines {
  const all = walkTree(folder)
  const entries = all.filter(({ path }) => !isAboutCards(path))
  const read = new Map<TreeEntry, string[]>()
  let isGarbled = false
  const linesOf = (entry: TreeEntry): string[] => {
    const { path, stats } = entry
    const bytes = stats.isFile() && bytesIfAny(`${folder}/${path}`)
    const text = bytes ? editableText(bytes) : null
    isGarbled ||= text === null
    if (text === null) return manifestOf(folder, [entry]).map(identityOf)
    const lines = (isEntryName(path) ? splitOffPointer(text).text : text).split(/\r?\n/)
    return lines.filter((line) => line.trim() !== '')
  }
  for (const entry of entries)
    if (/\.md$/i.test(entry.path) && !/^licen[cs]e/i.test(entry.path)) read.set(entry, linesOf(entry))

  let [files, method]: [Map<string, string[]>?, string?] = []
  return {
    instructions: new Set([...read.values()].flatMap(instructionsIn)),
    isGarbled,
    files: () =>
      (files ??= new Map(
        entries.map((entry) => [
          isEntryName(entry.path) ? 'SKILL.md' : entry.path,
          read.get(entry) ?? linesOf(entry),
        ]),
      )),
    method: () => (method ??= contentIn(folder, manifestOf(folder, all)).method),
  }
}

/** Hashing every file is worth it only where the instructions are alike. */
function isSameSkill(a: SkillLines, b: SkillLines): boolean {
  const areAlike = a.instructions.size === b.instructions.size && a.instructions.isSubsetOf(b.instructions)
  return (areAlike || a.isGarbled || b.isGarbled) && a.method() === b.method()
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
  if (isSameSkill(a, b)) return 0
  let total = 0
  for (const path of new Set([...a.files().keys(), ...b.files().keys()]))
    total += differingIn(a.files().get(path) ?? [], b.files().get(path) ?? [])
  return Math.max(1, total)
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
  if (isSameSkill(a, b)) return true
  const [first, second] = [a.instructions, b.instructions]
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
  files()
    .values()
    .reduce((sum, { length }) => sum + length, 0)

export function differenceOf(a: SkillLines, b: SkillLines): Omit<VariantOf, 'id'> {
  const lines = differingLines(a, b)
  const isMost = lines >= FEW_LINES && 2 * lines > Math.max(lengthOf(a), lengthOf(b))
  return isMost ? { lines, mostly: true } : { lines }
}
