// Downloads the model that the tests use, unless it is there. It runs outside the sandbox, which has no network.
import { dirname, join } from 'node:path'
import { causeOf } from '#shared/errors.ts'
import { Job } from '#core/foundation/base/job.ts'
import { modelStamp } from '#core/foundation/embeddings/folder.ts'
import { WITH_MODEL } from '#support/embedding-model.ts'

const folder = WITH_MODEL.SKILLS_MANAGER_EMBEDDINGS

if (!modelStamp(folder)) {
  console.error(`Downloading the embedding model to ${folder}`)
  const { fetchModel } = await import('#core/features/embeddings/fetch.ts')
  await fetchModel({ env: process.env, job: new Job() }, folder, join(dirname(folder), 'downloads')).catch(
    (error: unknown) => console.error(`${causeOf(error)} The tests that need the model will fail.`),
  )
}
