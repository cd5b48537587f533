import { existsSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { applyEdits, modify, parse, type ParseError } from 'jsonc-parser'
import { z } from 'zod'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Context } from '../context.ts'
import { isInside, realPath } from '../disk/locate.ts'
import { decodeText } from '../disk/text.ts'
import type { Draft } from '../operations/draft.ts'
import { expandPath } from '../paths.ts'

export const CLAUDE_CODE = 'claude-code'

/** Claude Code keeps these folder names for itself, and silently skips a skill that has one. */
export const CLAUDE_RESERVED_NAMES = ['synced', 'anthropic-skills']

export const claudeFolder = ({ env, paths }: Context): string =>
  expandPath(paths.home, env.CLAUDE_CONFIG_DIR || '~/.claude')

const settingsFile = (ctx: Context): string => join(claudeFolder(ctx), 'settings.json')

/** Another program's file: one that is absent or not as expected simply has nothing to tell. */
function readIfValid<Shape>(file: string, schema: z.ZodType<Shape>): Shape | undefined {
  return existsSync(file) ? schema.safeParse(parse(decodeText(readFileSync(file)))).data : undefined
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

/** Reading a linked skill's other files needs a rule for the link's path and one for the real path. */
function readRules(ctx: Context): string[] {
  const { home, skills } = ctx.paths
  return [join(claudeFolder(ctx), 'skills'), skills].map((folder) => {
    const base = [home, realPath(home)].find((each) => isInside(folder, each))
    // In a rule, one leading slash means the project, and two the file system's root.
    const path = base ? `~/${relative(base, folder)}` : `/${folder}`
    return `Read(${path.replaceAll('\\', '/')}/**)`
  })
}

export function missingReadRules(ctx: Context): string[] {
  const allowed = readIfValid(settingsFile(ctx), settingsSchema)?.permissions?.allow ?? []
  return readRules(ctx).filter((rule) => !allowed.includes(rule))
}

/** Adds the rules in place, so every other setting and comment stays. */
export function allowReading(draft: Draft): void {
  const file = realPath(settingsFile(draft.ctx))
  const bytes = draft.read(file)
  const before = bytes && decodeText(bytes)
  let text = before?.trim() ? before : '{}\n'
  const errors: ParseError[] = []
  const settings: unknown = parse(text, errors, { allowTrailingComma: true })
  if (errors.length > 0 || !settingsSchema.safeParse(settings).success) {
    throw new Refusal('error.settingsUnreadable', {
      path: file,
      line: text.slice(0, errors[0]?.offset ?? 0).split('\n').length,
    })
  }

  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  '
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length }
  for (const rule of missingReadRules(draft.ctx)) {
    text = applyEdits(text, modify(text, ['permissions', 'allow', -1], rule, { formattingOptions }))
  }
  if (text === before) return
  draft.ensureFolder(dirname(file))
  draft.write(file, text)
  draft.subjects.add(`file:${file}`)
  draft.consent('consent.allowRead', { path: file })
}

export function planAllowRead(draft: Draft): void {
  draft.summary = message('op.allowRead')
  allowReading(draft)
}
