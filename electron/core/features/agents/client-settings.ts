import { basename, join } from 'node:path'
import { parse as parseJson } from 'jsonc-parser'
import { parse as parseToml } from 'smol-toml'
import type { LightContext } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { claudeFolder, codexFolder, geminiFolder } from '#core/foundation/disk/paths.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { fields, list, text, type Fields } from '#core/foundation/transcripts/json.ts'

const CONTEXT_WINDOW = 'claude_context_window'
const SMALLEST_WINDOW = 200_000

const settingsText = (file: string): string => new TextDecoder().decode(bytesIfAny(file))

const settingsAt = (file: string): Fields => fields(parseJson(settingsText(file)))

/** The user's settings, then those of each folder in `projects`, which override them. */
export function claudeSettings(ctx: LightContext, projects: string[]): Fields[] {
  const local = projects.flatMap((project) =>
    ['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name)),
  )
  return [join(claudeFolder(ctx), 'settings.json'), ...local].map(settingsAt)
}

/** The names of the skills that Codex's or Gemini CLI's own settings switch off. */
export function namesDisabledIn(ctx: LightContext, tool: string | undefined, projects: string[]): unknown[] {
  if (tool === 'gemini-cli') {
    const folders = [geminiFolder(ctx), ...projects.map((project) => join(project, '.gemini'))]
    return folders.flatMap((folder) =>
      list(fields(settingsAt(join(folder, 'settings.json')).skills).disabled),
    )
  }
  const config = tool === 'codex' ? settingsText(join(codexFolder(ctx), 'config.toml')) : ''
  if (!/enabled\s*=\s*false/.test(config)) return []
  return list(fields(parseToml(config).skills).config)
    .map(fields)
    .filter(({ enabled }) => enabled === false)
    .map(({ name, path }) => name ?? basename((text(path) ?? '').replace(/[/\\]SKILL\.md$/, '')))
}

/** By skill name: `off`, `name-only` and the like. */
export const claudeOverrides = (settings: Fields[]): Fields =>
  Object.assign({}, ...settings.map(({ skillOverrides }) => fields(skillOverrides))) as Fields

/** Claude Code tells its context window only to later hooks, so the last one seen stands for the next conversation. */
export function rememberContextWindow({ db }: LightContext, payload: Fields): void {
  const size = fields(payload.context_window).context_window_size
  if (typeof size === 'number' && readMeta(db, CONTEXT_WINDOW) !== String(size))
    writeMeta(db, CONTEXT_WINDOW, String(size))
}

/** The characters that Claude Code has for its whole skill list: about 8,000 on a 200K model, and 30,000 on a 1M one. */
export function claudeListBudget(ctx: LightContext, settings: Fields[]): number {
  const fixed = Number(ctx.env.SLASH_COMMAND_TOOL_CHAR_BUDGET)
  if (fixed > 0) return fixed
  const window = Number(readMeta(ctx.db, CONTEXT_WINDOW) ?? SMALLEST_WINDOW)
  const share =
    settings.map((each) => each.skillListingBudgetFraction).findLast((each) => typeof each === 'number') ??
    0.01
  return window * share * (window > SMALLEST_WINDOW ? 3 : 4)
}

export const codexListsDescriptions = (ctx: LightContext): boolean =>
  /^[ \t]*(?:features\.)?omit_skill_descriptions\s*=\s*false\b/m.test(
    settingsText(join(codexFolder(ctx), 'config.toml')),
  )
