import { parse as parseJson } from 'jsonc-parser'
import { parse as parseToml } from 'smol-toml'
import type { Listing, SettingsReader, Switches } from '#core/foundation/clients/common/client.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { readMeta } from '#core/foundation/db/database.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { fields } from '#core/foundation/transcripts/json.ts'

const fileText = (file: string): string => new TextDecoder().decode(bytesIfAny(file))

const READER: SettingsReader = {
  text: fileText,
  json: (file) => fields(parseJson(fileText(file))),
  parseToml,
}

/** What the tool's own settings say of each skill, in these folders. */
export const switchesOf = (ctx: LightContext, tool: string | undefined, folders: string[]): Switches =>
  findClient(tool)?.switches?.(ctx, folders, READER) ?? (() => undefined)

/** The characters that the client has for listing skills with their descriptions. */
export function listingRoom(ctx: LightContext, listing: Listing, folders: string[]): number {
  const window = listing.contextWindow && readMeta(ctx.db, listing.contextWindow.key)
  return listing.room(ctx, folders, READER, window ? Number(window) : undefined)
}
