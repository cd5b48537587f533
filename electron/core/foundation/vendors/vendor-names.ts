const VENDORS = ['anthropic', 'openai', 'deepseek', 'ollama'] as const
export type Vendor = (typeof VENDORS)[number]

export interface VendorModel {
  vendor: Vendor | undefined
  /** The name that the vendor knows. */
  id: string
}

const BY_NAME: [RegExp, Vendor][] = [
  [/^ft:/, 'openai'],
  // A tag, as in `deepseek-r1:8b`, is how Ollama names a size.
  [/^[^/]+:|^(?:llama|qwen|gemma|mistral|phi\d|gpt-oss)/i, 'ollama'],
  // DeepSeek's open weights, which its API does not serve under these names.
  [/^deepseek-(?:r1|coder|llm|ocr|v[23])/i, 'ollama'],
  [/^(?:claude-|(?:haiku|sonnet|opus)$)/i, 'anthropic'],
  [/^(?:gpt-|chatgpt-|codex-|o\d)/i, 'openai'],
  [/^deepseek-/i, 'deepseek'],
]

export function parseVendorModel(name: string): VendorModel {
  const [prefix, ...rest] = name.split(':')
  const named = VENDORS.find((vendor) => vendor === prefix)
  if (named) return { vendor: named, id: rest.join(':') }
  return { vendor: BY_NAME.find(([pattern]) => pattern.test(name))?.[1], id: name }
}
