import { join } from 'node:path'
import { z } from 'zod'
import type { Context } from '#core/foundation/context/context.ts'
import { peekFolder } from '#core/foundation/disk/locate.ts'
import { checked, inOrder, emptyRecords, optionalText, position, readJson, text } from './their-records.ts'
import type { TheirRecords, TheirSkill, TheirSource } from './their-records.ts'

const skillFile = z.object({
  skill_id: text,
  path: text,
  tags: z.array(z.string()).default([]),
  source: z.object({ type: text, ref: optionalText, subpath: optionalText, branch: optionalText }).nullish(),
})
const presetFile = z.object({ scenario_id: text, name: text, sort_order: position })
const memberFile = z.object({
  scenario_id: text,
  skill_id: text,
  sort_order: position,
  tools: z.record(z.string(), z.boolean()).default({}),
})

/** Only the database has the revision, and the path of a local source. */
function sourceOf(
  { source }: z.infer<typeof skillFile>,
  row: TheirSkill | undefined,
): TheirSource | undefined {
  if (!source?.ref) return row?.source
  const { type, ref: location, subpath: folder, branch } = source
  return { type, location, folder, branch, revision: row?.source?.revision }
}

/** The same app rebuilds its skills and presets from `skills/.skills-manager`, so that folder overrules its database. */
export function withTheirMetadata(
  { paths }: Context,
  database: TheirRecords | undefined,
): TheirRecords | undefined {
  const root = join(paths.skills, '.skills-manager')
  const { path, projects, tools, skipped, skills: rows } = database ?? emptyRecords(root)
  const filesIn = <Value>(folder: string, schema: z.ZodType<Value>): Value[] =>
    peekFolder(join(root, folder))
      .filter(({ name }) => name.endsWith('.json'))
      .map(({ name }) => join(root, folder, name))
      .flatMap((file) => checked(skipped, file, schema, readJson(file)))

  const files = filesIn('skills', skillFile)
  if (files.length === 0)
    return database ?? (skipped.length > 0 ? { ...emptyRecords(root), skipped } : undefined)
  const skills = new Map(rows.map((row) => [row.id, row]))
  for (const file of files) {
    const id = file.skill_id
    skills.set(id, { id, path: file.path, tags: file.tags, source: sourceOf(file, skills.get(id)) })
  }

  const memberFiles = peekFolder(join(root, 'scenario-skills')).flatMap(({ name }) =>
    filesIn(join('scenario-skills', name), memberFile),
  )
  const members = Map.groupBy(inOrder(memberFiles), (file) => file.scenario_id)
  const presets = inOrder(filesIn('scenarios', presetFile)).map(({ scenario_id: id, name }) => ({
    id,
    name,
    members: (members.get(id) ?? []).map((file) => ({
      skill: file.skill_id,
      offFor: Object.keys(file.tools).filter((tool) => !file.tools[tool]),
    })),
  }))
  return { path, skills: [...skills.values()], presets, projects, tools, skipped }
}
