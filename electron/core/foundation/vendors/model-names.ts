import type { Environment } from '#core/foundation/disk/paths.ts'
import { isOnThisMachine } from '#core/foundation/network/http.ts'

const ROUTES = ['anthropic', 'openai', 'deepseek', 'ollama', 'claude', 'codex'] as const
/** A vendor's API, or a logged-in program. */
export type Route = (typeof ROUTES)[number]

const BY_NAME: [RegExp, Route][] = [
  [/^ft:/, 'openai'],
  // A tag, as in `deepseek-r1:8b`, is how Ollama names a size.
  [/^[^/]+:|^(?:llama|qwen|gemma|mistral|phi\d|gpt-oss)/i, 'ollama'],
  // DeepSeek's open weights, which its API does not serve under these names.
  [/^deepseek-(?:r1|coder|llm|ocr|v[23])/i, 'ollama'],
  [/^(?:claude-|(?:haiku|sonnet|opus)$)/i, 'anthropic'],
  [/^(?:gpt-|chatgpt-|codex-|o\d)/i, 'openai'],
  [/^deepseek-/i, 'deepseek'],
]

/** `id` is the name that the vendor knows. It is empty for a program's own default model. */
export function parseModelName(name: string): { route: Route | undefined; id: string } {
  const [prefix, ...rest] = name.split(':')
  const named = ROUTES.find((route) => route === prefix)
  if (named) return { route: named, id: rest.join(':') }
  return { route: BY_NAME.find(([pattern]) => pattern.test(name))?.[1], id: name }
}

/** `anthropic`, `openai`, `deepseek`, `ollama` or `unknown`. */
export function vendorOf(model: string): string {
  const { route = 'unknown' } = parseModelName(model)
  return route === 'claude' ? 'anthropic' : route === 'codex' ? 'openai' : route
}

/** A name of no known vendor goes to an OpenAI-compatible server only if that is on this machine. */
export const routeOf = (env: Environment, name: string): Route | undefined =>
  parseModelName(name).route ?? (isOnThisMachine(env.OPENAI_BASE_URL?.trim() ?? '') ? 'openai' : undefined)
