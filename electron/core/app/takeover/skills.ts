import { isAbsolute, join } from 'node:path'
import { label } from '#shared/commands/declare.ts'
import { Refusal } from '#shared/errors.ts'
import { isManaged } from '#shared/model/skill.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { allSkills } from '#core/kernel/skills/skills.ts'
import type { TheirSkill } from './their-records.ts'
import type { Import } from './import.ts'
import { originFrom } from './their-source.ts'
import { annotateSkill, setOrigin } from '#core/kernel/records/skill-rows.ts'

/** Where a recorded path may be now: the library may have moved, or come from another system. */
function candidatePaths(library: string, path: string): string[] {
  const parts = path.split(/[/\\]/)
  const tails = parts.flatMap((part, index) =>
    part === 'skills' ? join(library, ...parts.slice(index + 1)) : [],
  )
  return [isAbsolute(path) ? path : join(library, ...parts), ...tails]
}

function takeDetails(run: Import, skill: SkillRow, records: TheirSkill[]): void {
  const { draft } = run
  const rowsBefore = draft.rows.length
  const tags = new Set(parseList(skill.tags))
  const tagsBefore = tags.size
  for (const { source, note, tags: theirTags } of records) {
    if (source && skill.kind === 'library') {
      run.once('sources', skill.uid, skill.id, () => {
        const origin = skill.origin === null ? originFrom(draft.ctx, source) : undefined
        if (origin) setOrigin(draft, skill, origin)
        return origin !== undefined
      })
    }
    for (const tag of theirTags.map((each) => each.trim())) {
      run.once('tags', `${skill.uid}:${tag}`, skill.id, () => {
        if (!label.safeParse(tag).success) throw new Refusal('error.takeoverBadName')
        return tags.size < tags.add(tag).size
      })
    }
    if (note && run.isNew(`note:${skill.uid}`) && !skill.note) annotateSkill(draft, skill, { note })
  }
  if (tags.size > tagsBefore) annotateSkill(draft, skill, { tags: JSON.stringify([...tags].sort()) })
  if (draft.rows.length > rowsBefore) draft.about(skill)
}

/** Takes sources, tags and notes. Returns our uid for each of their ids that has a folder in the library. */
export function takeSkills(run: Import, theirs: TheirSkill[]): Map<string, string> {
  const { ctx } = run.draft
  const managed = allSkills(ctx).filter(({ kind }) => isManaged(kind))
  const byPath = new Map(managed.map((skill) => [skill.path.normalize(), skill]))
  const ours = Map.groupBy(theirs, ({ path }) =>
    candidatePaths(ctx.paths.skills, path)
      .values()
      .map((place) => byPath.get(realPath(place).normalize()))
      .find(Boolean),
  )
  const uids = new Map<string, string>()
  for (const [skill, records] of ours) {
    for (const { id, path } of records) {
      if (skill) uids.set(id, skill.uid)
      else run.draft.notice('notice.takeoverNoFolder', { path })
    }
    if (skill) takeDetails(run, skill, records)
  }
  return uids
}
