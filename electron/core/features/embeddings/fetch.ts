import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { isFolder } from '#core/foundation/disk/locate.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { newProcessFolder } from '#core/foundation/disk/process-folder.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { rename } from '#core/foundation/disk/move.ts'
import { bytesOf, MODEL, type ModelFile } from '#core/foundation/embeddings/model.ts'
import { faultyFiles, isPinned, verifiedBytes } from '#core/foundation/embeddings/verify.ts'
import { getBytes, hostOf, type Caller } from '#core/foundation/network/http.ts'

export const hubOf = (env: Environment): string =>
  (env.HF_ENDPOINT?.trim() || 'https://huggingface.co').replace(/\/+$/, '')

/** A percent of the model, so that progress is not reported for every packet. */
const PROGRESS_STEP_BYTES = 250_000

/** A download that is cut goes on from where it stopped, as long as each try gets further. */
async function fetchFile(
  caller: Caller,
  file: ModelFile,
  onBytes: (count: number) => void,
  start: Buffer = Buffer.alloc(0),
): Promise<Buffer> {
  const hub = hubOf(caller.env)
  if (!/^https?:$/.test(URL.parse(hub)?.protocol ?? '')) throw new Refusal('error.modelEndpoint')
  const address = `${hub}/${MODEL.name}/resolve/${MODEL.revision}/${file.path}`
  const { status, bytes, isWhole } = await getBytes(caller, address, file.bytes, { onBytes, start }).catch(
    (error) => {
      const isUnreachable = error instanceof Refusal && error.said.code === 'error.webUnreachable'
      throw isUnreachable ? new Refusal('error.modelUnreachable', error.said.params) : error
    },
  )
  const params = { host: hostOf(hub), file: file.path }
  if (status !== 200 && status !== 206) throw new Refusal('error.modelRefused', { ...params, status })
  if (isPinned(bytes, file)) return bytes
  if (isWhole || bytes.length >= file.bytes) throw new Refusal('error.modelWrongHash', params)
  if (bytes.length <= start.length) throw new Refusal('error.modelCut', params)
  return fetchFile(caller, file, onBytes, bytes)
}

/**
 * Fetches the files that `folder` lacks. They are moved into place only once all are checked and written below
 * `scratch`, so neither a kill nor a second process can leave half a model.
 */
export async function fetchModel(caller: Caller, folder: string, scratch: string): Promise<void> {
  const files = faultyFiles(folder).toSorted((a, b) => a.bytes - b.bytes)
  const own = newProcessFolder(scratch)
  try {
    for (const [index, file] of files.entries()) {
      let reported = -Infinity
      const report = (count: number): void => {
        if (count - reported < PROGRESS_STEP_BYTES) return
        reported = count
        caller.job.report('downloading', bytesOf(files.slice(0, index)) + count, bytesOf(files))
      }
      report(0)
      writeFileSync(join(own, file.sha256), await fetchFile(caller, file, report))
    }
    // Another process may have been quicker, and Windows cannot replace a file that is being read.
    for (const file of files.filter((each) => !verifiedBytes(folder, each))) {
      const path = join(folder, file.path)
      mkdirSync(dirname(path), { recursive: true })
      if (isFolder(path)) remove(path)
      rename(join(own, file.sha256), path)
    }
  } finally {
    remove(own)
  }
}
