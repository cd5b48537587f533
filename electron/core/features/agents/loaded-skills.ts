import { join } from 'node:path'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isFolder, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { isCardPath } from '#core/foundation/skill-text/card-paths.ts'
import type { Fields } from '#core/foundation/transcripts/json.ts'
import { absolutePath } from '#core/foundation/transcripts/skill-files.ts'
import { knownOwner } from '#core/services/usage/events.ts'
import { folderOfSkill } from '#core/services/usage/live.ts'
import { loadsIn, type Load } from './card-moments.ts'

export interface Loaded {
  skill: SkillRow
  kind: Load['kind']
  /** Where the tool read it, if that is known. */
  folder: string | undefined
}

/** The skill's folder, if the name is that of a command file which stands in for it. */
function folderInCommand(ctx: LightContext, tool: string, name: string): string | undefined {
  const command = findClient(tool)?.skillCommand
  const bytes = command && bytesIfAny(join(command.folder(ctx), `${name}.md`))
  const folder = bytes && command.folderIn(bytes.toString())
  return folder && absolutePath(folder, { home: ctx.paths.home, cwd: undefined })
}

async function ownerOf(ctx: LightContext, folder: string): Promise<string | undefined> {
  const owner = knownOwner(ctx, folder) ?? knownOwner(ctx, realPath(folder))
  if (owner) return owner
  const { inRepository } = await import('#core/kernel/tools/worktrees.ts')
  return knownOwner(ctx, inRepository(ctx, folder))
}

const folderOf = (ctx: LightContext, tool: string, payload: Fields, { kind, name = '', path }: Load) =>
  kind === 'mcp'
    ? undefined
    : (path ?? folderOfSkill(tool, payload, ctx.paths.home, name) ?? folderInCommand(ctx, tool, name))

async function skillOf(ctx: LightContext, tool: string, { kind, name = '' }: Load, folder?: string) {
  const where = (column: 'id' | 'uid', value: string | undefined) =>
    ctx.db.get<SkillRow>(`SELECT * FROM sm_skills WHERE ${column} = ? AND NOT missing`, value ?? '')
  if (kind === 'mcp') return where('id', name)
  if (folder) return where('uid', await ownerOf(ctx, folder))
  if (findClient(tool)?.skillRules?.goesByName) {
    const [only, another] = ctx.db.all<SkillRow>(
      'SELECT * FROM sm_skills WHERE name = ? AND NOT missing',
      name,
    )
    return another ? undefined : only
  }
  // A plugin's skill goes by its name. Any other name without a folder is one of the client's own commands.
  const skill = where('id', name)
  return skill?.kind === 'plugin' ? skill : undefined
}

export function hasCards({ skill: { path } }: Loaded): boolean {
  const folder = join(path, 'references')
  return isFolder(folder) && peekFolder(folder).some(({ name }) => isCardPath(`references/${name}`))
}

/** The skills that a hook's payload says were loaded. Most loads end here, so it stays light. */
export async function loadedSkills(ctx: LightContext, tool: string, payload: Fields): Promise<Loaded[]> {
  const loaded = new Map<string, Loaded>()
  for (const load of loadsIn(tool, payload, ctx.paths.home)) {
    const folder = folderOf(ctx, tool, payload, load)
    const skill = await skillOf(ctx, tool, load, folder)
    if (skill) loaded.set(skill.uid, { skill, kind: load.kind, folder })
  }
  return [...loaded.values()]
}
