// A site's files are kept between runs, so that only what has changed is downloaded again.
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { Refusal } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { getBytes, type Reply } from '#core/foundation/network/http.ts'
import type { SiteFile } from './site-index.ts'

const MAX_FILE_BYTES = 100_000_000

/** The first line of a kept file. `conditions` are the headers that ask whether it has changed. */
const noteSchema = z.object({ sha256: z.string(), conditions: z.record(z.string(), z.string()) })

function readKept(file: string) {
  const stored = bytesIfAny(file, 2 * MAX_FILE_BYTES) ?? Buffer.alloc(0)
  const end = stored.indexOf('\n')
  const note = noteSchema.safeParse(parseJson(String(stored.subarray(0, end)))).data
  const bytes = stored.subarray(end + 1)
  return note?.sha256 === hashOf(bytes) ? { ...note, bytes } : undefined
}

function conditionsOf(header: Reply['header']): Record<string, string> {
  const [tag, modified] = [header('etag'), header('last-modified')]
  if (tag) return { 'if-none-match': tag }
  // A file that was written this very second could change again under the same time.
  return modified && modified !== header('date') ? { 'if-modified-since': modified } : {}
}

export async function siteBytes(
  ctx: Context,
  keptIn: string,
  skill: string,
  { url, path, sha256 }: SiteFile,
): Promise<Buffer> {
  const file = join(keptIn, hashOf(`${skill}/${path}`).slice(0, 32))
  const kept = readKept(file)
  if (kept && kept.sha256 === sha256) return kept.bytes

  const conditions = sha256 ? undefined : kept?.conditions
  const { status, header, bytes, isWhole } = await getBytes(ctx, url, MAX_FILE_BYTES, { conditions })
  if (status === 304 && kept && conditions) return kept.bytes
  if (bytes.length > MAX_FILE_BYTES)
    throw new Refusal('error.fileOverLimit', { url, megabytes: MAX_FILE_BYTES / 1e6 })
  // Many sites answer for a file that they lack with their home page.
  const isHomePage =
    !/\.(?:html?|xhtml)/i.test(path ?? '') &&
    header('content-type')?.startsWith('text/html') &&
    /^\s*<(?:!doctype|html)/i.test(String(bytes.subarray(0, 100)))
  if (status !== 200 || (!sha256 && (!isWhole || isHomePage)))
    throw new Refusal('error.fileNotServed', { url, status })
  const note = { sha256: hashOf(bytes), conditions: conditionsOf(header) }
  if (sha256 && note.sha256 !== sha256) throw new Refusal('error.digestDiffers', { url })
  // Keeping it only saves traffic, and the cache may have been cleaned meanwhile.
  await writeFileAtomic(file, Buffer.concat([Buffer.from(`${JSON.stringify(note)}\n`), bytes]), {
    fsync: false,
  }).catch(() => {})
  return bytes
}
