import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { newProcessFolder } from '#core/foundation/disk/process-folder.ts'
import { readBytes } from '#core/foundation/disk/read.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { parseSkill } from '#core/foundation/skill-text/document.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { copySkill } from '#core/features/testing/agents/skill-copy.ts'
import type { Subject } from '#core/features/testing/common/subject.ts'
import { removingAfter } from '#core/foundation/disk/temp-folder.ts'

export const entryBytesOf = ({ path, entryFile }: Subject): Buffer => readBytes(join(path, entryFile))

export const entryTextOf = (subject: Subject): string => withLineFeeds(decodeText(entryBytesOf(subject)))

/** A real, empty folder for a version that is under test. It lasts as long as `work` does. */
export const withScratch = <T>(ctx: Context, work: (folder: string) => Promise<T>): Promise<T> =>
  removingAfter(realPath(newProcessFolder(join(ctx.paths.state, 'candidates'))), work)

/** The bytes that SKILL.md would have with this text. */
export const candidateBytes = (subject: Subject, text: string): Buffer =>
  encodeLike(entryBytesOf(subject), withLineFeeds(text))

/**
 * A throwaway copy of the skill with this SKILL.md. It has no cases, so an agent cannot find the answers. It is not
 * in the library, so its runs do not count for the live skill.
 */
export async function withCandidate<T>(
  ctx: Context,
  subject: Subject,
  text: string,
  work: (candidate: Subject) => Promise<T>,
): Promise<T> {
  const { linkName, entryFile } = subject
  const bytes = candidateBytes(subject, text)
  return withScratch(ctx, (scratch) => {
    const path = join(scratch, linkName)
    copySkill(subject.path, path)
    // It may be a link, or read-only.
    remove(join(path, entryFile))
    writeFileSync(join(path, entryFile), bytes)
    return work({ ...subject, path, document: parseSkill(bytes, linkName, entryFile), skill: undefined })
  })
}
