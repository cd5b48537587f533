import { z } from 'zod'
import type { Matrix } from '../model/matrix.ts'
import { RESOLUTIONS } from '../model/plan.ts'
import { LINK_MODES, type Check, type Preset, type ProjectInfo } from '../model/targets.ts'
import type { TargetStatus, ListedTool } from '../model/targets.ts'
import { change, diskPath, label, query, skillId, skillIds } from './declare.ts'

const top = z.int().min(1).max(100_000)
const where = { tools: z.array(z.string().min(1)).min(1), project: diskPath.optional() }
export const conflictChoices = {
  /** By the conflict's path. */
  resolutions: z.record(z.string(), z.enum(RESOLUTIONS)).optional(),
  /** For every conflict that `resolutions` does not name. */
  onConflict: z.enum(RESOLUTIONS).optional(),
}

export const targetCommands = {
  'presets.list': query<Preset[]>()(),
  'presets.create': change(() => ({
    name: label,
    ids: z.array(skillId).optional(),
    all: z.boolean().optional(),
    top: top.optional(),
    follow: z.boolean().optional(),
  })),
  /** The targets that hold the preset get the edit too. Found skills are adopted, and a plugin's are copied. */
  'presets.edit': change(() => ({
    ...conflictChoices,
    name: label,
    add: skillIds.optional(),
    remove: skillIds.optional(),
    rename: label.optional(),
    top: top.optional(),
    follow: z.boolean().optional(),
  })),
  'presets.delete': change(() => ({ name: label })),

  /** The targets then hold exactly `presets`. Without it, they get their own presets again. */
  'targets.apply': change(() => ({
    ...where,
    ...conflictChoices,
    presets: z.array(label).optional(),
    mode: z.enum(LINK_MODES).optional(),
    /** Takes the other skills in the tool's folders off its list, by its own switches. */
    only: z.boolean().optional(),
    /** Adopts the found skills that belong in a Top N. */
    adopt: z.boolean().optional(),
  })),
  'targets.unapply': change(() => where),
  /** Single choices on top of the presets; `reset` lets the presets decide again. */
  'targets.switch': change(() => ({
    ...where,
    ...conflictChoices,
    ids: skillIds,
    to: z.enum(['on', 'off', 'reset']),
    /** Adopts a found skill, or copies a plugin's, where the tool can get it no other way. */
    adopt: z.boolean().optional(),
  })),
  /** The global folder of each installed tool, and every other folder in use. */
  'targets.status': query<TargetStatus[]>()(),
  /** Every skill against the installed tools, globally and in each project, or against those given. */
  'targets.matrix': query<Matrix>()(() => ({ tools: where.tools.optional(), project: where.project })),

  'tools.list': query<ListedTool[]>()(() => ({ withPermissions: z.boolean().optional() })),
  'tools.add': change(() => ({
    id: z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u, 'use letters, digits, dots and hyphens'),
    name: label.optional(),
    globalDir: diskPath.optional(),
    /** Relative to a project. */
    projectDir: diskPath.optional(),
    mode: z.enum(LINK_MODES).default('link'),
  })),
  'tools.remove': change(() => ({ id: z.string().min(1) })),
  /** Lets Claude Code read the files of linked skills. */
  'tools.allowRead': change(),
  'projects.list': query<ProjectInfo[]>()(),
  /** The project follows the library again. Its lock file stays. */
  'projects.unpin': change(() => ({ path: diskPath })),
  'projects.add': change(() => ({ path: diskPath })),
  /** Takes our links out of the project and stops looking at it. */
  'projects.remove': change(() => ({ path: diskPath })),

  'doctor.check': query<Check[]>()(),
  'doctor.fix': change(),
}
