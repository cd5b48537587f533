import { parse as parseJson } from 'jsonc-parser'
import { parse as parseToml } from 'smol-toml'
import type { SettingsReader } from '#core/foundation/clients/common/client.ts'
import type { Listing, Switches } from '#core/foundation/clients/common/listing.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { readMeta } from '#core/foundation/db/database.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { fields } from '#core/foundation/transcripts/json.ts'

/** These are another program's files: one that is absent or damaged has nothing to tell. */
export function settingsReader(bytesOf: (file: string) => Uint8Array | undefined): SettingsReader {
  const text = (file: string): string => new TextDecoder().decode(bytesOf(file))
  return {
    text,
    json: (file) => fields(parseJson(text(file))),
    parseToml(toml) {
      try {
        return parseToml(toml)
      } catch {
        return {}
      }
    },
  }
}

export const SETTINGS_ON_DISK = settingsReader((file) => bytesIfAny(file))

/** What the tool's own settings say of each skill, in these folders. */
export const switchesOf = (
  ctx: LightContext,
  tool: string | undefined,
  folders: string[],
  read = SETTINGS_ON_DISK,
): Switches => findClient(tool)?.switches?.(ctx, folders, read) ?? (() => undefined)

/** The context window of the client's model, if a hook has been told it. */
export const knownWindow = (ctx: LightContext, { contextWindow }: Listing): number | undefined =>
  Number(contextWindow && readMeta(ctx.db, contextWindow.key)) || undefined
