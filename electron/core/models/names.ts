import type { TestAgent } from '#shared/model/testing.ts'

const ROUTES = ['anthropic', 'openai', 'deepseek', 'ollama', 'claude', 'codex'] as const
/** A vendor's API, or a logged-in program. */
export type Route = (typeof ROUTES)[number]

const BY_NAME: [RegExp, Route][] = [
  [/^ft:/, 'openai'],
  // A tag, as in `deepseek-r1:8b`, is how Ollama names a size.
  [/^[^/]+:|^(?:llama|qwen|gemma|mistral|phi\d|gpt-oss)/i, 'ollama'],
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

/** Whose models an agent runs, unless it is told another. */
export const AGENT_VENDORS: Record<TestAgent, string | undefined> = {
  'claude-code': 'anthropic',
  codex: 'openai',
  cursor: undefined,
}
