import { join, relative } from 'node:path'
import { parse } from 'jsonc-parser'
import { z } from 'zod'
import type { Context } from '#core/foundation/context/context.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { claudeFolder } from '#core/foundation/disk/paths.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'

export const CLAUDE_CODE = 'claude-code'

/** Claude Code keeps these folder names for itself, and silently skips a skill that has one. */
export const CLAUDE_RESERVED_NAMES = ['synced', 'anthropic-skills']

const settingsFile = (ctx: Context): string => join(claudeFolder(ctx), 'settings.json')

/** Another program's file: one that is absent or not as expected simply has nothing to tell. */
function readIfValid<Shape>(file: string, schema: z.ZodType<Shape>): Shape | undefined {
  return schema.safeParse(parse(textIfAny(file) ?? '')).data
}

const installSchema = z.object({ installPath: z.string(), projectPath: z.string().optional() })
const pluginsSchema = z.object({ plugins: z.record(z.string(), z.array(installSchema).catch([])) })
const settingsSchema = z.object({
  enabledPlugins: z.record(z.string(), z.unknown()).optional(),
  permissions: z.object({ allow: z.array(z.unknown()).optional() }).optional(),
})

export function installedPlugins(
  ctx: Context,
): { name: string; dir: string; project: string | null; enabled: boolean }[] {
  const { plugins = {} } =
    readIfValid(join(claudeFolder(ctx), 'plugins', 'installed_plugins.json'), pluginsSchema) ?? {}
  return Object.entries(plugins).flatMap(([key, installs]) =>
    installs.map(({ installPath, projectPath }) => {
      const settings = projectPath ? join(projectPath, '.claude', 'settings.json') : settingsFile(ctx)
      return {
        name: key.replace(/@[^@]*$/, ''),
        dir: join(installPath, 'skills'),
        project: projectPath ?? null,
        enabled: readIfValid(settings, settingsSchema)?.enabledPlugins?.[key] !== false,
      }
    }),
  )
}

export function readRuleFor({ paths: { home } }: Context, folder: string): string {
  const base = [home, realPath(home)].find((each) => isInside(folder, each))
  // In a rule, one leading slash means the project, and two the file system's root.
  const path = base ? `~/${relative(base, folder)}` : `/${folder}`
  return `Read(${path.replaceAll('\\', '/')}/**)`
}

/** A link in a project may be in any project, and a conversation may start below it. */
const PROJECT_LINKS_RULE = 'Read(//**/.claude/skills/**)'

/** Reading a linked skill's other files needs a rule for the link's path and one for the real path. */
export const readRules = (ctx: Context): string[] => [
  ...[join(claudeFolder(ctx), 'skills'), ctx.paths.skills].map((folder) => readRuleFor(ctx, folder)),
  PROJECT_LINKS_RULE,
]

export function missingReadRules(ctx: Context): string[] {
  const allowed = readIfValid(settingsFile(ctx), settingsSchema)?.permissions?.allow ?? []
  return readRules(ctx).filter((rule) => !allowed.includes(rule))
}
