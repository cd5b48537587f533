import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { readsAlike } from '#core/foundation/skill-text/likeness.ts'
import { keptBytes, type Tree } from '#core/foundation/trees/tree.ts'
import type { Seen } from '#core/kernel/skills/origin.ts'
import type { Candidate } from './candidates.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'

export const seenAmong = (candidates: Candidate[], { path, document: { name } }: Candidate): Seen => ({
  name,
  namesakes: candidates
    .filter((each) => each.document.name === name && each.path !== path)
    .map((each) => each.path),
})

/**
 * Finds an installed skill in its source as that is now. It may have moved or been renamed, and something else may
 * be in its place. If there is any doubt, nothing is found, and the installed skill stays as it is.
 */
export function locateUpstream(
  snapshots: Snapshots,
  skill: SkillRow,
  known: { path: string | null; files: Tree; seen?: Seen | undefined },
  candidates: Candidate[],
): Candidate | undefined {
  const bytes = keptBytes(snapshots, entryFileIn(known.files))
  const was = parseSkill(bytes, skill.link_name, ENTRY_FILE)
  const resembles = ({ document }: Candidate): boolean =>
    readsAlike(`${was.description}\n${was.body}`, `${document.description}\n${document.body}`)
  const only = (found: Candidate[]): Candidate | undefined => (found.length === 1 ? found[0] : undefined)

  const inPlace = candidates.find(({ path }) => path === known.path)
  const wanted = known.seen?.name ?? was.name
  const free = candidates.filter(({ path }) => !known.seen?.namesakes.includes(path))
  const namesakes = free.filter(
    ({ name, document }) => document.name === wanted || (known.path === null && name === skill.link_name),
  )
  // The skill may have been rewritten, or have moved and left a placeholder under its name.
  if (inPlace?.document.name === wanted)
    return (known.seen && !resembles(inPlace) && only(namesakes.filter(resembles))) || inPlace
  const unchanged = free.filter((each) => bytes && each.bytes && decodeText(each.bytes) === decodeText(bytes))
  return (
    only(namesakes.filter(resembles)) ??
    // A source that the user has just named for it needs no further proof.
    (known.path === null ? only(namesakes) : undefined) ??
    unchanged[0] ??
    (inPlace && namesakes.length === 0 && resembles(inPlace) ? inPlace : undefined)
  )
}
