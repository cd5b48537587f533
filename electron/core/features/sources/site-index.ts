// A site's index of skills: version 0.1 lists each skill's files, and 0.2 gives one file or archive with its digest.
import { z } from 'zod'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isPortableName } from '#core/foundation/disk/portable.ts'
import { getJson } from '#core/foundation/network/http.ts'
import { ENTRY_FILE, isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { isFolderName } from '#core/foundation/skill-text/names.ts'
import { INDEX_FOLDER } from './address.ts'

const FOLDERS = ['.well-known/agent-skills', '.well-known/skills']
const DIGEST_VERSION = /^https:\/\/schemas\.agentskills\.io\/discovery\/0\.2\.\d+\/schema\.json$/

export interface SiteFile {
  url: string
  /** In the skill's folder. `null` for an archive of the whole skill. */
  path: string | null
  sha256?: string
}

export interface SiteEntry {
  name: string
  description: string
  files: SiteFile[]
  /** Why it cannot be used. */
  problem?: Message
}

const indexSchema = z.object({ $schema: z.string().optional(), skills: z.array(z.unknown()) })
const labelSchema = z.object({ name: z.string().catch(''), description: z.string().catch('') })
const name = z.string().refine((text) => isFolderName(text) && isPortableName(text))
const listsFiles = z.object({
  name,
  files: z
    .array(z.string().transform((path) => path.replace(/^\.\//, '')))
    .refine((paths) => paths.some(isEntryName)),
})
const givesDigest = z.object({
  name,
  type: z.enum(['skill-md', 'archive']),
  url: z.string().refine((url) => /^https?:$/.test(URL.parse(url, 'https://site.test')?.protocol ?? '')),
  digest: z.string().regex(/^sha256:[\da-f]{64}$/i),
})

function entriesIn(indexUrl: string, { $schema, skills }: z.infer<typeof indexSchema>): SiteEntry[] {
  const at = (url: string): string => new URL(url, indexUrl).href
  const filesOf = $schema
    ? givesDigest.transform(({ type, url, digest }): SiteFile[] => [
        {
          url: at(url),
          path: type === 'archive' ? null : ENTRY_FILE,
          sha256: digest.slice(-64).toLowerCase(),
        },
      ])
    : listsFiles.transform((entry): SiteFile[] =>
        [...new Set(entry.files)].map((path) => ({
          url: at(`${entry.name}/${path}`.toWellFormed().split('/').map(encodeURIComponent).join('/')),
          path,
        })),
      )
  const names = new Set<string>()
  return skills.map((entry, index) => {
    const label = labelSchema.safeParse(entry).data
    const { data: files = [], error } = filesOf.safeParse(entry)
    const own = label?.name ?? ''
    const isRepeated = names.has(own.toLowerCase())
    names.add(own.toLowerCase())
    const field = isRepeated ? 'name' : error && String(error.issues[0]?.path[0] ?? 'name')
    return {
      name: isRepeated || !own ? `${own}#${index + 1}` : own,
      description: label?.description ?? '',
      files,
      ...(field && { problem: message('error.badIndexEntry', { field }) }),
    }
  })
}

/** `url` is a site, a folder of it, or the index's own folder. A folder never stands for the whole site. */
export async function readIndex(ctx: Context, url: string): Promise<SiteEntry[]> {
  let refusal = new Refusal('error.noSiteIndex', { url })
  for (const folder of INDEX_FOLDER.test(url) ? [url] : FOLDERS.map((each) => `${url}/${each}`)) {
    const indexUrl = `${folder}/index.json`
    const { status, body } = await getJson(ctx, indexUrl)
    const index = status === 200 ? indexSchema.safeParse(body).data : undefined
    if (index && (!index.$schema || DIGEST_VERSION.test(index.$schema))) return entriesIn(indexUrl, index)
    if (index) refusal = new Refusal('error.indexVersion', { url: indexUrl, schema: index.$schema ?? '' })
    else if (status !== 200 && status !== 404)
      refusal = new Refusal('error.fileNotServed', { url: indexUrl, status })
    // The older index must not stand in for one that is only down for a moment.
    if (status >= 500 || status === 429) break
  }
  throw refusal
}
