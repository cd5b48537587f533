import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Context } from '#core/foundation/context/context.ts'
import { peekFolder } from '#core/foundation/disk/locate.ts'
import { checked, emptyRecords, optionalText, readJson, text } from './their-records.ts'
import type { TheirRecords, TheirSource } from './their-records.ts'

// The file also holds tokens and keys, which this shape leaves behind.
const configFile = z.object({
  custom_tools: z.record(z.string(), z.unknown()).nullish(),
  skill_metadata: z.record(z.string(), z.unknown()).nullish(),
  projects: z.array(z.unknown()).nullish(),
})
const customTool = z.object({ name: text, skills_path: text })
const project = z.union([z.object({ root_path: text }), z.object({ skills_dir: text })])
const skillNotes = z.object({
  tags: z.array(z.string()).default([]),
  note: optionalText,
  favorited_at: z.number().nullish(),
})
const metaFile = z.object({ repo_url: text, skill_path: optionalText })

const FAVOURITE_TAG = 'favourite'

function sourceIn(folder: string): TheirSource | undefined {
  const { data } = metaFile.safeParse(readJson(join(folder, 'meta.json')))
  return data && { type: 'git', location: data.repo_url, folder: data.skill_path }
}

/** Some versions record only the project's skills folder, such as `<project>/.claude/skills`. */
const rootOf = (entry: z.infer<typeof project>): string =>
  'root_path' in entry
    ? entry.root_path
    : entry.skills_dir.replace(/(?:[/\\]\.[^/\\]+)?[/\\]skills[/\\]?$/, '')

/** The `config.json` of jiweiyeah/Skills-Manager, and the `meta.json` that it puts in the skills it installs. */
export function readTheirConfig({ paths }: Context): TheirRecords | undefined {
  const path = join(paths.root, 'config.json')
  if (!existsSync(path)) return undefined
  const theirs = emptyRecords(path)
  const read = <Value>(what: string, schema: z.ZodType<Value>, value: unknown): Value[] =>
    checked(theirs.skipped, what, schema, value)
  const [config] = read(path, configFile, readJson(path))

  for (const { name } of peekFolder(paths.skills)) {
    const source = name.startsWith('.') ? undefined : sourceIn(join(paths.skills, name))
    if (source) theirs.skills.push({ id: name, path: name, tags: [], source })
  }
  // Any other prefix marks a skill outside the library, or a group of skills.
  for (const [key, value] of Object.entries(config?.skill_metadata ?? {})) {
    const id = key.replace(/^global:/, '')
    if (id.includes(':')) continue
    for (const { tags, note, favorited_at } of read(`skill_metadata ${id}`, skillNotes, value)) {
      const all = favorited_at ? [...tags, FAVOURITE_TAG] : tags
      theirs.skills.push({ id, path: id, tags: all, note, source: undefined })
    }
  }
  theirs.projects = (config?.projects ?? [])
    .flatMap((entry, index) => read(`projects #${index + 1}`, project, entry))
    .map(rootOf)
  for (const [key, value] of Object.entries(config?.custom_tools ?? {}))
    for (const { name, skills_path } of read(`custom_tools ${key}`, customTool, value))
      theirs.tools.push({ key, name, globalDir: skills_path, mode: 'link' })
  return theirs
}
