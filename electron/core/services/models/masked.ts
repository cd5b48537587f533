import { parseJson } from '#shared/json.ts'
import type { Job } from '#core/foundation/base/job.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { mapStrings } from '#core/foundation/secrets/map-strings.ts'
import { createMask, MARKER, type Mask } from '#core/foundation/secrets/mask.ts'
import type { Calls, MockTool } from './model.ts'

const ABOUT_MARKERS =
  'A word of the form SECRET_n_HIDDEN stands for a real value that is kept from you. Treat it as that value, and copy it exactly where the value belongs.'

const masks = new WeakMap<Job, Mask>()

/** One for a whole command: a password that an agent found in a file must be known when a judge reads its answer. */
export function maskOf(ctx: Context): Mask {
  const mask = masks.get(ctx.job) ?? createMask(ctx)
  masks.set(ctx.job, mask)
  return mask
}

/** Most prompts are JSON. Its strings are masked one by one, so that a secret is found and restored unescaped. */
function hidePrompt(prompt: string, hide: (text: string) => string): string {
  const data = parseJson(prompt)
  if (data === undefined) return hide(prompt)
  // A secret that is recognised late in the text may also stand earlier in it.
  const hidden = mapStrings(mapStrings(data, hide), hide)
  const isSame = JSON.stringify(hidden) === JSON.stringify(data)
  return hide(isSame ? prompt : JSON.stringify(hidden, null, prompt.includes('\n') ? 1 : 0))
}

const markersIn = (text: string): string[] => text.match(MARKER) ?? []

/** Hides the secrets in all that goes to a model, and puts them back in all that comes from it. */
export function masked(ctx: Context, calls: Calls): Calls {
  const mask = maskOf(ctx)
  const hide = (text: string): string => mask.hide(text)
  const restore = (text: string): string => mask.restore(text)

  function hideRequest(request: { system: string; prompt: string }) {
    const prompt = hidePrompt(request.prompt, hide)
    const system = hide(request.system)
    return {
      prompt,
      system: markersIn(system + prompt).length > 0 ? `${system}\n\n${ABOUT_MARKERS}` : system,
    }
  }
  const maskTool = ({ description, input, run }: MockTool): MockTool => ({
    description: hide(description),
    input,
    run: (given) => hide(run(mapStrings(given, restore))),
  })

  return {
    async ask(request) {
      const sent = hideRequest(request)
      const given = new Set(markersIn(sent.system + sent.prompt))
      // A made-up marker would end up in the user's text, or bring out a secret from elsewhere.
      const schema = request.schema.refine(
        (answer) => markersIn(JSON.stringify(answer)).every((marker) => given.has(marker)),
        'has a SECRET_n_HIDDEN word that was not in the request',
      )
      return mapStrings(await calls.ask({ ...sent, schema }), restore)
    },
    async act(request) {
      const tools = Object.entries(request.tools).map(([name, tool]) => [name, maskTool(tool)] as const)
      const done = await calls.act({ ...request, ...hideRequest(request), tools: Object.fromEntries(tools) })
      return { ...done, text: restore(done.text) }
    },
  }
}
