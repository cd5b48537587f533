import { dirname, join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { isInside, isReadable, peekFolder } from '#core/foundation/disk/locate.ts'
import { parseSkill, readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { allSkills, isHeld } from '#core/kernel/skills/skills.ts'
import type { Subject } from '../common/subject.ts'

/** All that an agent knows of a skill when it decides whether to load it. */
export interface Listing {
  name: string
  description: string
}

export const nameKey = (name: string): string => name.normalize().toLowerCase().trim()

async function siblingsOf(ctx: Context, subject: Subject): Promise<Listing[]> {
  const siblings: Listing[] = []
  const entries = peekFolder(dirname(subject.path))
  for (const [index, { name }] of entries.entries()) {
    await ctx.job.step('skills', index, entries.length)
    const folder = join(dirname(subject.path), name)
    const entryFile = entryAmong(folder, peekFolder(folder))
    if (!entryFile || !isReadable(join(folder, entryFile))) continue
    const document = parseSkill(readEntryBytes(join(folder, entryFile)), name, entryFile)
    if (!document.manualOnly) siblings.push({ name: document.name, description: document.description })
  }
  return siblings
}

/** The other skills that an agent could be offered beside this one, one of each name. */
export async function competitorsOf(ctx: Context, subject: Subject): Promise<Listing[]> {
  const library = allSkills(ctx)
    .filter((row) => !row.missing && !row.manual_only && !isHeld(row))
    .filter(({ project }) => project === null || isInside(subject.path, project))
    .map(({ name, description }) => ({ name, description }))
  const siblings = subject.skill ? [] : await siblingsOf(ctx, subject)

  // An older copy has the skill's name, and a renamed one its description.
  const names = new Set([nameKey(subject.document.name)])
  return [...siblings, ...library].filter(({ name, description }) => {
    if (!description || description === subject.document.description || names.has(nameKey(name))) return false
    names.add(nameKey(name))
    return true
  })
}
