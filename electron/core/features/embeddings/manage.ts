import { Refusal } from '#shared/errors.ts'
import type { EmbeddingStatus } from '#shared/model/embeddings.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { givenModelFolder, ownModelFolder } from '#core/foundation/embeddings/folder.ts'
import { forgetGivenFolder } from '#core/foundation/embeddings/remembered-folder.ts'
import { discardVectors } from '#core/services/meaning/vectors.ts'
import { fetchModel } from './fetch.ts'
import { embeddingStatus, modelState, rememberChoice } from './status.ts'

export function chooseDownload(ctx: Context, { wanted }: { wanted: boolean }): EmbeddingStatus {
  rememberChoice(ctx, wanted)
  return embeddingStatus(ctx)
}

export async function downloadModel(ctx: Context): Promise<EmbeddingStatus> {
  const { env, paths, embedder } = ctx
  if (!givenModelFolder(env, paths)) {
    await fetchModel(ctx, ownModelFolder(paths), paths.downloads)
    rememberChoice(ctx, true)
  }
  if (embedder.failure) {
    embedder.reset()
    await embedder.embed({ text: 'test', tokens: 8 })
  }
  const { state, said } = modelState(ctx)
  if (state !== 'ready') throw Refusal.of(said)
  return embeddingStatus(ctx)
}

export function removeModel(ctx: Context): EmbeddingStatus {
  const folder = givenModelFolder(ctx.env, ctx.paths)
  if (folder) throw new Refusal('error.modelIsYours', { folder })
  remove(ownModelFolder(ctx.paths))
  ctx.embedder.reset()
  discardVectors(ctx)
  forgetGivenFolder(ctx.db)
  return chooseDownload(ctx, { wanted: false })
}
