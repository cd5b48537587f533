import { describe, message } from '#shared/messages.ts'
import type { Manifest, RunResult, Values } from '#shared/model/runnable.ts'
import { causeGivenIn, fillReply, handlerMessageIn, withoutTrace } from './answer.ts'
import { loadHiding, type Execution, type RunContext } from './execute.ts'

/** The words for how a call ended: the mapper's, a template's, the handler's or ours. */
export async function replyOf(
  ctx: RunContext,
  manifest: Manifest,
  { status, output, said, error, attempts, reply, mapperError }: Omit<Execution, 'peakMemoryMb'>,
  input: Values,
): Promise<Pick<RunResult, 'message' | 'said'>> {
  const { success, failed, rejected } = manifest.replies
  const own = status === 'success' ? handlerMessageIn(output) : causeGivenIn(output)
  const cause = said ? describe(said) : (own ?? '')
  if (attempts === 0 && status !== 'failed') return { message: cause, said }
  if (status === 'success' && !mapperError) {
    const text = reply ?? (success ? fillReply(success, [output, input], '') : own)
    return text
      ? { message: text, said: null }
      : { message: describe(message('run.done')), said: message('run.done') }
  }

  const { withoutOwnSecrets } = await loadHiding()
  const fitToShow = (text: string): string => withoutTrace(withoutOwnSecrets(ctx, manifest, text))
  if (mapperError) {
    // The executor has done its work, so its status stands.
    const both = message('run.mapperFailed', {
      reply: fitToShow(cause || status),
      cause: fitToShow(mapperError),
    })
    return { message: describe(both), said: both }
  }
  // A mapper may take any status that it does not know for a success, and knows nothing of the model.
  if (reply && error !== 'setup' && said?.code !== 'run.notSuccess')
    return { message: fitToShow(reply), said: null }
  const template = (status === 'failed' ? failed : rejected) ?? '{msg}'
  return { message: fillReply(template, [{ msg: cause }, output, input], cause, fitToShow), said }
}
