import { Refusal } from '#shared/errors.ts'
import type { ChatRequest, Generate } from './chat-model.ts'

/** The SDK knows only the large vendors' words for an answer that did not end by itself. */
const UNFINISHED = /length|max_?(?:output_)?tokens|filter|refusal|insufficient|abort|error|pause|unfinished/i
const SMALLEST_CONTEXT = 256
const WORD = /\p{Script=Han}{1,2}|[\p{L}\p{N}]+/gu

/** A word takes a token or more. Half of them leaves room for the JSON around the text, and for any tokenizer. */
const fewestTokens = (text: string): number => (text.match(WORD)?.length ?? 0) / 2

const fillsAContext = (tokens: number): boolean =>
  [tokens, tokens + 1].some((size) => Number.isInteger(Math.log2(size)))

const lengthened = ({ prompt, ...request }: ChatRequest): ChatRequest => ({
  ...request,
  prompt: prompt.map((message) =>
    message.role === 'system'
      ? { ...message, content: `${message.content}\n\nRead all of the request.` }
      : message,
  ),
})

/**
 * Makes an error of a request or an answer that was cut, over the turns of one conversation. Some servers drop what
 * does not fit their context and still report success, so only their count of the tokens read gives it away.
 */
export function refusingCuts(model: string, generate: Generate): Generate {
  let readBefore = 0

  async function wasCut(request: ChatRequest, read: number): Promise<boolean> {
    // The request was short, or the server does not really count.
    if (read < SMALLEST_CONTEXT) return false
    const text = JSON.stringify(request.prompt)
    if (read < readBefore || read < fewestTokens(text)) return true
    if (!fillsAContext(read) || Buffer.byteLength(text) < read) return false
    // The count may equal a context size by chance. If so, a longer request gets a higher count.
    return (await generate(lengthened(request))).usage.inputTokens.total === read
  }

  return async (request) => {
    const reply = await generate(request)
    const read = reply.usage.inputTokens.total ?? 0
    if (await wasCut(request, read)) throw new Refusal('error.modelRequestCut', { model })
    readBefore = read
    const { unified, raw = '' } = reply.finishReason
    const cause = [unified, raw].find((reason) => UNFINISHED.test(reason))
    if (cause) throw new Refusal('error.modelCutShort', { model, cause })
    return reply
  }
}
