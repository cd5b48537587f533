import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Context } from '#core/foundation/context/context.ts'
import { peekFolder } from '#core/foundation/disk/locate.ts'
import { checked, noHoldings, optionalText, readJson, text } from './holdings.ts'
import type { Holdings, TheirSource } from './holdings.ts'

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
export function readTheirConfig({ paths }: Context): Holdings | undefined {
  const path = join(paths.root, 'config.json')
  if (!existsSync(path)) return undefined
  const holdings = noHoldings(path)
  const read = <Value>(what: string, schema: z.ZodType<Value>, value: unknown): Value[] =>
    checked(holdings.skipped, what, schema, value)
  const [config] = read(path, configFile, readJson(path))

  for (const { name } of peekFolder(paths.skills)) {
    const source = name.startsWith('.') ? undefined : sourceIn(join(paths.skills, name))
    if (source) holdings.skills.push({ id: name, path: name, tags: [], source })
  }
  // Any other prefix marks a skill outside the library, or a group of skills.
  holdings.skills.push(
    ...Object.entries(config?.skill_metadata ?? {})
      .map(([key, value]) => [key.replace(/^global:/, ''), value] as const)
      .filter(([id]) => !id.includes(':'))
      .flatMap(([id, value]) =>
        read(`skill_metadata ${id}`, skillNotes, value).map(({ tags, note, favorited_at: favourite }) => ({
          id,
          path: id,
          tags: favourite ? [...tags, FAVOURITE_TAG] : tags,
          note,
          source: undefined,
        })),
      ),
  )
  holdings.projects = (config?.projects ?? [])
    .flatMap((entry, index) => read(`projects #${index + 1}`, project, entry))
    .map(rootOf)
  holdings.tools = Object.entries(config?.custom_tools ?? {}).flatMap(([key, value]) =>
    read(`custom_tools ${key}`, customTool, value).map(({ name, skills_path: globalDir }) => ({
      key,
      name,
      globalDir,
      mode: 'link' as const,
    })),
  )
  return holdings
}
