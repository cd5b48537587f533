import { z } from 'zod'
import { parseJson } from '#shared/json.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Database } from '#core/foundation/db/database.ts'
import { checked, inOrder, emptyRecords, optionalText, position, text } from './their-records.ts'
import type { TheirRecords, TheirPreset, TheirSkill, TheirTool } from './their-records.ts'

/** Forks reuse version numbers, so only the columns say what a table is. */
const columnsOf = (db: Database, table: string): string[] =>
  db.all<{ name: string }>('SELECT name FROM pragma_table_info(?)', table).map(({ name }) => name)

type RowReader = <Shape extends z.ZodRawShape>(table: string, shape: Shape) => z.infer<z.ZodObject<Shape>>[]

/** Reads those of the shape's columns that the table has. */
const rowReader =
  (db: Database, { skipped }: TheirRecords): RowReader =>
  (table, shape) => {
    const columns = columnsOf(db, table).filter((column) => Object.hasOwn(shape, column))
    const schema = z.object(shape)
    return (columns.length > 0 ? db.all(`SELECT ${columns.join()} FROM ${table}`) : []).flatMap(
      (row, index) => checked(skipped, `${table} #${index + 1}`, schema, row),
    )
  }

function readSkills(rows: RowReader): TheirSkill[] {
  const tags = Map.groupBy(rows('skill_tags', { skill_id: text, tag: z.string() }), (row) => row.skill_id)
  return rows('skills', {
    id: text,
    central_path: text,
    source_type: optionalText,
    source_ref: optionalText,
    source_ref_resolved: optionalText,
    source_subpath: optionalText,
    source_branch: optionalText,
    source_revision: optionalText,
  }).map((row) => {
    const [type, location] = [row.source_type, row.source_ref_resolved || row.source_ref]
    const within = { branch: row.source_branch, folder: row.source_subpath, revision: row.source_revision }
    return {
      id: row.id,
      path: row.central_path,
      tags: tags.get(row.id)?.map(({ tag }) => tag) ?? [],
      source: type && location ? { type, location, ...within } : undefined,
    }
  })
}

function readPresets(rows: RowReader): TheirPreset[] {
  const pair = { scenario_id: text, skill_id: text }
  const switchedOff = Map.groupBy(
    rows('scenario_skill_tools', { ...pair, tool: text, enabled: z.number() }).filter((row) => !row.enabled),
    (row) => `${row.scenario_id} ${row.skill_id}`,
  )
  const added = rows('scenario_skills', { ...pair, sort_order: position, added_at: position })
  const members = Map.groupBy(
    inOrder(added.sort((a, b) => a.added_at - b.added_at)),
    (row) => row.scenario_id,
  )
  return inOrder(rows('scenarios', { id: text, name: text, sort_order: position })).map(({ id, name }) => ({
    id,
    name,
    members: (members.get(id) ?? []).map(({ skill_id: skill }) => ({
      skill,
      offFor: switchedOff.get(`${id} ${skill}`)?.map(({ tool }) => tool) ?? [],
    })),
  }))
}

/** By name, so that no secret is ever fetched. */
function setting(db: Database, key: string): string | undefined {
  const columns = columnsOf(db, 'settings')
  if (!columns.includes('key') || !columns.includes('value')) return undefined
  const sql = "SELECT CAST(value AS TEXT) AS value FROM settings WHERE key = ? AND value NOT LIKE 'enc:%'"
  return db.get<{ value: string }>(sql, key)?.value
}

const customTool = z.object({
  key: text,
  display_name: text,
  skills_dir: text,
  project_relative_skills_dir: optionalText,
})

function readTools(db: Database, { skipped }: TheirRecords): TheirTool[] {
  const mode = setting(db, 'sync_mode') === 'copy' ? 'copy' : 'link'
  const json = <Value>(key: string, schema: z.ZodType<Value>): Value[] => {
    const value = setting(db, key)
    return value ? checked(skipped, key, schema, parseJson(value)) : []
  }
  const custom = json('custom_tools', z.array(z.unknown()))
    .flat()
    .flatMap((tool, index) => checked(skipped, `custom_tools #${index + 1}`, customTool, tool))
    .map((tool) => ({
      key: tool.key,
      name: tool.display_name,
      globalDir: tool.skills_dir,
      projectDir: tool.project_relative_skills_dir,
    }))
  const moved = json('custom_tool_paths', z.record(z.string(), z.string()))
    .flatMap((paths) => Object.entries(paths))
    .map(([key, globalDir]) => ({ key, name: key, globalDir }))
  return [...custom, ...moved].map((tool) => ({ ...tool, mode }))
}

function readWorkspaces(rows: RowReader, theirs: TheirRecords): void {
  const shape = { name: text, path: text, workspace_type: optionalText, linked_agent_key: optionalText }
  for (const { name, path, workspace_type: type, linked_agent_key: key } of rows('projects', shape)) {
    // A linked workspace is a skills folder itself, which here is what a tool has.
    if (type === 'linked') theirs.tools.push({ key: key || name, name, globalDir: path, mode: 'link' })
    else theirs.projects.push(path)
  }
}

/** The tables of xingkongliang/skills-manager, which are in the same file as ours. */
export function readTheirDatabase({ db, paths }: Context): TheirRecords | undefined {
  if (!columnsOf(db, 'skills').includes('central_path')) return undefined
  const theirs = emptyRecords(paths.database)
  const rows = rowReader(db, theirs)
  // One read transaction is a snapshot: it includes the write-ahead log, and nothing written meanwhile.
  db.exec('BEGIN')
  try {
    theirs.skills = readSkills(rows)
    theirs.presets = readPresets(rows)
    theirs.tools = readTools(db, theirs)
    readWorkspaces(rows, theirs)
  } finally {
    db.exec('ROLLBACK')
  }
  return theirs
}
