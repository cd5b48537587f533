// A worker thread that holds the model. It answers each passage with its vector, in order.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parentPort, workerData } from 'node:worker_threads'
import { Tokenizer } from '@huggingface/tokenizers'
import { env, InferenceSession, Tensor } from 'onnxruntime-web/wasm'
import type { Passage, Places } from './embedder.ts'
import { MODEL, type ModelFile } from './model.ts'
import { verifiedBytes } from './verify.ts'

/** No token is longer, so tokenising more would be wasted. */
const CHARACTERS_PER_TOKEN = 12

const { folder, programs } = workerData as Places

function read(file: ModelFile): Buffer {
  const bytes = verifiedBytes(folder, file)
  if (!bytes) throw new Error(`${file.path} is damaged.`)
  return bytes
}

const json = (file: ModelFile): object => JSON.parse(read(file).toString()) as object
const tokenizer = new Tokenizer(json(MODEL.files.tokenizer), json(MODEL.files.tokenizerConfig))

env.wasm.numThreads = 1
env.wasm.wasmBinary = readFileSync(join(programs, 'onnxruntime.wasm'))
const session = InferenceSession.create(read(MODEL.files.weights))

async function embed({ text, tokens }: Passage): Promise<Float32Array> {
  const { ids } = tokenizer.encode(text.slice(0, tokens * CHARACTERS_PER_TOKEN))
  // The last token marks the end, and stays.
  if (ids.length > tokens) ids.splice(tokens - 1, ids.length - tokens)
  const tensor = (values: number[]) => new Tensor('int64', values, [1, ids.length])
  const output = await (
    await session
  ).run({
    input_ids: tensor(ids),
    attention_mask: tensor(ids.map(() => 1)),
    token_type_ids: tensor(ids.map(() => 0)),
  })
  const states = output.last_hidden_state?.data as Float32Array
  const sum = new Float32Array(MODEL.dimensions)
  states.forEach((value, at) => (sum[at % sum.length] = (sum[at % sum.length] ?? 0) + value))
  const length = Math.hypot(...sum)
  return sum.map((value) => value / length)
}

// Electron only warns of a rejection, and whoever waits for a vector would wait for ever.
process.on('unhandledRejection', (error) => {
  throw error
})

let queue = Promise.resolve()
parentPort?.on('message', (passage: Passage) => {
  queue = queue.then(async () => parentPort?.postMessage(await embed(passage)))
})
