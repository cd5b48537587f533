/** The vendors that need a key, and the variable that holds it. */
export const KEY_VARIABLES = {
  anthropic: 'ANTHROPIC_API_KEY',
  openai: 'OPENAI_API_KEY',
  deepseek: 'DEEPSEEK_API_KEY',
} as const
export type KeyVendor = keyof typeof KEY_VARIABLES
export const KEY_VENDORS = Object.keys(KEY_VARIABLES) as KeyVendor[]

/** What the window may know of the keys: never their values. */
export interface KeyStates {
  /** False where the system has no keychain, so that no key can be kept. */
  keychain: boolean
  /** `locked` is kept, but the keychain does not open it. */
  keys: Record<KeyVendor, 'environment' | 'kept' | 'locked' | 'none'>
}
