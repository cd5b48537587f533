import { join } from 'node:path'
import type { ChangeOptions } from '#shared/commands/declare.ts'
import { message } from '#shared/messages.ts'
import type { EmbeddingStatus } from '#shared/model/embeddings.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { givenModelFolder, modelStamp } from '#core/foundation/embeddings/folder.ts'
import { bytesOf, MODEL, type ModelFile } from '#core/foundation/embeddings/model.ts'
import { rememberGivenFolder } from '#core/foundation/embeddings/remembered-folder.ts'
import { faultyFiles } from '#core/foundation/embeddings/verify.ts'
import type { Embedder } from '#core/foundation/embeddings/embedder.ts'
import { hostOf, mayReach } from '#core/foundation/network/http.ts'
import { canStoreVectors, libraryVectors, vectorFile } from '#core/services/meaning/vectors.ts'
import { hubOf } from './fetch.ts'

const CHOICE = 'embedding_model'

export const rememberChoice = (ctx: Context, wanted: boolean): void =>
  writeMeta(ctx.db, CHOICE, wanted ? 'wanted' : 'declined')

/** The stamp of the files that each open library has hashed, since the window asks after every change. */
const verified = new WeakMap<Embedder, string>()

function faultyFile({ embedder }: Context): ModelFile | undefined {
  const stamp = modelStamp(embedder.folder)
  if (stamp && stamp === verified.get(embedder)) return undefined
  const [file] = faultyFiles(embedder.folder)
  if (stamp && !file) verified.set(embedder, stamp)
  return file
}

const sourceOf = ({ env }: Context): EmbeddingStatus['source'] => ({
  model: MODEL.name,
  megabytes: Math.round(bytesOf(Object.values(MODEL.files)) / 1e6),
  host: hostOf(hubOf(env)),
})

function stepOf(ctx: Context): EmbeddingStatus['step'] {
  if (givenModelFolder(ctx.env, ctx.paths) || !mayReach(ctx.env, hubOf(ctx.env)) || !faultyFile(ctx))
    return null
  return readMeta(ctx.db, CHOICE) === 'declined' ? 'declined' : 'wanted'
}

/** It does not load the model. */
export function modelState(ctx: Context): Pick<EmbeddingStatus, 'state' | 'said'> {
  const { folder, failure } = ctx.embedder
  const [file, given] = [faultyFile(ctx), givenModelFolder(ctx.env, ctx.paths)]
  if (file && given) {
    const params = { folder: given, file: file.path, model: MODEL.name, revision: MODEL.revision.slice(0, 7) }
    return { state: 'wrong-folder', said: message('embeddings.wrongFolder', params) }
  }
  if (file && !entryAt(folder)) return { state: 'absent', said: message('embeddings.absent', sourceOf(ctx)) }
  if (file)
    return { state: 'damaged', said: message('embeddings.damaged', { path: join(folder, file.path) }) }
  if (failure) return { state: 'crashed', said: message('embeddings.crashed', { cause: failure }) }
  if (!canStoreVectors(ctx))
    return { state: 'cannot-store', said: message('embeddings.cannotStore', { path: vectorFile(ctx) }) }
  return { state: 'ready', said: message('embeddings.ready', { model: MODEL.name }) }
}

export function embeddingStatus(ctx: Context): EmbeddingStatus {
  const { ready, pending } = libraryVectors(ctx)
  return {
    ...modelState(ctx),
    folder: ctx.embedder.folder,
    isGiven: givenModelFolder(ctx.env, ctx.paths) !== undefined,
    source: sourceOf(ctx),
    step: stepOf(ctx),
    skills: { ready: ready.size, total: ready.size + pending.length },
  }
}

/**
 * Names the download in a change's result. The front end starts it afterwards, so it can neither fail the change nor
 * be undone with it.
 */
export const withDownloadStep =
  <Input extends ChangeOptions, Result extends ChangeResult>(
    change: (ctx: Context, input: Input) => Promise<Result>,
  ) =>
  async (ctx: Context, input: Input): Promise<Result> => {
    const result = await change(ctx, input)
    const isOver = result.status === 'applied' || result.status === 'unchanged'
    if (isOver && !input.dryRun) rememberGivenFolder(ctx.db, ctx.env, ctx.paths)
    const isUnasked = isOver && (!input.confirm || input.dryRun)
    if (isUnasked || stepOf(ctx) !== 'wanted') return result
    return { ...result, download: message('embeddings.step', sourceOf(ctx)) }
  }
